"""What a conclusion may claim: whose codes, which stories, what was held equal, and how large."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy import stats
from scipy.linalg import fractional_matrix_power as power
from statsmodels.stats.weightstats import DescrStatsW

from retold.kinds.chain.analysis.cautions import confirms
from retold.kinds.chain.design import Contrast
from retold.statistics.analysis import analyse
from retold.statistics.estimate import Estimate
from retold.statistics.regression import Regression
from retold.study.records import Hypothesis
from support.deciding import MACHINE, PERSON, decided, halves, moderated, places, retold, sides_of
from support.observed import CONTRAST, chain_tables, codes, effect, one, plan, retell, story, tags


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    ("chains", "chance", "named", "expected"),
    [
        (0, 1, None, ("offline", "propositions", True)),
        (10, 1, None, ("ann", "propositions", False)),
        (10, 1, "offline", ("offline", "propositions", False)),
        (4, 0.4, None, ("offline", "corrected", False)),
        (4, 1, None, ("offline", "propositions", True)),
        (1, 0.1, None, ("offline", "propositions", True)),
    ],
    ids=["nobody", "all", "a named coder", "a sample", "hand-picked", "too thin"],
)
def test_whose_codes_decide(rng, chains, chance, named, expected):
    kept = retell(rng, chains=10, effect=3)
    person = codes(kept[:, :chains], coder="ann", inclusion_probability=chance)
    tables = chain_tables(story(tags(10)), codes(kept), *[person][:chains], people=["ann"])
    row = one(analyse(tables, plan(primary_coder=named))["effects"], primary=True)
    assert (row["coder"], row["method"], row["provisional"]) == expected
    assert ("--decisions" in row["note"] and "Provisional" in row["note"]) == row["provisional"]


def test_a_registered_coder_that_people_contradict_is_cautioned(rng):
    focal = halves(1, 30)
    truth = retold(np.zeros(focal.shape), rng)
    machine = truth * (focal.ravel()[:, None, None] | (rng.random(truth.shape) < 0.3))
    sides = sides_of(focal, places(rng.random(focal.shape)))
    row = decided(sides, rng, {MACHINE: machine, PERSON: truth}, primary_coder=MACHINE)
    assert row["p"] < 0.05 and "people's codes lead to another conclusion" in row["caution"]


@pytest.mark.parametrize(
    ("effects", "scope"),
    [
        ([3], "in this story"),
        ([3] * 4, "across stories"),
        ([8, 8, 0, -1], "in these 4 stories"),
    ],
)
def test_a_claim_reaches_past_the_stories_only_by_a_t_test_over_them(rng, effects, scope):
    kept = [retell(rng, effect=it) for it in effects]
    listed = pd.concat(story(tags(10), f"s{n}") for n in range(len(kept)))
    tables = chain_tables(
        listed,
        *(codes(it, story=f"s{n}", coder="ann") for n, it in enumerate(kept)),
        people=["ann"],
    )
    found = analyse(tables, plan(methods=("propositions", "stories")))["effects"]
    assert one(found, primary=True)[["conclusion", "scope"]].tolist() == ["supported", scope]
    row = one(found, method="stories")
    if len(kept) == 1:
        assert row["status"] == "skipped"
    else:
        expected = stats.ttest_1samp([it[:10].mean() - it[10:].mean() for it in kept], 0)
        assert row[["statistic", "p", "df"]].tolist() == pytest.approx([*expected, expected.df])


def test_stories_that_point_the_other_way_confirm_nothing():
    assert confirms(Estimate(0.1, p=0.01), Estimate(0.2), 0.05)
    assert not confirms(Estimate(-0.1, p=0.01), Estimate(0.2), 0.05)


def test_the_sides_means_and_sds_are_over_propositions(rng):
    kept = retell(rng, effect=1)
    row, means = effect(chain_tables(story(tags(10)), codes(kept))), kept.mean(axis=(1, 2))
    assert row[["focal_mean", "reference_mean", "reference_sd"]].tolist() == pytest.approx(
        [means[:10].mean(), means[10:].mean(), means[10:].std(ddof=1)]
    )


@pytest.mark.parametrize("per_unit", [1, 2])
def test_the_regression_is_bell_and_mccaffreys_as_written_with_matrices(rng, per_unit):
    side, others, values = rng.random(36) < 0.4, rng.random((36, 2)), rng.random((36, 1))
    unit, group = np.arange(36) // per_unit, np.repeat([0, 1, 2], [8, 12, 16])
    x = np.column_stack([side, others, np.eye(3)[group]])
    weights, residual = np.linalg.pinv(x)[0], np.eye(36) - x @ np.linalg.pinv(x)
    blocks = (unit == it for it in np.unique(unit))
    g = np.array([weights[u] @ power(residual[u][:, u], -0.5) @ residual[u] for u in blocks])
    spectrum = np.linalg.eigvalsh(g @ g.T)
    regression = Regression(side * 1.0, others, unit, group)
    assert [*np.ravel(regression.fit(values)), regression.df] == pytest.approx(
        [*weights @ values, ((g @ values) ** 2).sum(), spectrum.sum() ** 2 / (spectrum**2).sum()]
    )


@pytest.mark.parametrize("bias", [0, 4])
@pytest.mark.parametrize("covariate", ["position", "length"])
def test_a_confound_is_adjusted_away_and_a_true_effect_is_not(rng, covariate, bias):
    focal = halves(4, 25)
    trait = places(focal + rng.normal(0, 0.6, focal.shape))
    position, length = places(rng.random(focal.shape)), 5 + 10 * trait
    if covariate == "position":
        # Both ends against the middle, so that the sides' mean positions are equal.
        position, length = 0.5 + trait**0.5 * rng.choice([-0.5, 0.5], focal.shape), 8
    sides = sides_of(focal, position, length)
    kept = retold(4 * (trait - 0.5) + bias * (focal - 0.5), rng)
    plain, adjusted = (
        decided(sides, rng, kept),
        decided(sides, rng, kept, primary_method="adjusted"),
    )
    assert plain["p"] < 0.05 and (adjusted["p"] < 0.05) == bool(bias)
    assert (f"also differ in {covariate}," in plain["caution"]) == (not bias)


def test_adjusting_allows_for_chains_that_differ_in_preference(rng):
    focal = halves(1, 60)
    kept = (focal.reshape(-1, 1, 1) == np.array([1, 1, 1, 0, 0])[:, None]) * 1.0
    kept *= rng.random(kept.shape) < 0.9
    sides = sides_of(focal, places(rng.random(focal.shape)))
    row = decided(sides, rng, kept, primary_method="adjusted")
    by_chain = stats.sem(kept[:60].mean(axis=(0, 2)) - kept[60:].mean(axis=(0, 2)))
    assert [row["se"], row["df"]] == pytest.approx([by_chain, 4], rel=0.02)


@pytest.mark.parametrize(("run", "cautioned"), [(1, False), (6, True)])
def test_tags_in_runs_are_cautioned(rng, run, cautioned):
    focal = (np.arange(48) // run % 2 == 0)[None]
    sides = sides_of(focal, places(np.arange(48.0)[None]))
    row = decided(sides, rng, retold(4 * (focal - 0.5), rng))
    assert ("come in runs (about 6 " in row["caution"]) == cautioned == bool(row["caution"])


@pytest.mark.parametrize(("first", "cautioned"), [([True], True), ([True, False], False)])
def test_versions_of_one_side_each_are_cautioned(rng, first, cautioned):
    first = np.resize(first, 20)
    focal = np.stack([first, ~first])
    sides = sides_of(focal, places(np.arange(20.0)[None]), versions=True)
    row = decided(sides, rng, retold(4 * (focal - 0.5), rng))
    assert ("lopsided" in row["caution"]) == cautioned


@pytest.mark.parametrize(("few", "cautioned"), [(6, True), (28, False)])
def test_a_small_side_that_was_always_lost_is_cautioned(rng, few, cautioned):
    focal = halves(1, few, 40)
    sides = sides_of(focal, places(np.concatenate([np.linspace(0, 1, n) for n in (few, 40)])[None]))
    row = decided(sides, rng, retold(np.where(focal, -9, -0.8), rng, chains=20))
    assert row["p"] < 0.05 and ("smaller side" in row["caution"]) == cautioned


@pytest.mark.parametrize(
    ("missing", "cautioned"), [((0, 3), True), ((2, 2), True), ((1, 0), False)]
)
def test_missing_codes_give_bounds_and_a_caution_if_they_could_undo_it(rng, missing, cautioned):
    kept = retell(rng, effect=3, steps=1)
    kept[1:10, : missing[0]] = kept[11:, : missing[1]] = np.nan
    row = effect(chain_tables(story(tags(10)), codes(kept)))
    low, high = (
        np.nan_to_num(kept[:10], nan=it).mean() - np.nan_to_num(kept[10:], nan=1 - it).mean()
        for it in (0, 1)
    )
    assert [row["bound_low"], row["bound_high"]] == pytest.approx([low, high], abs=1e-6)
    assert row["p"] < 0.05 and ("codes are missing" in row["caution"]) == cautioned


@pytest.mark.parametrize(("second", "cautioned"), [((-3, 2.5), True), ((0, 0), False)])
def test_a_prompt_that_keeps_less_of_everything_is_no_plain_moderator(rng, second, cautioned):
    focal = halves(4, 12)
    sides, appeal = sides_of(focal, places(rng.random(focal.shape))), rng.normal(size=focal.shape)
    levels = (
        {PERSON: retold(appeal + level + bias * (focal - 0.5), rng, 20)}
        for level, bias in ((0, 2.5), second)
    )
    row = moderated(sides, rng, *levels)
    assert row["p"] < 0.05 and ("less of everything" in row["caution"]) == cautioned


def with_smallest(size, contrast=CONTRAST):
    return replace(contrast, hypothesis=Hypothesis(smallest_effect=size))


def test_equivalence_is_the_two_one_sided_t_tests(rng):
    kept = retell(rng, chains=12, effect=0.3)
    row = effect(chain_tables(story(tags(10)), codes(kept)), "chains", with_smallest(0.2))
    differences = kept[:10].mean(axis=(0, 2)) - kept[10:].mean(axis=(0, 2))
    assert row["p_equivalence"] == pytest.approx(DescrStatsW(differences).ttost_mean(-0.2, 0.2)[0])


@pytest.mark.parametrize(
    ("each", "bias", "expected"),
    [
        (200, 0, ["not_supported", "equivalent"]),
        (8, 0, ["not_supported", "inconclusive"]),
        (50, 3, ["supported", "larger"]),
        (50, -3, ["opposite", "larger"]),
    ],
)
def test_no_effect_of_this_size_is_told_from_too_little_data(rng, each, bias, expected):
    coded = codes(retell(rng, each, effect=bias), coder="ann")
    tables = chain_tables(story(tags(each)), coded, people=["ann"])
    row = effect(tables, contrast=with_smallest(0.1))
    assert row[["conclusion", "equivalence"]].tolist() == expected


def test_an_effect_is_larger_just_when_its_interval_is(rng):
    tables = chain_tables(story(tags(10)), codes(retell(rng, chains=12, effect=3)))
    nearest = effect(tables, "chains")["ci_low"]
    sizes = (with_smallest(nearest + it) for it in (-0.001, 0.001))
    rows = (effect(tables, "chains", size, primary_method="chains") for size in sizes)
    assert [row["equivalence"] for row in rows] == ["larger", "inconclusive"]


def test_missing_codes_that_could_hide_an_effect_forbid_equivalence(rng):
    kept = retell(rng, 200)
    kept[1:200, :2] = np.nan
    row = effect(chain_tables(story(tags(200)), codes(kept)), contrast=with_smallest(0.1))
    assert row["equivalence"] == "inconclusive"


@pytest.mark.parametrize(
    ("overlap", "sides"),
    [("focal", ((0, 1), (2,))), ("reference", ((0,), (1, 2))), ("neither", ((0,), (2,)))],
)
def test_overlap_takes_a_proposition_from_one_side_or_both(rng, overlap, sides):
    kept = retell(rng, each=9)
    listed = story(np.repeat(["negative", "negative|positive", "positive"], 6))
    focal, reference = (kept.reshape(3, -1)[list(side)].mean() for side in sides)
    contrast = Contrast(("negative",), ("positive",), overlap=overlap)
    found = analyse(chain_tables(listed, codes(kept)), plan({"valence": contrast}))["effects"]
    assert found["estimate"].dropna().tolist() == pytest.approx([focal - reference] * 2)
