"""The `corrected` method: the automatic coder's codes, less its errors on people's sample."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil, isnan, nan

import numpy as np

from retold.kinds.chain.analysis.by_outputs import corrected_by_outputs
from retold.kinds.chain.analysis.by_pairs import corrected_by_pairs
from retold.kinds.chain.analysis.correction import Correction, code_weights
from retold.kinds.chain.analysis.grids import CodeGrid
from retold.kinds.chain.analysis.propositions import propositions_effect
from retold.kinds.chain.analysis.sides import Members
from retold.statistics.agreement import decisions_wanted
from retold.statistics.estimate import Estimate, not_estimable
from retold.study.analysis import Analysis


@dataclass(frozen=True)
class CorrectedEstimate(Estimate):
    """With how much of its uncertainty is the coder's, and what would take that away."""

    decisions: int = 0
    coder_se: float = nan
    coder_share: float = nan
    more_decisions: int | None = None

    @property
    def advice(self) -> str:
        if isnan(self.coder_share):
            return ""
        share = f"The coder's errors make up about {self.coder_share:.0%} of the variance"
        if self.more_decisions is None:
            return f"{share}."
        if not self.more_decisions:
            return f"{share}, and more decisions would add little."
        return f"{share}, and {self.more_decisions:,} more decisions would remove most of that."


def correction(members: Members, machine: CodeGrid, people: Sequence[CodeGrid]) -> Correction:
    """From the grids of people who coded a sample. If there are both kinds, the sounder is used."""
    codes = machine.kept(members)
    samples = [person.pairs for person in people if person.pairs]
    found = [corrected_by_pairs(members, codes, sample) for sample in samples[:1]]
    if (whole := [person for person in people if person.weights is None]) or not found:
        found.append(corrected_by_outputs(members, codes, whole))
    return max(found, key=lambda it: (it.is_check, not it.obstacle))


def corrected_effect(
    members: Members,
    machine: CodeGrid,
    people: Sequence[CodeGrid],
    analysis: Analysis,
    rng: np.random.Generator,
) -> CorrectedEstimate:
    return effect_of(members, correction(members, machine, people), analysis, rng)


def effect_of(
    members: Members, corrected: Correction, analysis: Analysis, rng: np.random.Generator
) -> CorrectedEstimate:
    """The sample's variance is not added: the spread between propositions already holds it."""
    if corrected.obstacle:
        effect = float(np.nansum(code_weights(members, corrected.codes) * corrected.codes))
        result = not_estimable(corrected.obstacle, effect if corrected.decisions else nan)
        return CorrectedEstimate(**asdict(result), decisions=corrected.decisions)
    result = propositions_effect(members, corrected.scores(members), analysis, rng)
    if corrected.unseen and corrected.codes.shape[1] == 1:
        result = result.noting("There is one chain: the evidence is that of one chain.")
    found = CorrectedEstimate(**asdict(result), decisions=corrected.decisions)
    if found.se > 0:
        found = replace(
            found,
            coder_se=corrected.variance**0.5,
            coder_share=min(1.0, corrected.variance / found.se**2),
            more_decisions=more_decisions(corrected, found.se),
        )
    sample = "pairs" if corrected.pairs else "whole outputs"
    source = f"Corrected by {corrected.decisions:,} decisions by people, on random {sample}."
    return found.noting(source, corrected.doubt or found.advice)


def more_decisions(corrected: Correction, se: float) -> int | None:
    """The size of a top-up for the whole study."""
    if not corrected.pairs:
        return None
    population, in_study, left_in_study = corrected.pairs
    wanted = decisions_wanted(corrected.decisions, population, corrected.variance, se)
    return min(10 * ceil((wanted / corrected.decisions - 1) * in_study / 10), left_in_study)
