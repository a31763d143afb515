"""The part of a chain's report that follows measures, additions and people."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.chain.design import ChainExperiment, MeasureTest
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.measures import figures, tables, text
from retold.report.figures.plots import Plot
from retold.report.kind import ANALYSIS, CODING, DESIGN, Caution, KindReport, Method, Words
from retold.report.lookups import RunTables
from retold.report.tabular.table import Table
from retold.tables.columns import TableRow

UNITS = "The stories are the evidence, or the chains if there is only one story."
OF_EFFECTS = "For an effect in one story, the propositions are."


def measure_reports(chains: ChainRun, run: RunTables) -> Iterator[KindReport]:
    own = {n: it for n, it in chains.chains.items() if it.measures or it.measure_tests or it.people}
    if own:
        yield MeasureReport(run, own)


class MeasureReport(ChainRun):
    sections: ClassVar = {
        "trajectories": "Where the chains drift",
        "additions": "What was added",
        "people": "People beside models",
    }
    methods: ClassVar = {
        "change": Method(
            "paired t test", f"Does the measure rise or fall along the chains? {UNITS}"
        ),
        "difference": Method(
            "test between conditions",
            f"Do the two conditions differ? {UNITS} {OF_EFFECTS}",
            permutes=True,
        ),
    }
    terms: ClassVar = {
        "attractor": "The value of a measure toward which chains move, wherever they start.",
        "addition": "A sentence of a retelling that the original story does not support.",
    }
    references: ClassVar = text.REFERENCES

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        return [row for row in KindReport.own(self, rows) if self.follows_measure(row)]

    def test(self, row: TableRow) -> MeasureTest:
        design: ChainExperiment = self.chains[row["experiment"]]
        return design.measure_tests[row["contrast"]]

    def unit(self, row: TableRow) -> str:
        return measurer_of(self.chains[row["experiment"]].measures[self.test(row).measure]).unit

    def words(self, row: TableRow) -> Words:
        test = self.test(row)
        if test.factor:
            sides, link = (self.relabelled(test.focal), self.relabelled(test.reference)), "for"
        else:
            last = f"step {test.to_step}" if test.to_step else "the last step"
            sides, link = (last, f"step {test.from_step}" if test.from_step else "the source"), "at"
        subject = "The measure"
        if test.factor and (test.contrast or test.from_step is not None):
            subject = "The effect" if test.contrast else "The change in"
        return Words(
            f"{subject} “{self.label(test.measure or test.contrast)}” was ",
            f" {link} {sides[0]} than {link} {sides[1]}",
            sides,
            f"The estimate is {test.definition}.",
            sides_are_effects=bool(test.contrast),
        )

    def cautions(self) -> Iterator[Caution]:
        for sentence in text.tasks(self):
            yield Caution("The tasks differ", sentence, "people")
        for sentence in text.unchecked_additions(self):
            yield Caution("Additions are provisional", sentence, "additions")
        for sentence in text.unmeasured(self):
            yield Caution("Texts not measured", sentence, "trajectories")

    def shown_tables(self) -> Iterator[Table]:
        for build in (tables.attractors, tables.additions, tables.lasting, tables.accuracy):
            yield build(self)
        yield tables.people(self)

    def plots(self) -> dict[str, Iterable[Plot]]:
        return {"trajectories": figures.trajectories(self), "people": figures.people(self)}

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {
            DESIGN: text.tasks(self),
            CODING: text.measures(self),
            ANALYSIS: text.analysis(self),
        }

    overview = text.overview
    experiment_text = text.results
    # For the templates.
    settling = text.settling
    meanings = text.meanings
