"""One method's estimate of a contrast, from one coder's codes."""

from retold.kinds.chain.analysis.adjusted import adjusted_effect
from retold.kinds.chain.analysis.chains import chains_effect
from retold.kinds.chain.analysis.corrected import effect_of
from retold.kinds.chain.analysis.evidence import CORRECTED, FROM_COUNTS, Evidence
from retold.kinds.chain.analysis.glmm import glmm_effect
from retold.kinds.chain.analysis.paper import paper_effect
from retold.kinds.chain.analysis.propositions import propositions_effect
from retold.kinds.chain.analysis.stories import stories_effect
from retold.statistics.estimate import Estimate, generator, not_estimable, skipped
from retold.statistics.t_tests import on_scale

UNEVEN = "Outputs or codes are missing, so the proportions do not all cover the same propositions."
# As primary methods, these are also what `corrected` applies to the corrected codes.
FURTHER = ("stories", "adjusted")


def estimate(evidence: Evidence, coder: str, method: str) -> Estimate:
    cell, members, analysis = evidence.cell, evidence.sides.members, evidence.plan.analysis
    if coder in cell.samples:
        return skipped("This coder saw only a sample: see the corrected effect.")
    if coder not in (cell.retention if method in FROM_COUNTS else cell.coders):
        return not_estimable("No output was coded.")
    if method in FROM_COUNTS:
        return _from_counts(evidence, coder, method)
    if coder not in cell.grids:
        return skipped("This coder gave counts, and this method needs a code for each proposition.")
    if method == "glmm" and cell.grids[coder].has_agents:
        return skipped("This model would count a population's agents as independent.")
    if method == "glmm":
        return glmm_effect(members, cell.grids[coder].kept(members), evidence.plan)
    if method in FURTHER:
        return further(evidence, (coder, method), method)
    rng = generator(evidence.plan.seed, *cell.cell, evidence.name, coder, method)
    if method != CORRECTED:
        scores = evidence.scores(coder)
        assert scores is not None
        return propositions_effect(members, scores, analysis, rng)
    assert evidence.correction is not None
    if analysis.primary_method in FURTHER and not evidence.correction.obstacle:
        result = further(evidence, (coder, method), analysis.primary_method)
        return result.noting(f"The {analysis.primary_method} test, on codes that people corrected.")
    return effect_of(members, evidence.correction, analysis, rng)


def further(evidence: Evidence, row: tuple[str, str], method: str) -> Estimate:
    """One of the FURTHER tests, on the codes behind a row."""
    sides, alpha, scores = evidence.sides, evidence.plan.analysis.alpha, evidence.scores(*row)
    if scores is None:
        return skipped("This method needs a code for each proposition.")
    if method == "stories":
        return stories_effect(sides.members, scores, alpha)
    return adjusted_effect(sides.members, scores, sides.covariates, alpha)


def _from_counts(evidence: Evidence, coder: str, method: str) -> Estimate:
    proportions, analysis = evidence.proportions.get(coder), evidence.plan.analysis
    if proportions is None:
        return skipped("This coder gave counts by tag, to which `overlap` cannot be applied.")
    uneven = (proportions.groupby("side")["total"].nunique() > 1).any()
    # Over several stories, the chains that share a number are summed.
    unit = "sets of chains" if len({it.story for it in evidence.sides.listed}) > 1 else "chains"
    result = (
        on_scale(paper_effect(proportions, analysis), -1, 1)
        if method == "paper"
        else chains_effect(proportions, analysis.alpha, unit)
    )
    return result.noting(UNEVEN if uneven else "")
