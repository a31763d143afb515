"""One experiment's cells, with what can be followed in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import nan

import pandas as pd

from retold.kinds.chain.analysis.cells import CodedCell, CodedExperiment
from retold.kinds.chain.analysis.evidence import CORRECTED, Evidence
from retold.kinds.chain.analysis.measures.comparing import difference
from retold.kinds.chain.analysis.measures.conditions import effect_difference
from retold.kinds.chain.analysis.measures.courses import EFFECT, Course, contrast_courses
from retold.kinds.chain.analysis.proportions import counts_for
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.measures.measurer import measurer_of
from retold.statistics.estimate import Estimate
from retold.statistics.frames import Cell
from retold.statistics.plan import AnalysisPlan
from retold.study.records import Condition

ONLY_COUNTS = (
    "With one story the propositions are the evidence, and one side has only counts by tag. It "
    "takes a code for each proposition, or several stories."
)


@dataclass(frozen=True)
class Followed:
    coded: CodedExperiment
    design: ChainExperiment
    plan: AnalysisPlan
    measures: pd.DataFrame
    # The rows of `responses` for the replies that the length cap cut.
    cut: pd.DataFrame
    unchecked_additions: frozenset[Cell]

    def cell(self, condition: Condition) -> Cell:
        return Cell(self.coded.name, condition.model, condition.name)

    def measure(self, name: str, condition: Condition) -> Course:
        measure, families = self.design.measures[name], self.design.families
        measurer, cut = measurer_of(measure), self._rows(self.cut, condition)
        rows = self._rows(self.measures[self.measures["measure"] == name], condition)
        if network := self.design.network_of(condition):
            # One that reads nobody is a source, and no agent that was lost.
            sources = [number for number, own in enumerate(network.reads, 1) if not own]
            rows, cut = (it[~it["agent"].isin(sources)] for it in (rows, cut))
        # A chain has its row, and the experiment's steps their columns, even if it was cut at once.
        ends = Course.of(cut.assign(value=cut["step"]), "value", families).values.min(axis=1)
        values = Course.of(rows, "value", families).values
        cap = nan
        if len(ends):
            steps = range(self.design.steps + 1)
            index = values.index.union(ends.index) if len(values) else ends.index
            values = values.reindex(index=index, columns=steps)
        if len(ends) and measurer.is_length:
            # Reasoning can use up the cap, so a cut text may be shorter than a whole one.
            lengths = [measurer.value(measure, it, "") or 0 for it in cut["text"].fillna("")]
            cap = max([*lengths, *rows.loc[rows["step"] > 0, "value"].dropna()])
        return Course(values, measurer.limits(measure), measurer.between_chains, ends, cap)

    def effect_difference(
        self, name: str, cells: Sequence[Condition], factor: str, first: int | None, last: int
    ) -> Estimate:
        """A contrast's effect over these steps in the first cell, minus that in the second."""
        focal, reference = (
            replace(self._evidence(name, it), steps=(first or 1, last)) for it in cells
        )
        if result := effect_difference(focal, reference, factor):
            return result
        ours, theirs = (self.contrast(name, it)[EFFECT] for it in cells)
        result = difference(ours, theirs, first, last, self.plan.analysis.alpha, averaged=True)
        return result.untestable(ONLY_COUNTS if result.unit == "chains" else "")

    def coder(self, contrast: str, condition: Condition) -> str:
        """Whose codes decide this contrast in this cell."""
        return self._evidence(contrast, condition).primary[0]

    def contrast(self, name: str, condition: Condition) -> dict[str, Course]:
        sides, cell, coder = (
            self.coded.sides[name],
            self._codes(condition),
            self.coder(name, condition),
        )
        counts = counts_for(sides, cell, coder) if coder in cell.retention else None
        return contrast_courses(counts, sides.contrast, self.design.families)

    def is_provisional(
        self, measure: str, contrast: str, *conditions: Condition, corrected: bool = True
    ) -> bool:
        """`corrected` is false for a test of single chains, which no sample can correct."""
        if measure:
            found = measurer_of(self.design.measures[measure]).finds_additions
            return found and any(self.cell(it) in self.unchecked_additions for it in conditions)
        decided = [self._evidence(contrast, it) for it in conditions]
        corrected &= all(it.primary[0] in it.cell.grids for it in decided)
        return any(
            it.is_automatic(it.primary[0])
            and (not corrected or it.primary[1] != CORRECTED or it.provisional(*it.primary))
            for it in decided
        )

    def is_simulated(self, *conditions: Condition) -> bool:
        return any(self._codes(it).simulated for it in conditions)

    def _rows(self, table: pd.DataFrame, condition: Condition) -> pd.DataFrame:
        for column, value in self.cell(condition)._asdict().items():
            table = table[table[column] == value]
        return table

    def _codes(self, condition: Condition) -> CodedCell:
        return next(it for it in self.coded.cells if it.cell == self.cell(condition))

    def _evidence(self, contrast: str, condition: Condition) -> Evidence:
        return Evidence(contrast, self.coded.sides[contrast], self._codes(condition), self.plan)
