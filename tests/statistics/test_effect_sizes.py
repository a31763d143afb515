"""Standardised effect sizes."""

from math import nan

import numpy as np
import pandas as pd
import pytest

from retold.statistics.effect_sizes import cohens_d, with_effect_sizes
from retold.statistics.t_tests import mean_test, welch_test

ROW = {"experiment": "e", "contrast": "c", "model": "m", "condition": "a", "pooled_in": None}
ROW |= {"method": "items", "scale": "proportion", "estimate": 0.2, "ci_low": 0.0, "ci_high": 0.4}
ROW |= {"focal_mean": 0.6, "reference_mean": 0.4, "focal_sd": 0.1, "reference_sd": 0.7, "n": 20}
NO_SDS = {"focal_sd": nan, "reference_sd": nan}


def sizes(*changes):
    found = with_effect_sizes(pd.DataFrame([ROW | it for it in changes]), 0.05)
    return found.filter(like="effect_size").to_numpy().tolist()


@pytest.mark.parametrize("effect", [0, 0.5, -2])
@pytest.mark.parametrize("groups", [1, 2])
def test_the_interval_of_d_covers_the_truth_and_agrees_with_the_test(effect, groups):
    rng, covered = np.random.default_rng(1), []
    for _ in range(400):
        sides = rng.normal(0, 3, (groups, 10))
        sides[0] += 3 * effect
        test = mean_test(*sides, 0.05) if groups == 1 else welch_test(*sides, 0.05)
        ends, sd = (test.ci_low, test.ci_high), sides.var(axis=1, ddof=1).mean() ** 0.5
        d, low, high = cohens_d(test.estimate, *ends, sd, test.n - 1, 0.05)
        assert low < d < high and list(np.sign([low, high])) == list(np.sign(ends))
        covered.append(low <= effect <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_each_row_gets_the_size_that_it_can_have():
    two, one, corrected, *none = sizes(
        {},
        {"reference_sd": nan},
        {"method": "corrected", **NO_SDS},
        {"scale": "logit"},
        {"ci_low": nan},
        {"focal_sd": 0, "reference_sd": 0},
    )
    assert two[:3] == ["d", pytest.approx(0.4), pytest.approx(0)] and one[1] == pytest.approx(2)
    assert corrected == ["h", *(pytest.approx(it, abs=1e-3) for it in (0.403, 0, 0.823))]
    assert pd.isna(none).all()
    assert cohens_d(10, 5, 15, 20, 30, 0.05) == pytest.approx((0.5, 0.24, 0.80), abs=0.005)


def test_a_pooled_test_takes_the_sds_of_its_cells():
    cells = [{"condition": it, "pooled_in": "all"} for it in "ab"]
    *_, pooled = sizes(*cells, {"condition": "all", "method": "pooled", **NO_SDS})
    assert pooled[:2] == ["d", pytest.approx(0.4)]
