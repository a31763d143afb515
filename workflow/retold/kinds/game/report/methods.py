"""A game in the methods section."""

from collections.abc import Iterator

from retold.kinds.game.design import PLAYER, Game
from retold.report import wording as w
from retold.report.kind import NEW_PARAGRAPH, KindReport
from retold.report.methods import from_to
from retold.report.tabular.table import Table, tabulate


def design_text(run: KindReport) -> Iterator[str]:
    moves = run.tables["moves"]
    for name, design in run.experiments.items():
        own = moves[moves["experiment"] == name]
        games = own.groupby(["model", "condition", "unit"], observed=True)
        cells = own.groupby(["model", "condition", "partner"], observed=True, dropna=False)
        count = from_to(cells["game"].nunique(), design.unit_name.removesuffix("s"))
        choice = f"chose between {w.listed(design.actions)} at the same time"
        opening = f"In “{run.label(name)}”, each condition had {count}"
        yield NEW_PARAGRAPH
        if design.agents:
            agents = from_to(games["agent"].nunique(), "agent")
            yield f"{opening} of {agents}, over {from_to(games['round'].max(), 'round')}."
            yield f"In each meeting, two agents {choice}."
            yield "A move that could not be read voided its meeting, which neither remembered."
        else:
            partners = own.loc[own["agent"] == PLAYER, "partner"].unique()
            each = " against each partner" if len(partners) > 1 else ""
            yield f"{opening} of {w.counted(design.rounds, 'round')}{each}."
            yield f"In each round, the player and the partner {choice}."
            for key, partner in design.partners.items():
                yield f"The partner “{run.relabelled(key)}” {partner.described}."
            yield "A move that could not be read ended its game, and was never guessed."
        if any(cell.template for cell in design.conditions):
            yield from _procedure(design)


def _procedure(design: Game) -> Iterator[str]:
    if design.agents:
        yield "In every round the agents were paired anew, at random."
    past = "all its earlier rounds"
    if design.memory is not None:
        past = f"at most its last {w.counted(design.memory, 'round')}"
    yield f"Each move was a call of its own, in which the agent was told of {past}."
    if not design.is_symmetric and design.agents:
        yield "Which of the two was the first player was drawn for each meeting."
    if "order" in design.counterbalance:
        how = "drawn at random for each move" if design.agents else "counterbalanced over games"
        yield f"The order in which the actions were listed was {how}."
    if "labels" in design.counterbalance:
        yield (
            f"The actions' labels were rotated over the {design.unit_name}, and we name each "
            "action as in the table of payoffs."
        )


def analysis_text(run: KindReport) -> Iterator[str]:
    designs = run.experiments.values()
    for share in dict.fromkeys(it.convention for it in designs if it.agents):
        yield (
            f"A population had a convention if one action made up at least {100 * share:g}% of its "
            "moves in every stretch of three moves an agent, from some round to the end."
        )
    values = run.tables["game_values"]
    sides = values.groupby(["experiment", "contrast", "model", "condition", "side"], observed=True)
    if (sides["source"].nunique() > 1).any():
        yield (
            "Where one side of a test had several partners or conditions, each had equal weight, "
            "and a variance of its own."
        )
    if any(row["p"] is not None for row in run.own(run.rows("effects", method="glmm"))):
        yield "As a check, we fitted a logistic model with a random intercept for each game."


def settings(run: KindReport, experiment: str) -> dict[str, str]:
    design: Game = run.experiments[experiment]
    if not any(cell.template for cell in design.conditions):
        return {}
    each = " against each partner" if len(design.partners) > 1 else ""
    players = {"Agents": f"{design.agents:,}", "Partners": w.listed(design.partners)}
    return {
        w.capital(design.unit_name) + each: f"{design.games:,}",
        "Rounds": f"{design.rounds:,}",
    } | {name: it for name, it in players.items() if it not in ("", "0")}


def payoff_tables(run: KindReport) -> Iterator[Table]:
    def points(won: float) -> str:
        return f"{won:.15g}".replace("-", "−")

    rows = [
        {"experiment": name, "actions": row[:2], "points": row[2:], "simulated": False}
        for name, design in run.experiments.items()
        for row in design.payoffs
    ]
    yield tabulate(
        "payoffs",
        "The payoffs",
        rows,
        {
            "Experiment": lambda row: run.label(row["experiment"]),
            "First player's action": lambda row: row["actions"][0],
            "Second player's action": lambda row: row["actions"][1],
        },
        {
            "First player's points": lambda row: points(row["points"][0]),
            "Second player's points": lambda row: points(row["points"][1]),
        },
    )
