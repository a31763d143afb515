"""The tests over units, against SciPy and the textbook, and what must hold of any data."""

import numpy as np
import pytest
from scipy import stats

from retold.statistics.missing import with_worst_case
from retold.statistics.t_tests import (
    Scale,
    crossed_test,
    jackknife_values,
    mean_test,
    ratio_values,
    welch_test,
)

CHOICES = Scale(-1, 1, 1 / 20)


def test_ordinary_data_get_students_and_welchs_tests():
    one, other = np.random.default_rng(1).normal(0.5, 1, (2, 9))
    result, expected = mean_test(one, 0.05), stats.ttest_1samp(one, 0)
    assert (result.p, result.df) == pytest.approx((expected.pvalue, 8))
    assert (result.ci_low, result.ci_high) == pytest.approx(expected.confidence_interval())
    result = welch_test(one, 3 * other[:5], 0.05)
    expected = stats.ttest_ind(one, 3 * other[:5], equal_var=False)
    assert (result.p, result.df) == pytest.approx((expected.pvalue, expected.df))


def test_a_crossed_table_gets_the_quasi_f():
    rng = np.random.default_rng(2)
    table = rng.normal(0, 1, (12, 7)) + rng.normal(0, 1, (12, 1)) + rng.normal(0, 1, 7)
    rows, columns = table.mean(axis=1), table.mean(axis=0)
    residuals = table - rows[:, None] - columns + table.mean()
    parts = np.array(
        [rows.var(ddof=1) / 12, columns.var(ddof=1) / 7, -(residuals**2).sum() / 66 / 84]
    )
    result = crossed_test(table, 0.05)
    assert result.se**2 == pytest.approx(parts.sum())
    assert result.df == pytest.approx(parts.sum() ** 2 / (parts**2 / [11, 6, 66]).sum())


def test_the_jackknife_of_a_mean_is_the_t_test():
    values = np.random.default_rng(3).normal(size=10)
    assert jackknife_values(values.mean(), (values.sum() - values) / 9) == pytest.approx(values)
    assert ratio_values(2 * values, np.full(10, 2.0)) == pytest.approx(values)


def test_units_that_all_agree_are_no_weaker_than_those_with_one_answer_spoilt():
    perfect, spoilt = (mean_test(np.array([1, 1, 1, it]), 0.05, CHOICES) for it in (1, 0.95))
    assert perfect.p <= spoilt.p < 0.001
    assert 0 < perfect.ci_low < 0.9 < perfect.ci_high == spoilt.ci_high == 1


@pytest.mark.parametrize("count", [8, 20, 100])
def test_items_that_never_moved_leave_room_for_rare_ones_that_flip(count):
    result = mean_test(np.zeros(count), 0.05, CHOICES)
    assert result.p == 1
    # If items flipped as often as the interval allows, a sample would rarely have none.
    assert 0.02 < (1 - result.ci_high) ** count < 0.055


@pytest.mark.parametrize(("lost", "doubted"), [(0.02, False), (0.3, True)])
def test_a_result_is_doubted_only_if_what_is_missing_could_undo_it(lost, doubted):
    def test(values, alpha):
        return mean_test(values, alpha, CHOICES)

    values = np.linspace(0.2, 0.4, 10)
    extremes, doubt = (values - lost, values + lost), ("Lost.", "Find them.")
    result = with_worst_case(test(values, 0.05), test, extremes, 0.05, doubt)
    assert (result.bound_low, result.bound_high) == pytest.approx((0.3 - lost, 0.3 + lost))
    assert (result.would_settle == "Find them.") == (result.ci_low <= 0) == doubted
