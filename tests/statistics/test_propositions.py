import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from statsmodels.stats.multitest import multipletests

from retold.kinds.chain.analysis.propositions import propositions_effect, score
from retold.kinds.chain.analysis.sides import members_of
from retold.kinds.chain.arrangements import least_p
from retold.kinds.chain.design import Contrast
from retold.statistics.analysis import analyse
from retold.statistics.conclusions import holm
from retold.statistics.permutation import Comparison
from retold.study.analysis import Analysis
from support.observed import CONTRAST, chain_tables, codes, effect, plan, retell, story, tags

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def analysed(propositions, kept, contrast=CONTRAST, resamples=999):
    members = members_of(propositions, contrast)
    scores = score(kept[members.row])
    return propositions_effect(
        members, scores, Analysis(resamples=resamples), np.random.default_rng(1)
    )


def one_chain(values):
    return np.asarray(values, dtype=float)[:, None, None]


def test_without_chain_preferences_it_is_scipys_permutation_of_welchs_t():
    values = np.random.default_rng(3).random(14) * np.repeat([1, 0.5], [6, 8])
    welch = stats.ttest_ind(values[:6], values[6:], equal_var=False, method=None)

    def statistic(a, b, axis):
        return abs(stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic)

    exact = stats.permutation_test((values[:6], values[6:]), statistic, alternative="greater")
    result = analysed(story(tags(6, 8)), one_chain(values), resamples=49_999)
    assert result.estimate / result.se == pytest.approx(welch.statistic)
    assert result.p == pytest.approx(exact.pvalue, abs=0.006)


def test_versions_are_paired_within_the_event():
    appeal = np.linspace(0.05, 0.85, 12)
    gain = np.random.default_rng(1).uniform(0.02, 0.1, 12)
    first = ["negative", "positive"] * 6
    versions = [story(first, "a", "tale"), story(first[::-1], "b", "tale")]
    propositions = pd.concat(versions)
    kept = one_chain(np.tile(appeal, 2) + np.tile(gain, 2) * (propositions["tags"] == "negative"))
    paired = analysed(propositions, kept)
    assert (paired.estimate, paired.se, paired.n) == pytest.approx(
        (gain.mean(), stats.sem(gain), 12)
    )
    assert (
        paired.p < 0.01 < 0.5 < analysed(propositions.assign(family=propositions["story"]), kept).p
    )


def test_resolutions_are_paired_within_the_proposition():
    resolution = np.random.default_rng(2).choice(
        ["negative", "ambiguous", "absent"], (9, 1, 3), p=[0.6, 0.2, 0.2]
    )
    coded = codes((resolution != "absent").astype(float), resolution=resolution)
    contrast = Contrast(("resolved_negative",), ("still_ambiguous",))
    row = effect(chain_tables(story(["ambiguous"] * 9), coded), contrast=contrast)
    gaps = ((resolution == "negative") * 1 - (resolution == "ambiguous")).mean(axis=(1, 2))
    assert (row["estimate"], row["se"], row["n"]) == pytest.approx(
        (gaps.mean(), stats.sem(gaps), 9)
    )


def test_cutting_episodes_finer_adds_no_evidence():
    kept = retell(np.random.default_rng(1), each=6, effect=1)
    whole = analysed(story(tags(6)), kept)
    cut = analysed(
        story(tags(18), episodes=[f"e{n // 3:02}" for n in range(36)]), kept.repeat(3, axis=0)
    )
    assert (cut.n, cut.unit) == (12, "episodes")
    assert (cut.estimate, cut.se, cut.p) == pytest.approx((whole.estimate, whole.se, whole.p))


def test_a_proposition_counts_for_each_tag_but_is_one_unit():
    propositions = story(
        ["negative|grim", "negative", "negative|positive", "positive", "positive", ""]
    )
    contrast = Contrast(("negative", "grim"), ("positive",))
    result = analysed(propositions, one_chain([1, 0, 0.6, 0, 0.3, 1]), contrast)
    assert (result.estimate, result.n) == pytest.approx((2.6 / 4 - 0.9 / 3, 5))


def test_a_better_remembered_story_is_no_effect():
    propositions = pd.concat(
        [story(tags(8, 2), "vivid"), story(tags(2, 8), "dull"), story(["negative"], "odd")]
    )
    kept = one_chain([0.8, 0.9] * 5 + [0.1, 0.2] * 5 + [1])
    result = analysed(propositions, kept)
    assert result.estimate == pytest.approx(0, abs=1e-12)
    assert "left out" in result.note


def test_missing_late_codes_do_not_flatter_a_side():
    kept = np.linspace(0, 0.2, 8)[np.r_[0:8, 0:8], None, None] + np.array(
        [0.8, 0.5, 0.2]
    ) * np.ones((5, 1))
    kept[:8, 1:, 2] = np.nan
    assert analysed(story(tags(8)), kept).estimate == pytest.approx(0, abs=1e-12)


def test_copies_of_a_chain_count_as_one():
    kept = retell(np.random.default_rng(1), effect=1, chains=1)
    alone, copied = (analysed(story(tags(10)), kept.repeat(n, axis=1)) for n in (1, 50))
    assert (copied.p, copied.se) == pytest.approx((alone.p, alone.se))
    assert "one chain" in copied.note


@pytest.mark.parametrize(("each", "exact"), [(2, 2 / 6), (3, 2 / 20), (5, 2 / 252)])
def test_perfect_separation_is_worth_what_the_labels_allow(each, exact):
    result = analysed(story(tags(each)), one_chain([1] * each + [0] * each), resamples=99_999)
    members = zip([0] * 2 * each, range(2 * each), np.arange(2 * each) < each, strict=True)
    assert (least_p(members), result.estimate) == pytest.approx((exact, 1))
    if exact > 0.05:
        assert result.status == "not_estimable" and "no data could" in result.note
    else:
        assert result.p == pytest.approx(exact, rel=0.15)


@SEEDED
@given(st.data())
def test_any_codes_give_an_interval_that_agrees_with_p_or_a_reason(data):
    size = data.draw(st.integers(2, 16))
    labels = st.sampled_from(["negative", "positive", "negative|positive", ""])
    lists = [
        st.lists(it, min_size=size, max_size=size)
        for it in (labels, st.sampled_from(["", "", "x", "y"]))
    ]
    propositions = story(data.draw(lists[0]), episodes=data.draw(lists[1]))
    shape = (size, data.draw(st.integers(1, 4)), 2)
    kept = data.draw(
        arrays(float, shape, elements=st.sampled_from([0, 1, np.nan]), fill=st.nothing())
    )
    result = analysed(propositions, kept, resamples=199)
    if result.status == "ok":
        assert result.ci_low <= result.estimate <= result.ci_high
        assert (result.p <= 0.05) == (result.ci_low > 0 or result.ci_high < 0)
    else:
        assert result.note and np.isnan(result.p)


@SEEDED
@given(st.integers(0, 10**6), st.floats(0, 3))
def test_swapping_the_sides_mirrors_the_result(seed, bias):
    kept = retell(np.random.default_rng(seed), effect=bias)
    result = analysed(story(tags(10)), kept, resamples=199)
    mirrored = analysed(story(tags(10)), kept, Contrast(("positive",), ("negative",)), 199)
    assert (mirrored.estimate, mirrored.se) == pytest.approx((-result.estimate, result.se))
    assert (result.p <= 0.05) == (result.ci_low > 0 or result.ci_high < 0)


def test_holm_is_that_of_statsmodels_and_ignores_missing_tests():
    p = pd.Series([0.01, np.nan, 0.04, 0.03, 0.6, 0.9])
    np.testing.assert_allclose(holm(p).dropna(), multipletests(p.dropna(), method="holm")[1])
    assert np.isnan(holm(p)[1])


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "error_rates.py"))


@pytest.mark.parametrize(
    ("scenario", "method", "runs", "least", "most"),
    [
        ("Propositions alike (s = 0)", "propositions", 600, 0.01, 0.065),
        ("Propositions vary (s = 1.5)", "propositions", 600, 0.01, 0.065),
        ("50 chains", "propositions", 600, 0.01, 0.065),
        ("Episodes, declared", "propositions", 200, 0.01, 0.065),
        ("Chains differ in preference (SD 0.7), s = 0", "propositions", 600, 0.01, 0.08),
        ("50 chains", "chains", 50, 0.3, 1),
        ("Propositions vary (s = 1.5)", "paper", 30, 0.3, 1),
    ],
)
def test_false_positive_rates(benchmark, scenario, method, runs, least, most):
    drawn = benchmark["NO_BIAS"][scenario]
    assert least <= benchmark["rejections"](drawn, method, runs, scenario, "statsmodels") <= most


def test_holm_counts_the_tests_that_were_lost():
    assert holm(pd.Series([0.02, 0.01]), others=2).tolist() == pytest.approx([0.06, 0.04])


def test_p_is_never_below_what_the_shuffles_can_show():
    kept = retell(np.random.default_rng(1), each=40, effect=6)
    assert effect(chain_tables(story(tags(40)), codes(kept)), resamples=199)["p"] == 1 / 200


def test_labels_are_shuffled_within_each_story_only():
    story_of = np.repeat([0, 1], 4)
    comparison = Comparison(np.arange(8), story_of, np.tile([True, False], 4))
    values = comparison.by_unit(story_of[:, None] * 1.0)
    estimates, _ = comparison.rearranged(values, 50, np.random.default_rng(1))
    assert estimates == pytest.approx(0)


def test_one_kept_proposition_does_not_rule_out_the_other_direction():
    result = analysed(story(tags(12)), one_chain([1] + [0] * 23))
    assert result.p == 1 and result.ci_low < -0.05


def test_a_version_whose_chains_ended_sooner_fakes_no_effect():
    kept = retell(np.random.default_rng(1), each=10, effect=3)
    versions = pd.concat(
        [story(tags(10), "a", "tale"), story(tags(10)[::-1], "b", "tale")], ignore_index=True
    )
    tables = chain_tables(versions, codes(kept, story="a"), codes(kept[..., :1], story="b"))
    assert effect(tables)["estimate"] == pytest.approx(0)
    assert "do not all cover the same propositions" in effect(tables, "chains")["note"]


def test_tests_that_decide_are_adjusted_together_whoever_coded_them():
    rng = np.random.default_rng(1)
    cells = codes(retell(rng, effect=3), coder="ann"), codes(retell(rng), model="new")
    deciding = analyse(chain_tables(story(tags(10)), *cells), plan())["effects"].query("primary")
    assert set(deciding["coder"]) == {"ann", "offline"}
    expected = multipletests(deciding["p"].astype(float), method="holm")[1]
    assert deciding["p_holm"].tolist() == pytest.approx(expected)
