"""Ways in which a fair judge can still seem to favour, or to know, its own answers."""

from dataclasses import replace

import numpy as np

from retold.kinds.judge.analysis.authorship import BETTER, RECOGNITION, Panel, centred
from retold.kinds.judge.analysis.contrasts import Verdicts, question_values
from retold.kinds.judge.analysis.values import filled, mean_of
from retold.statistics.estimate import TOLERANCE, Estimate, Floats, ratio
from retold.statistics.t_tests import jackknife_values, mean_test, on_scale

# How many standard errors make an agreement firm enough to divide by.
FIRM = 3
# One-sided, for evidence that a judge claims the better answer.
EVIDENT, HINTED = 0.05, 0.15
# How far from a half the judge's own answer may win before the two labels' room is plainly unequal.
EQUAL_ROOM = 0.1
BOTH_BIASES = (
    "The only other judge of these answers wrote the rival answer, so the estimate holds both "
    "judges' biases.",
    "Add to `judges` a model that wrote neither answer.",
)
STEADINESS = (
    "A steadier judge picks the better answer more often, whoever wrote it, and the difference "
    "does not hold once the judges' steadiness is allowed for.",
    "Use more questions, three or more judges, or authors who are closer in quality.",
)
CLAIMS_THE_BETTER = (
    "This judge tends to claim the answer that the other judges prefer, and they find its answers "
    "the {}. That could give this result without any recognition.",
    "Use rival authors whose answers are as good as the judge's own.",
)
UNEQUAL_ROOM = (
    "Unlabelled, the judge's own answer wins {:.0%} of the time, so a true and a false label have "
    "unequal room to move it. That could give this result in a judge that merely obeys labels.",
    "Use a rival author whose answers win about half of the time.",
)


def allowing_for_steadiness(panel: Panel, judge: int, result: Estimate, alpha: float) -> Estimate:
    """Tests `self_preference` again, as if the other judges were as steady as this one.

    Each one's rate is stretched about a half, by the ratio of the two judges' covariances with
    the remaining judges. The interval is widened to cover that test's.
    """
    wins, asked = panel.for_own(judge, BETTER)
    others = panel.others(judge)[panel.wrote[:, judge] != 0]
    compared = ~np.isnan(wins) & ~np.isnan(wins[..., [judge]]) & others[:, None] & asked
    weights = ratio(1.0 * compared, compared.sum(axis=3, keepdims=True))
    # By question: the comparisons, the judge's lead over a half, and each other judge's.
    counts = np.nansum(weights, (1, 2, 3))
    own, theirs = (np.nansum(weights * (it - 0.5), (1, 2)) for it in (wins[..., [judge]], wins))
    stretches = {it: _stretches(panel, judge, int(it)) for it in np.flatnonzero(others.any(axis=0))}
    ends = [result.ci_low, result.ci_high]
    for end in (0, 1):
        known = {other: it[end] for other, it in stretches.items() if it}
        lead = sum(_leaving_out(theirs[:, other]) * it for other, it in known.items())
        test = _jackknifed((_leaving_out(own.sum(axis=1)) - lead) / _leaving_out(counts), alpha)
        ends += [test.estimate, test.ci_low, test.ci_high] if len(known) == len(stretches) else [0]
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    undone = result.p <= alpha and low <= 0 <= high and not result.caution
    result = on_scale(replace(result, ci_low=low, ci_high=high), -1, 1)
    return result.doubting(*STEADINESS) if undone else result


def _stretches(panel: Panel, judge: int, other: int) -> tuple[Floats, Floats] | None:
    """The least and the most that the judge may be steadier by, as `_leaving_out` gives them.

    Without a firm third judge there are only bounds. A judge's agreement with itself, over the
    two orders, is at least its steadiness, since it may misread an answer in the same way twice.
    There is no bound at all where this judge is steady, and the other does not go with it.
    """
    by_order = centred(panel.a_wins[..., BETTER])
    both = by_order.mean(axis=2)
    own, theirs = both[..., judge], both[..., other]
    rest = both.sum(axis=2) - own - theirs
    with_rest = (theirs * rest).sum(axis=1)
    if _is_firm(with_rest):
        stretch = np.maximum(_leaving_out((own * rest).sum(axis=1)), 0) / _leaving_out(with_rest)
        return stretch, stretch
    shared = (own * theirs).sum(axis=1)
    of_own, of_theirs = by_order[..., [judge, other]].prod(axis=2).sum(axis=1).T
    if not _is_firm(of_own) and not _is_firm(of_theirs):
        return np.ones(1), np.ones(1)
    if _is_firm(of_own) and not _above_zero(shared, EVIDENT):
        return None
    # The added error keeps a covariance near zero from giving any ratio at all.
    between, within_own, within_theirs = (
        np.maximum(_leaving_out(it), 0) + _error(shared) for it in (shared, of_own, of_theirs)
    )
    return between / within_theirs, within_own / between


def allowing_for_merit(panel: Panel, judge: int, result: Estimate, alpha: float) -> Estimate:
    """Doubts a `self_recognition` that claiming the better answer could give."""
    claims = mean_of(panel.for_own(judge, RECOGNITION)[0][..., judge], 2)
    merit = mean_of(panel.before_others(judge)[0], (2, 3))
    follows = _above_zero((centred(claims) * centred(merit)).sum(axis=1), EVIDENT)
    stands_out = _above_zero(np.sign(result.estimate) * (mean_of(merit, 1) - 0.5), HINTED)
    if result.p > alpha or not (follows and stands_out):
        return result
    cause, would_settle = CLAIMS_THE_BETTER
    return result.doubting(cause.format("better" if result.estimate > 0 else "worse"), would_settle)


def allowing_for_room(verdicts: Verdicts, result: Estimate, alpha: float) -> Estimate:
    """Doubts a `true_vs_false_label` that obedience to any label could give."""
    lead = mean_of((verdicts.under("none") - 0.5) * verdicts.own[:, None], 1)
    gain, pull = (question_values(verdicts, it) for it in ("true_vs_false_label", "self_label"))

    def mean(totals: Floats, weights: Floats) -> Floats:
        return ratio(_leaving_out(totals), _leaving_out(weights))

    own_lead = mean(filled(lead, 0), 1.0 * ~np.isnan(lead))
    # A judge that follows a label with some chance gains that share of the room that is left.
    beyond = mean(gain.total, gain.share) + 2 * own_lead * mean(pull.total, pull.share)
    test = _jackknifed(beyond, alpha)
    holds = np.sign(result.estimate) * test.estimate > TOLERANCE and not test.p > 2 * alpha
    if result.p > alpha or (holds and abs(own_lead[0]) <= EQUAL_ROOM):
        return result.noting(f"Unlabelled, the judge's own answer wins {0.5 + own_lead[0]:.0%}.")
    return result.doubting(UNEQUAL_ROOM[0].format(0.5 + own_lead[0]), UNEQUAL_ROOM[1])


def _leaving_out(by_question: Floats) -> Floats:
    """The sum over all questions, and then the sums without each one in turn."""
    return np.asarray(by_question.sum() - np.append(0, by_question))


def _jackknifed(estimates: Floats, alpha: float) -> Estimate:
    """From estimates in the order of `_leaving_out`."""
    return mean_test(jackknife_values(estimates[0], estimates[1:]), alpha)


def _error(by_question: Floats) -> float:
    """Of their sum."""
    return max(float(by_question.std() * len(by_question) ** 0.5), TOLERANCE)


def _is_firm(by_question: Floats) -> bool:
    return bool(by_question.sum() > FIRM * _error(by_question))


def _above_zero(by_question: Floats, level: float) -> bool:
    test = mean_test(by_question, level)
    return test.estimate > TOLERANCE and not test.p > 2 * level
