"""A game's part of the report. The tests' own words, table and figure are the shared ones."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.game.design import Game
from retold.kinds.game.report.figures import convention_plots, move_plots
from retold.kinds.game.report.methods import analysis_text, design_text, payoff_tables, settings
from retold.kinds.game.report.reader import MoveReader
from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.kind import ANALYSIS, DESIGN, KindReport, Method
from retold.report.lookups import grouped
from retold.report.tabular.table import Table, shown, tabulate
from retold.tables.columns import TableRow


class Report(KindReport):
    experiments: dict[str, Game]

    sections: ClassVar = {"games": "Games"}
    methods: ClassVar = {"glmm": Method("logistic mixed model")}
    terms: ClassVar = {
        "move": "One agent's choice of an action in one round.",
        "population": "Agents that meet in random pairs, and never meet those of another.",
        "convention": "An action that nearly all of a population's agents have come to choose.",
    }
    results_figure: ClassVar = ("moves", "conventions")
    model_use: ClassVar = "played repeated games, as participants would"
    reader = MoveReader

    def companions(self, row: TableRow) -> list[TableRow]:
        return [it for it in [self.beside(row, "glmm")] if it and it["status"] != "skipped"]

    def populations(self) -> list[TableRow]:
        return (
            self.rows("populations") if any(it.agents for it in self.experiments.values()) else []
        )

    def experiment_text(self, experiment: str) -> Iterator[str]:
        rows = [row for row in self.populations() if row["experiment"] == experiment]
        for own in grouped(rows, "model", "condition").values():
            settled = grouped((row for row in own if row["convention"]), "convention")
            formed = [row["formed"] for row in own if row["convention"]]
            said = f"For {self.cell_label(own[0])}, a convention formed in "
            if not formed:
                yield f"{said}none of the {w.counted(len(own), 'population')}."
                continue
            which = w.listed(f"{action} in {len(it):,}" for (action,), it in settled.items())
            first, last = min(formed), max(formed)
            when = f"in round {first}" if first == last else f"between rounds {first} and {last}"
            count = f"{len(formed):,} of {w.counted(len(own), 'population')}"
            yield f"{said}{count}, {when}. It was {which}."

    def shown_tables(self) -> Iterator[Table]:
        yield tabulate(
            "populations",
            "Each population's convention",
            self.populations(),
            {
                "Experiment": lambda row: self.label(row["experiment"]),
                "Condition": self.cell_label,
                "Population": shown("game", str),
                "Convention": lambda row: row["convention"] or "none",
            },
            {
                "From round": shown("formed", w.count),
                "Rounds": shown("rounds", w.count),
                "Meetings that matched": shown("matched", w.percent),
            },
            headings=2,
        )

    def plots(self) -> dict[str, Iterable[Plot]]:
        return {"moves": move_plots(self), "conventions": convention_plots(self)}

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {DESIGN: design_text(self), ANALYSIS: analysis_text(self)}

    settings = settings
    methods_tables = payoff_tables
