"""The moves by round, and the rise of a convention."""

from collections.abc import Iterator

import pandas as pd

from retold.kinds.game.design import PLAYER, Game
from retold.report import wording as w
from retold.report.figures.plots import Panel, Series, StepPlot, evenly_spaced, file_name, pen
from retold.report.kind import KindReport
from retold.report.lookups import records
from retold.statistics.frames import split

MOST_TRACES, MOST_POINTS = 40, 100


def points_of(shares: pd.Series) -> list[dict[str, object]]:
    return records(shares.rename("mean").rename_axis("step").reset_index().assign(sd=None))


def cells_of(run: KindReport, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each cell's label and its moves that were read, in the order of the config."""
    moves = run.tables["moves"]
    moves = moves[(moves["experiment"] == name) & moves["action"].notna()]
    for cell in run.experiments[name].cells():
        own = moves[(moves["model"] == cell.model) & (moves["condition"] == cell.name)]
        if len(own):
            yield run.cell_label(records(own[:1])[0]), own


def move_plots(run: KindReport) -> Iterator[StepPlot]:
    design: Game
    for name, design in ((n, it) for n, it in run.experiments.items() if not it.agents):
        # Of two actions, one says it all.
        drawn = design.actions if design.actions[2:] else design.actions[:1]
        rows = []
        for label, moves in cells_of(run, name):
            panels = []
            for (partner,), own in split(moves[moves["agent"] == PLAYER], "partner"):
                lines = [(f"Player chose {it}", "action", it) for it in drawn]
                lines += [
                    (f"Partner chose {it}", "other_action", it) for it in drawn if not drawn[1:]
                ]
                series = [
                    Series(title, pen(at), points_of(_share(own, column, action)))
                    for at, (title, column, action) in enumerate(lines)
                ]
                title = f"Against {run.relabelled(partner)}"
                panels.append(Panel(title, label, series, "Share of games", across="Round"))
            rows.append(panels)
        caption = (
            f"The moves in each round of “{run.label(name)}”. Each share is over the games in "
            "which that move was made, and could be read."
        )
        if rows:
            yield StepPlot(file_name("moves", name), caption, rows, run.is_real(name))


def _share(moves: pd.DataFrame, column: str, action: str) -> pd.Series:
    known = moves.dropna(subset=column)
    return (known[column] == action).groupby(known["round"]).mean()


def convention_plots(run: KindReport) -> Iterator[StepPlot]:
    design: Game
    for name, design in ((n, it) for n, it in run.experiments.items() if it.agents):
        counted = (it.outcome[0] for it in design.contrasts.values())
        action = next((it for it in counted if it in design.actions), design.actions[0])
        rows = []
        for label, moves in cells_of(run, name):
            met = moves.dropna(subset="other_action")
            outcomes = {
                f"Share choosing {action}": moves.assign(it=moves["action"] == action),
                "Share of meetings that matched": met.assign(
                    it=met["action"].astype("str") == met["other_action"].astype("str")
                ),
            }
            rows.append([_rise(label, axis, own) for axis, own in outcomes.items() if len(own)])
        caption = (
            f"The rise of conventions in “{run.label(name)}”. A pale line is one population (at "
            f"most {MOST_TRACES} are drawn), and the dark line is their mean. Each point is over "
            f"the agents' latest moves, and a population that has ended stays as it was."
        )
        if rows:
            yield StepPlot(file_name("conventions", name), caption, rows, run.is_real(name))


def _rise(label: str, axis: str, moves: pd.DataFrame) -> Panel:
    def course(own: pd.DataFrame) -> pd.Series:
        by_agent = own.astype({"it": float}).pivot(index="round", columns="agent", values="it")
        return by_agent.ffill().mean(axis=1)

    shares = pd.DataFrame({game: course(own) for (game,), own in split(moves, "game")})
    shares = shares.sort_index().ffill()
    shares = shares.iloc[evenly_spaced(range(len(shares)), MOST_POINTS)]
    traces = [Series(f"population {it}", pen(1), points_of(shares[it])) for it in shares]
    mean = [Series("Mean", pen(3)._replace(hollow=False), points_of(shares.mean(axis=1)))]
    count = w.counted(shares.shape[1], "population")
    return Panel(label, count, mean, axis, False, traces=traces[:MOST_TRACES], across="Round")
