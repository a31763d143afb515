"""Whose codes decide a contrast in a cell. The choice never looks at what the codes show."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from retold.checking.records import ADJUDICATED
from retold.kinds.chain.analysis.cells import CodedCell, Sides
from retold.kinds.chain.analysis.corrected import correction
from retold.kinds.chain.analysis.correction import Correction
from retold.kinds.chain.analysis.gaps import Gaps, gaps_in
from retold.kinds.chain.analysis.proportions import counts_for, side_proportions
from retold.kinds.chain.analysis.propositions import scores_of
from retold.kinds.chain.tables.design import MATCHING
from retold.statistics.estimate import Floats
from retold.statistics.permutation import Scores
from retold.statistics.plan import AnalysisPlan

CORRECTED = "corrected"
FROM_COUNTS = ("paper", "chains")
# A person who coded less than this share, and no random sample, may have picked the easy ones.
NEARLY_ALL = 0.9
HOW_TO_CHECK = "To check it, have a person code a sample: `retold sheets export --decisions {}`."
UNPLANNED_DECISIONS = 150


@dataclass(frozen=True)
class Evidence:
    name: str
    sides: Sides
    cell: CodedCell
    plan: AnalysisPlan
    # The first and the last step that `scores` and `gaps` use; None for all.
    steps: tuple[int, int] | None = None

    @cached_property
    def correction(self) -> Correction | None:
        """The automatic coder's codes, corrected by the primary coder's sample or by everyone's."""
        samples, machine = self.cell.samples, self.cell.grids.get(self.plan.automatic_coder)
        if machine is None or not samples:
            return None
        named = [it for name, it in samples.items() if name == self.plan.analysis.primary_coder]
        return correction(self.sides.members, machine, named or list(samples.values()))

    @cached_property
    def proportions(self) -> dict[str, pd.DataFrame]:
        """For each coder who saw more than a sample, and to whose counts `overlap` applies."""
        coders = self.cell.retention.keys() - self.cell.samples.keys()
        return {
            coder: side_proportions(counts, self.sides.contrast)
            for coder in coders
            if (counts := counts_for(self.sides, self.cell, coder)) is not None
        }

    @cached_property
    def coverage(self) -> dict[str, float]:
        """For each person who got no sample: their share of the pairs that anybody coded."""
        cell = self.cell
        people = sorted(cell.people & cell.grids.keys() - cell.samples.keys())
        if not people:
            return {}
        coded = {name: ~np.isnan(it.kept(self.sides.members)) for name, it in cell.grids.items()}
        pairs = max(1, int(np.any(list(coded.values()), axis=0).sum()))
        return {name: int(coded[name].sum()) / pairs for name in people}

    @cached_property
    def person(self) -> str | None:
        """Who coded nearly everything: the adjudicated codes, else whoever coded most."""
        able = [name for name, share in self.coverage.items() if share >= NEARLY_ALL]
        return max(able, key=lambda it: (it == ADJUDICATED, self.coverage[it]), default=None)

    @cached_property
    def primary(self) -> tuple[str, str]:
        """The coder and method of the row that decides."""
        cell, automatic, analysis = self.cell, self.plan.automatic_coder, self.plan.analysis
        wanted, method = analysis.primary_coder, analysis.primary_method
        if wanted in cell.samples and self.correction:
            return automatic, CORRECTED
        able = [
            coder
            for coder in cell.coders
            if coder not in cell.samples and (coder in cell.grids or method in FROM_COUNTS)
        ]
        if wanted in able:
            return str(wanted), method
        if MATCHING not in able:
            counters = (it for it in able if it in cell.people and it not in cell.grids)
            if person := self.person or next(counters, None):
                return person, method
            if self.correction and not self.correction.obstacle:
                return automatic, CORRECTED
        preferred = [coder for coder in (automatic, MATCHING) if coder in able]
        return next(filter(None, [*preferred, *able, *cell.coders, automatic])), method

    def scores(self, coder: str, method: str = "") -> Scores | None:
        """None where there is no code for each proposition, or too thin a sample."""
        members, kept = self.sides.members, self._kept(coder, method)
        if kept is None:
            return None
        if method == CORRECTED and self.correction:
            return replace(self.correction, codes=kept).scores(members)
        return scores_of(members, kept)

    def gaps(self, coder: str, method: str) -> Gaps:
        """What the codes that are missing from this row could do to its effect."""
        if (kept := self._kept(coder, method)) is None:
            return Gaps()
        present, stories = self.cell.grids[coder].present, [it.story for it in self.sides.listed]
        return gaps_in(self.sides.members, kept, self._in_steps(present, coder), stories)

    def _kept(self, coder: str, method: str) -> Floats | None:
        if method == CORRECTED:
            usable = self.correction
            return self._in_steps(usable.codes, coder) if usable and not usable.obstacle else None
        grid = self.cell.grids.get(coder)
        return self._in_steps(grid.kept(self.sides.members), coder) if grid else None

    def _in_steps(self, codes: Floats, coder: str) -> Floats:
        if self.steps is None:
            return codes
        return np.where(self.cell.grids[coder].between(*self.steps), codes, np.nan)

    @property
    def check(self) -> tuple[str, str] | None:
        """The coder and method that give people's own answer, if they coded enough for one."""
        if self.person:
            return self.person, "propositions"
        if self.correction and self.correction.is_check:
            return self.plan.automatic_coder, CORRECTED
        return None

    def is_automatic(self, coder: str) -> bool:
        return coder in self.cell.coders and coder != MATCHING and coder not in self.cell.people

    def provisional(self, coder: str, method: str) -> bool:
        if method == CORRECTED:
            return not (self.correction and self.correction.is_check)
        return self.is_automatic(coder) and not self.check

    @property
    def notes(self) -> list[str]:
        """Why the row that decides is not the one that a reader might expect."""
        (coder, method), wanted = self.primary, self.plan.analysis.primary_coder
        notes = []
        if wanted not in (None, coder) and method != CORRECTED and coder != MATCHING:
            notes.append(f"The primary coder, {wanted}, has no codes here, so {coder} stands in.")
        if method != CORRECTED and self.provisional(coder, method):
            notes.append(f"Provisional: people have not checked the {coder} coder here.")
            notes += [
                f"{name} coded {share:.0%} of these pairs: neither all, nor a random sample."
                for name, share in self.coverage.items()
            ]
            thin = self.correction and (self.correction.obstacle or self.correction.doubt)
            planned = self.plan.analysis.decisions
            count = planned if isinstance(planned, int) else UNPLANNED_DECISIONS
            notes.append(thin or HOW_TO_CHECK.format(count))
        return notes
