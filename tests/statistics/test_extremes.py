"""Seeded properties of the tests: stronger data, no weaker verdict; and no interval off its scale.

Chains' own tests are in test_chain_extremes.py.

Data are made more extreme by moving every unit towards the bound, or the weakest unit towards the
rest. Moving only the strongest unit further is not that: it makes the effect less general.
"""

from collections import defaultdict

import numpy as np
import pytest

from retold.statistics.analysis import analyse
from retold.statistics.t_tests import Scale, crossed_test, mean_test, proportions_test, welch_test
from support.observed import one, plan, verdicts
from support.survey_worlds import CHOICE, HALVES, NUMBER, RATING, World, analysed, one_version_each

ALPHA = 0.05
STRENGTH = {"not_estimable": 0, "not_supported": 1, "inconclusive": 2, "supported": 3}
SHARES = (0, 0.3, 0.6, 0.9, 1)


def check(results, low, high):
    """`results` come from ever more extreme data."""
    for result in results:
        assert low <= result.ci_low <= result.estimate + 1e-9
        assert result.estimate - 1e-9 <= result.ci_high <= high
    found = [result.p <= ALPHA and result.estimate > 0 for result in results]
    assert found == sorted(found)


def towards(values, bound):
    return [values + share * (bound - values) for share in SHARES]


def test_tests_over_units():
    rng, scale = np.random.default_rng(1), Scale(-1, 1, 0.05)
    for _ in range(150):
        shape = rng.integers(2, 12, 2)
        table = np.clip(rng.normal(rng.random(), rng.choice([0, 0.05, 0.5]), shape), -1, 1)
        values, others = table[0], -table[:, 0]
        results = [mean_test(it, ALPHA, scale) for it in towards(values, 1)]
        check(results, -1, 1)
        assert all((it.p <= ALPHA) == (it.ci_low > 0 or it.ci_high < 0) for it in results)
        raised = [np.maximum(values, it) for it in np.sort(values)]
        check([mean_test(it, ALPHA, scale) for it in raised], -1, 1)
        check([crossed_test(it, ALPHA, scale) for it in towards(table, 1)], -1, 1)
        apart = zip(towards(values, 1), towards(others, -1), strict=True)
        check([welch_test(*it, ALPHA, scale) for it in apart], -2, 2)
        reference = (-1.0, 1.0 * (rng.random(shape[0]) < 0.3))
        focal = (1.0 * (np.arange(shape[1]) < chosen) for chosen in range(shape[1] + 1))
        check([proportions_test([(1.0, it), reference], ALPHA) for it in focal], -1, 1)


@pytest.mark.parametrize(
    ("world", "ends", "reach"),
    [
        (World(None, 4, 10), (0, 1), 1),
        (World(None, 1, 10), (0, 1), 1),
        (World(None, 3, 6, CHOICE, prompts=5), (0, 1), 1),
        (World(None, 5, 6, RATING), (1, 7), 6),
        (World(None, 1, 6, RATING), (1, 7), 6),
        (World(None, 5, 6, RATING, who=one_version_each), (1, 7), 6),
        (World(None, 5, 6, NUMBER), (0, 1000), 0.5),
    ],
)
def test_surveys(world, ends, reach):
    """Step by step, the same share of every wording's answers goes to its version's extreme."""
    rng, data_sets = np.random.default_rng(2), []
    extreme = np.where(HALVES > 0, ends[1], ends[0])
    for invalid in np.tile([0, 0.1], 4):
        answers = rng.integers(ends[0], ends[1] + 1, world.shape).astype(float)
        lost = rng.random(world.shape) < invalid
        for share in SHARES:
            moved = np.where(np.arange(world.repeats) < share * world.repeats, extreme, answers)
            data_sets.append(np.where(lost, np.nan, moved))
    rows = analysed(world, data_sets)["effects"].query("primary").sort_values("experiment")
    assert rows[["ci_low", "ci_high"]].abs().max().max() <= reach + 1e-9
    strength = rows["conclusion"].map(STRENGTH).astype(int).where(rows["estimate"] > 0, 0)
    steps = strength.to_numpy().reshape(-1, len(SHARES))
    assert (np.diff(steps) >= 0).all()
    assert (steps[::2, -1] == STRENGTH["supported"]).all()


@pytest.mark.parametrize(("questions", "invalid"), [(4, 0), (8, 0), (12, 0.05), (30, 0.1)])
def test_judges(questions, invalid):
    """Step by step, a label decides more of the verdicts that it could."""
    rng, steps = np.random.default_rng(questions), []
    draws = defaultdict(lambda: rng.random(3))
    for share in SHARES:

        def choose(*call, share=share):
            (lost, swayed, plain), (*_, label, marked) = draws[call], call
            if lost < invalid:
                return None
            return marked if label == "self" and swayed < share else "ab"[int(plain < 0.5)]

        effects = analyse(verdicts(choose, questions), plan())["effects"]
        row = one(effects, contrast="self_label", method="questions")
        assert not row["ci_low"] < -1 and not row["ci_high"] > 1
        steps.append(STRENGTH[row["conclusion"]] if row["estimate"] > 0 else 0)
    assert steps == sorted(steps)
    assert steps[-1] == STRENGTH["supported"] or questions < 8
