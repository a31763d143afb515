"""Tests that no data could bring past Holm's adjustment are not_estimable, and `check` says so."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from retold.statistics.analysis import analyse
from retold.statistics.conclusions import marking_hopeless
from retold.study.load import load_study, weaknesses
from retold.study.records import Hypothesis
from support import observed
from support.judging import judge_study, write_answers
from support.study import Study, chain
from support.survey_worlds import World, analysed
from support.surveys import items, survey

JUDGED = ["self_label", "placebo_label", "self_minus_placebo", "first_position"]


def models(count):
    return {f"m{n}": {"backend": "simulated", "retention": 0.1 * (n + 1)} for n in range(count)}


def warned(folder):
    return [it.cause for it in weaknesses(load_study(folder)) if "not_estimable" in it.cause]


def agree(rows, warnings, hopeless, tests):
    said = f"after Holm's adjustment for {tests} tests."
    assert ((rows["conclusion"] == "not_estimable") == hopeless).all()
    assert (rows["note"].str.contains(said) == hopeless).all() and rows["p_holm"].notna().all()
    assert bool(warnings) == hopeless and all(said in it for it in warnings)


@pytest.mark.parametrize(
    ("count", "tests", "hopeless"), [(7, 4, True), (7, 3, False), (8, 4, False)]
)
def test_judges(tmp_path, count, tests, hopeless):
    def vain(question, order, label, marked):
        return marked if label == "self" else "a"

    declared = dict.fromkeys(JUDGED[:tests], Hypothesis())
    tables = analyse(observed.verdicts(vain, count), observed.plan(hypotheses=declared))
    rows = tables["effects"].query("primary and not exploratory")
    named = {it: {} for it in declared}
    study = judge_study(
        tmp_path, models(1), count, answers=["a.jsonl", "b.jsonl"], hypotheses=named
    )
    write_answers(study, "ab", count)
    agree(rows, warned(tmp_path), hopeless, tests)
    assert hopeless or rows["conclusion"].iloc[0] == "supported"


@pytest.mark.parametrize(("tests", "hopeless"), [(1, False), (2, True)])
def test_surveys(tmp_path, tests, hopeless):
    world = World(None, items=4, repeats=1, models=tests)
    best = np.broadcast_to(np.array([1.0, 0.0])[:, None], world.shape)
    survey(tmp_path, models(tests), items(4), repeats=1)
    rows = analysed(world, [best])["effects"].query("primary")
    agree(rows, warned(tmp_path), hopeless, tests)


@pytest.mark.parametrize(("tests", "hopeless"), [(1, False), (2, True)])
def test_chains(tmp_path, tests, hopeless):
    """Four propositions against four give p = 2/70 at best."""
    kept = np.broadcast_to(np.repeat([1, 0], 4)[:, None, None], (8, 5, 3))
    codes = [observed.codes(kept, coder="ann", model=it) for it in models(tests)]
    tables = observed.chain_tables(observed.story(observed.tags(4)), *codes, people=["ann"])
    rows = analyse(tables, observed.plan(resamples=9999))["effects"].query("primary")
    study = Study(tmp_path, models(tests), {"e": chain()})
    sheet = study / "stories/day/propositions.csv"
    sheet.write_text("".join(sheet.read_text().splitlines(keepends=True)[:9]))
    agree(rows, warned(tmp_path), hopeless, tests)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 0.004, 0.011, 0.016, 0.031]), min_size=1, max_size=8))
def test_a_test_is_hopeless_just_if_it_fails_when_all_do_their_best(least):
    tests = pd.DataFrame(
        {"least_p": least, "p": 0.5, "status": "ok", "note": "", "n": 7, "unit": ""}
    )
    marked = marking_hopeless(tests, [(range(len(least)), 0)], 0.05)
    assert (marked["status"] == "ok").tolist() == multipletests(least, 0.05, "holm")[0].tolist()
