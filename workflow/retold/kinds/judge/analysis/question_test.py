"""The test of one contrast, and what it does about invalid verdicts."""

from dataclasses import replace
from functools import partial

import numpy as np

from retold.kinds.judge.analysis.values import QuestionValues
from retold.statistics.estimate import TOLERANCE, Estimate, Floats
from retold.statistics.missing import with_worst_case
from retold.statistics.sign_flip import sign_flip_p, sign_flip_test
from retold.statistics.t_tests import Scale, mean_test, ratio_values

# For each of the two checks that verdicts were lost at random.
NOT_AT_RANDOM = 0.02
HEDGING = (
    "The invalid verdicts do not look random, as if the judge hedged when it would vote one way, "
    "and they could have given this result.",
    "Run it again with fewer invalid verdicts: ask for the label alone, or allow ties.",
)


def tested(values: QuestionValues, alpha: float) -> Estimate:
    """The exact test over questions. A question counts by how much of it is valid."""
    result = sign_flip_test(values.total, alpha, values.scale, "questions", values.share)
    if values.share.any():
        result = described(result, values)
    asked = values.among(values.asked > 0)
    if not len(asked.asked):
        return result
    extremes = ratio_values(asked.least, asked.asked), ratio_values(asked.most, asked.asked)
    low, high = (float(it.mean()) for it in extremes)
    result = replace(result, bound_low=low, bound_high=high)
    result = result.noting(*losses(values))
    if not values.incomplete.any() or not uneven(values, result):
        return result
    return with_worst_case(result, partial(_test, values.scale), extremes, alpha, HEDGING)


def _test(scale: Scale, values: Floats, alpha: float) -> Estimate:
    return mean_test(values, alpha, scale)


def uneven(values: QuestionValues, result: Estimate) -> bool:
    """Whether there is a sign that verdicts were not lost at random."""
    sign = np.sign(result.estimate)
    impossible = (
        max(sign * result.bound_low, sign * result.bound_high) < TOLERANCE < abs(result.estimate)
    )
    return impossible or any(sign_flip_p(it) <= NOT_AT_RANDOM for it in values.leanings.T)


def described(result: Estimate, values: QuestionValues) -> Estimate:
    """Each side's mean counts a question by how much of it is known, as the estimate does."""
    known = values.among(values.share > 0)
    return replace(
        result.describing(known.focal / known.share, known.reference / known.share),
        focal_mean=float(known.focal.sum() / known.share.sum()),
        reference_mean=float(known.reference.sum() / known.share.sum()),
    )


def losses(values: QuestionValues) -> list[str]:
    lost = values.share[values.incomplete]
    counts = {
        "Questions left out for invalid verdicts": (lost == 0).sum(),
        "Questions that count in part, by their valid verdicts": (lost > 0).sum(),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]
