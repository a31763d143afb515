"""Comparisons, pools, nested tags and cut replies, from the observed tables to their rows."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from retold.errors import RetoldError
from retold.kinds.chain.arrangements import least_p
from retold.kinds.chain.design import Contrast, MeasureTest
from retold.kinds.chain.overlap import settled
from retold.statistics.analysis import analyse
from retold.study.load import load_study, weaknesses
from retold.study.measure import Measure
from retold.study.records import Condition
from support.observed import chain_tables, codes, one, plan, retell, story, tags
from support.study import Study, chain


def analysed(tables, prompts, settings=None, **design):
    given = plan(**settings or {})
    cells = tuple(Condition("m", it, ("m",), it, "{story}") for it in prompts)
    experiments = {"bias": replace(given.experiments["bias"], conditions=cells, **design)}
    return analyse(tables, replace(given, experiments=experiments))


def by_a_person(kept):
    parts = (codes(it, condition=prompt, coder="ann") for prompt, it in kept.items())
    return chain_tables(story(tags(10)), *parts, people=["ann"])


@pytest.mark.parametrize("first", [None, 3])
def test_an_effect_is_compared_between_conditions_over_propositions(first):
    rng = np.random.default_rng(1)
    kept = {"plain": retell(rng, chains=40), "funny": retell(rng, chains=40)}
    test = MeasureTest("", "valence", "prompt", "funny", "plain", first)
    found = analysed(by_a_person(kept), kept, measure_tests={"more": test})
    row = one(found["effects"], contrast="more")
    gaps = (kept["funny"] - kept["plain"])[..., (first or 1) - 1 :].mean(axis=(1, 2))
    assert (row["n"], row["unit"], row["scope"]) == (20, "propositions", "in this story")
    assert row["estimate"] == pytest.approx(gaps[:10].mean() - gaps[10:].mean())
    assert (row["p"] == one(found["moderation"], factor="prompt")["p"]) == (first is None)


def test_wordings_are_pooled_into_one_conclusion():
    rng = np.random.default_rng(1)
    kept = {f"wording{n}": retell(rng, effect=1) for n in range(6)}
    effects = analysed(by_a_person(kept), kept, {"pools_by_default": True})["effects"]
    row, cells = one(effects, primary=True), effects.query("method == 'propositions'")
    assert (row["method"], row["conclusion"]) == ("pooled", "supported")
    assert row["estimate"] == pytest.approx(cells["estimate"].mean())


def test_a_cut_reply_counts_at_its_own_length():
    place = {"experiment": "bias", "model": "m", "condition": "plain", "story": "tale"}
    lengths = {1: [10, 8, 6, 5], 2: [10, 9, 7, 6], 3: [10, 12], 4: [10]}
    rows = [(number, *it) for number, own in lengths.items() for it in enumerate(own)]
    tables = by_a_person({"plain": retell(np.random.default_rng(1))})
    tables["measures"] = pd.DataFrame(rows, columns=["chain", "step", "value"]).assign(
        **place, measure="words"
    )
    tables["responses"] = pd.DataFrame({"chain": [3, 4], "step": [2, 1]}).assign(
        **place, status="truncated", text="word " * 15
    )
    tests = {"shrinks": MeasureTest("words", from_step=0)}
    found = analysed(tables, ["plain"], measures={"words": Measure("words")}, measure_tests=tests)
    row = one(found["effects"], contrast="shrinks")
    assert (row["estimate"], row["n"]) == (np.mean([5, 6, 15, 15]) - 10, 4)
    assert row["bound_high"] == np.mean([5, 6, 30, 30]) - 10


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        (["ab", "b"], "focal"),
        (["ab", "a"], "reference"),
        (["ab", "a", "b"], None),
        (["ab", "ab"], None),
        (["ab", "b", "c"], "focal"),
        (["a", "b"], None),
    ],
)
def test_the_narrower_tag_wins(tagged, expected):
    assert settled(Contrast(("a", "c"), ("b",)), map(set, tagged)).overlap == expected


@pytest.mark.parametrize(("focal", "reference"), [(2, 2), (3, 3), (3, 4), (2, 6), (4, 4)])
def test_the_least_p_is_that_of_the_most_extreme_data(focal, reference):
    values = np.repeat([1, 0], [focal, reference])
    dealt = (np.isin(range(len(values)), it) for it in combinations(range(len(values)), focal))
    extreme = np.mean([abs(values[it].mean() - values[~it].mean()) == 1 for it in dealt])
    assert least_p((0, unit, it) for unit, it in enumerate(values)) == pytest.approx(extreme)


def test_an_overlap_that_is_not_nested_is_refused_until_it_is_set(tmp_path):
    sides = {"focal": ["threat"], "reference": ["social"]}
    study = Study(tmp_path, {"m": {"backend": "simulated"}}, {"e": chain(contrasts={"c": sides})})
    events = {"The dog bit.": "threat", "Ann met Bo.": "social", "Cy hit Di.": "threat;social"}
    rows = "".join(f"p{n},{text},{tag}\n" for n, (text, tag) in enumerate(events.items()))
    (study / "stories/day/story.txt").write_text(" ".join(events))
    (study / "stories/day/propositions.csv").write_text(f"id,text,tags\n{rows}")
    with pytest.raises(RetoldError, match="p2 of 'day' has tags of both sides"):
        load_study(tmp_path)
    archived = load_study(tmp_path, confined=True)
    assert any("will be inconclusive" in it.cause for it in weaknesses(archived))
    study.set("experiments.e.contrasts.c.overlap", "neither")
    assert any("cannot be tested" in it.cause for it in weaknesses(load_study(tmp_path)))
