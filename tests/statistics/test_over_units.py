"""What a kind gets for a value of each unit. The toy's value is a rating from 1 to 7, against 4."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retold.core import registry
from retold.errors import RetoldError
from retold.statistics.analysis import analyse
from retold.statistics.power.simulate import simulate_power
from retold.study.reach import hopeless_tests
from retold.study.records import Condition, Hypothesis, Model, Study
from retold.workflow.slicing import analysis_plan
from toy.merging.design import Merging

HIGH = [6, 7, 6, 5, 7, 6, 5, 6]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(registry.KINDS, "merging", "toy.merging.design:Merging")


def study_of(chains, prompts=1, **settings):
    cells = tuple(Condition("m", f"p{n}", ("m",), f"p{n}") for n in range(prompts))
    design = Merging(cells, {"cheerful": Hypothesis("two_sided")}, "", chains, 1)
    return Study("s", 1, {"m": Model("simulated", "m", settings=settings)}, {}, {"e": design})


def tables_of(*cells, people=None):
    """A rating for each chain of each cell, or None."""
    rows = [
        {"experiment": "e", "model": "m", "condition": f"p{n}", "unit": str(unit), "turn": 1}
        | {"answer": str(it or 7), "valid": bool(it), "participant": people and people[unit]}
        for n, ratings in enumerate(cells)
        for unit, it in enumerate(ratings)
    ]
    return {"responses": pd.DataFrame(rows), "conditions": pd.DataFrame(rows)}


def deciding(*cells, people=None, **settings):
    plan = analysis_plan(study_of(len(cells[0]), len(cells), **settings))
    (row,) = (
        analyse(tables_of(*cells, people=people), plan)["effects"].query("primary").itertuples()
    )
    return row


def test_the_row_is_students_test_of_the_values():
    row, student = deciding(HIGH), stats.ttest_1samp(HIGH, 4)
    assert (row.p, row.statistic, row.df) == pytest.approx((student.pvalue, student.statistic, 7))
    assert (row.estimate, row.focal_mean, row.reference_mean) == (2, 6, 4)
    assert (row.conclusion, row.scope) == ("supported", "in chains like these")


@pytest.mark.parametrize(("lost", "word"), [(0, "supported"), (6, "inconclusive")])
def test_units_without_a_value_bound_the_effect(lost, word):
    row = deciding(HIGH * 2 + [None] * (1 + lost))
    worst, best = (np.mean(HIGH * 2 + [end] * (1 + lost)) - 4 for end in (1, 7))
    assert (row.bound_low, row.estimate, row.bound_high) == pytest.approx((worst, 2, best))
    assert (row.n, row.conclusion) == (16, word)


def test_a_cell_without_any_value_is_not_estimable():
    assert deciding([None] * 3).conclusion == "not_estimable"


def test_five_wordings_are_one_test():
    row = deciding(*(np.roll(HIGH, n).tolist() for n in range(5)))
    assert (row.method, row.levels, row.estimate, row.conclusion) == ("pooled", 5, 2, "supported")


def test_units_that_share_a_participant_are_one():
    row = deciding(HIGH, people="aabbccdd")
    assert (row.n, row.p) == pytest.approx((4, stats.ttest_1samp([6.5, 5.5, 6.5, 5.5], 4).pvalue))


@pytest.mark.parametrize(
    ("chains", "temperature", "reason"), [(2, 1, "no data could"), (8, 0, "copies"), (3, 1, None)]
)
def test_check_names_the_designs_that_the_best_data_cannot_support(chains, temperature, reason):
    row = deciding([7] * chains, temperature=temperature)
    warnings = [it.cause for it in hopeless_tests("e", study_of(chains, temperature=temperature))]
    assert row.conclusion == ("not_estimable" if reason else "supported")
    assert [reason in it for it in (row.note, *warnings)] == [True] * 2 if reason else not warnings


def test_power_from_a_pilot_is_near_that_of_the_noncentral_t():
    ratings = [2, 3, 4, 4, 5, 5, 6, 7]
    table = simulate_power(study_of(30), pilot=tables_of(ratings), runs=300)
    shift, critical = 0.5 / np.std(ratings) * table["units"].to_numpy(float) ** 0.5, 2.0
    assert table["effect"].tolist() == [0.5] * 4
    assert table["power"].tolist() == pytest.approx(stats.nct.sf(critical, 60, shift), abs=0.07)


@pytest.mark.parametrize("prompts", [1, 5])
def test_no_effect_gives_few_false_positives(prompts):
    assert 0.005 < simulate_power(study_of(10, prompts), effect=0, runs=150)["power"].mean() < 0.075


def test_an_effect_beyond_the_scale_is_refused():
    with pytest.raises(RetoldError, match="-3 to 3"):
        simulate_power(study_of(10), effect=3.5)
