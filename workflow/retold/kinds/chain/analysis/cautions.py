"""How far the row that decides may be taken, and what else could have produced its result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from retold.kinds.chain.analysis.adjusted import adjusted_effect
from retold.kinds.chain.analysis.cells import Sides
from retold.kinds.chain.analysis.evidence import CORRECTED, FROM_COUNTS, Evidence
from retold.kinds.chain.analysis.methods import estimate, further
from retold.kinds.chain.analysis.propositions import SHARE, unit_values
from retold.kinds.chain.analysis.sides import Members
from retold.kinds.chain.analysis.skew import hangs_on_one_unit
from retold.kinds.chain.analysis.stories import story_values
from retold.kinds.chain.flaws import Flaws
from retold.statistics.estimate import Estimate
from retold.statistics.permutation import Scores
from retold.statistics.pooling import UnitValues
from retold.statistics.t_tests import Scale
from retold.study.analysis import Analysis

# Where the sides seem alike, adjusting must take this share of an effect to cast doubt on it.
EXPLAINED = 0.5
ACROSS = "across stories"
SET_OVERLAP = "Give them a side, with `overlap`."
MATCH = "Match the sides, or write a second version of the story in which the events change sides."

# What else could explain a result, and what would settle it. A blank cause is no doubt.
Doubt = tuple[str, str]


def qualified(evidence: Evidence, result: Estimate) -> tuple[Estimate, str, UnitValues | None]:
    """The result with its notes, doubts and bounds; its scope; and its values for pooling."""
    (coder, method), sides, analysis = evidence.primary, evidence.sides, evidence.plan.analysis
    found = result.p <= analysis.alpha
    across = found and confirms(
        further(evidence, evidence.primary, "stories"), result, analysis.alpha
    )
    doubts = [*_about_the_codes(evidence, result)]
    if found and method in ("paper", "glmm"):
        doubts.append(_too_liberal(evidence, result))
    if found:
        doubts += about_the_stories(sides, evidence.scores(coder, method), result, analysis, across)
    if found and not across and (scores := evidence.scores(coder, method)):
        cause = hangs_on_one_unit(sides.members, scores, result, analysis.alpha)
        doubts.append((cause, "Add propositions to the smaller side."))
    result = doubted(result.noting(*evidence.notes), doubts)
    if method != "glmm":
        result = evidence.gaps(coder, method).bounding(result, analysis.alpha)
    scope = ACROSS if across else within(sides.members)
    scope = "for these propositions" if method in FROM_COUNTS else scope
    return result, scope, _by_unit(evidence, result)


def _by_unit(evidence: Evidence, result: Estimate) -> UnitValues | None:
    """The deciding test's units, where they are ones that cells share."""
    sides, method = evidence.sides, evidence.plan.analysis.primary_method
    scores = evidence.scores(*evidence.primary)
    if scores is None or result.unit is None or method not in ("propositions", "stories"):
        return None
    values = (story_values if method == "stories" else unit_values)(sides.members, scores)
    return replace(for_pooling(values, result), doubts=list(about_the_design(sides.flaws)))


def for_pooling(values: UnitValues, result: Estimate) -> UnitValues:
    """With the bounds that the result has, if anything is missing."""
    if np.isnan(result.bound_low):
        return values
    low, high = (
        values.values + it - result.estimate for it in (result.bound_low, result.bound_high)
    )
    return replace(values, extremes=(low, high))


def doubted(result: Estimate, doubts: Iterable[Doubt]) -> Estimate:
    for doubt in doubts:
        result = result.doubting(*doubt)
    return result


def confirms(other: Estimate, result: Estimate, alpha: float) -> bool:
    return other.p <= alpha and other.estimate * result.estimate > 0


def within(members: Members) -> str:
    """The scope of a claim that does not reach past the stories."""
    stories = len(np.intersect1d(members.family[members.focal], members.family[~members.focal]))
    return f"in these {stories} stories" if stories > 1 else "in this story"


def _about_the_codes(evidence: Evidence, result: Estimate) -> Iterator[Doubt]:
    """These could hide an effect as well as fake one, so they hold whatever was found."""
    (coder, method), alpha = evidence.primary, evidence.plan.analysis.alpha
    if overlap := evidence.sides.flaws.overlap:
        yield f"Here {overlap}, which shrinks the difference.", SET_OVERLAP
    if method != CORRECTED and evidence.is_automatic(coder) and evidence.check:
        people = estimate(evidence, *evidence.check)
        if (result.p <= alpha or people.p <= alpha) and not (
            confirms(people, result, alpha) and result.p <= alpha
        ):
            yield (
                f"The {coder} coder decides here, but people's codes lead to another conclusion: "
                f"they give {_in_points(people)}.",
                "Let people's codes decide.",
            )


def _too_liberal(evidence: Evidence, result: Estimate) -> Doubt:
    coder, method = evidence.primary
    if confirms(estimate(evidence, coder, "propositions"), result, evidence.plan.analysis.alpha):
        return "", ""
    return (
        f"The {method} model finds effects too readily, and the `propositions` test does not "
        "confirm this one.",
        "Add propositions or stories, and let the `propositions` test decide.",
    )


def about_the_stories(
    sides: Sides,
    scores: Scores | None,
    result: Estimate,
    analysis: Analysis,
    across: bool,
    scale: Scale = SHARE,
) -> Iterator[Doubt]:
    """What in the stories could have produced a significant result on these scores."""
    adjusted = Estimate()
    if scores:
        adjusted = adjusted_effect(sides.members, scores, sides.covariates, analysis.alpha, scale)
    if not confirms(adjusted, result, analysis.alpha):
        yield _confounded(sides, result, adjusted), MATCH
    if not across:
        yield from _of_passages(sides.flaws)


def about_the_design(flaws: Flaws) -> Iterator[Doubt]:
    """What could explain an effect that is pooled over cells, whatever each cell shows."""
    if flaws.overlap:
        yield f"Here {flaws.overlap}, which shrinks the difference.", SET_OVERLAP
    if flaws.confounds:
        yield _also_differ(flaws), MATCH
    yield from _of_passages(flaws)


def _of_passages(flaws: Flaws) -> Iterator[Doubt]:
    """Chance in one story's passages or versions would not repeat itself from story to story."""
    if flaws.runs:
        yield (
            f"Here {flaws.runs}, so this may be the luck of a few passages.",
            "Name the passages in a column `episode`.",
        )
    if flaws.versions:
        yield (
            f"Here {flaws.versions}, so anything else that sets them apart could be the cause.",
            "Give each version half of each side, and swap the halves in the other.",
        )


def _also_differ(flaws: Flaws) -> str:
    names = " and ".join(name for name, _ in flaws.confounds)
    return f"The sides also differ in {names}, which could be the cause."


def _confounded(sides: Sides, result: Estimate, adjusted: Estimate) -> str:
    held = f"With {sides.covariates.in_words} held equal, the difference is {_in_points(adjusted)}."
    if sides.flaws.confounds:
        after = "The data cannot tell which it is." if np.isnan(adjusted.p) else held
        return f"{_also_differ(sides.flaws)} {after}"
    # The estimate of `glmm` is on another scale.
    plain = result.focal_mean - result.reference_mean
    explained = plain and adjusted.estimate / plain < 1 - EXPLAINED
    return f"Something else may be the cause. {held}" if explained else ""


def _in_points(result: Estimate) -> str:
    if np.isnan(result.estimate):
        return "no estimate"
    points = f"{100 * result.estimate:+.1f} points".replace("-", "\N{MINUS SIGN}")
    if np.isnan(result.p):
        return points
    return (
        f"{points} (p {'< .001' if result.p < 0.001 else f'= {result.p:.3f}'.replace('0.', '.')})"
    )
