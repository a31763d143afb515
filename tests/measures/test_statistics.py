"""Attractors, and the tests of a change and of a difference."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retold.kinds.chain.analysis.measures.attractors import attractor, published_attractor
from retold.kinds.chain.analysis.measures.comparing import change, difference
from retold.kinds.chain.analysis.measures.courses import Course
from retold.study.load import load_study
from support import deciding
from support.study import Study, chain


def course(*steps, families=None):
    """Each step has a row for each story, and a column for each chain."""
    grid = np.array(np.broadcast_arrays(*steps), dtype=float)
    step, story, chain = np.indices(grid.shape).reshape(3, -1)
    rows = pd.DataFrame({"story": story, "chain": chain, "step": step, "value": grid.ravel()})
    return Course.of(rows, "value", families or {})


def test_the_telephone_lengths_give_the_published_attractors(data):
    lengths = Course.of(pd.read_csv(data / "telephone/lengths.csv"), "characters", {})
    for from_step, position, strength in ((1, 366.22, 0.5613), (0, 513.42, 0.9635)):
        row = published_attractor(lengths, from_step)
        assert (round(row["position"], 2), round(row["strength"], 4)) == (position, strength)
        assert (row["n"], row["unit"], row["chains"], row["to_step"]) == (20, "stories", 100, 50)
        assert row["method"] == "published" and "strength_low" not in row
    row = attractor(lengths, 0.05)
    assert row["position_low"] < 366.22 < row["position_high"]
    assert 0 < row["strength_low"] < row["strength"] < 0.5613


@pytest.mark.parametrize("seed", range(5))
def test_an_attractor_agrees_with_two_stage_least_squares_without_each_story(seed):
    rng = np.random.default_rng(seed)
    start = 1e6 + 5 * rng.normal(size=(8, 1))
    one, two = start + rng.normal(size=(2, 8, 3))
    last = 7e5 + 0.3 * start + rng.normal(size=(8, 1)) + rng.normal(size=(8, 3))
    row = attractor(course(start, one, two, last), 0.05)

    def fit(kept):
        first = stats.linregress(one[kept].ravel(), two[kept].ravel())
        return stats.linregress(
            first.intercept + first.slope * one[kept].ravel(), last[kept].ravel()
        )

    def reaches(statistic):
        values = np.array([statistic(fit(np.arange(8) != story)) for story in range(8)])
        return stats.t.isf(0.025, 7) * (7 * values.var()) ** 0.5

    whole = fit(slice(None))
    assert (row["method"], row["from_step"], row["to_step"]) == ("instrument", 2, 3)
    assert row["position"] == pytest.approx(whole.intercept / (1 - whole.slope), abs=1e-4)
    assert row["strength"] - row["strength_low"] == pytest.approx(reaches(lambda it: it.slope))
    for end in (row["position_low"], row["position_high"]):

        def moved(line, start=end):
            return line.intercept + line.slope * start - start

        assert abs(moved(whole)) == pytest.approx(reaches(moved), rel=1e-3)


def test_copies_of_a_chain_do_not_narrow_the_interval():
    first, last = np.random.default_rng(1).normal(size=(2, 8, 1)) * [[[4]], [[1]]]
    one, many = (attractor(course(first, first, last + np.zeros(n)), 0.05) for n in (1, 20))
    assert many["position_high"] == pytest.approx(one["position_high"])


def test_noise_in_each_text_is_no_pull():
    rng = np.random.default_rng(1)
    noisy = course(*rng.normal(size=(20, 1)) + rng.normal(size=(5, 20, 5)))
    row = attractor(noisy, 0.05)
    assert published_attractor(noisy, 1)["strength"] > 0.3
    assert (row["strength_low"], row.get("position")) == (0, None)


def test_a_position_that_the_measure_cannot_take_is_not_given():
    start = np.linspace(100, 300, 6)[:, None] + np.random.default_rng(1).normal(size=(6, 3))
    steps = [-14 + 0.7**step * (start + 14) for step in range(4)]
    assert attractor(deciding.course(*steps), 0.05)["position"] == pytest.approx(-14)
    words = deciding.course(*steps, limits=(0, np.inf))
    for row in (attractor(words, 0.05), published_attractor(words, 1)):
        assert "position" not in row and "cannot take" in row["note"] and row["strength"] > 0


def test_a_length_cap_is_neither_shrinking_nor_a_pull():
    walks = 100 + 15 * np.random.default_rng(1).normal(size=(3, 20, 10)).cumsum(axis=0)
    lengths = deciding.capped(deciding.course(100, *walks), 124)
    assert change(Course(lengths.values.dropna()), 0, 3, 0.05).p < 0.001
    result = change(lengths, 0, 3, 0.05)
    at_the_cap = np.where((walks > 124).any(axis=0), 124, walks[-1])
    assert result.estimate == pytest.approx(at_the_cap.mean() - 100)
    assert deciding.word(result.row()) != "supported" and result.ci_low < 0 < result.ci_high
    assert "max_tokens" in attractor(lengths, 0.05)["note"]


@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        ([[1], [2], [3]], [[2], [4], [6]], "not between -1 and 1"),
        ([[1], [2], [3]], [[1], [2], [3]], "not between -1 and 1"),
        ([[1], [2], [3]], [[3], [2], [1]], "not between -1 and 1"),
        ([[5, 5, 5]], [[1, 2, 3]], "same value at the first step"),
        ([[np.nan, np.nan]], [[1, 2]], "No chain has a value"),
    ],
)
def test_where_there_is_no_attractor_it_says_why(first, last, said):
    row = published_attractor(course(first, last), 0)
    assert (row["status"], row.get("position")) == ("not_estimable", None)
    assert said in row["note"]


def test_two_stories_give_only_the_published_estimate():
    two = course([[0], [8]], [[1, 3], [5, 7]], [[2, 4], [4, 6]])
    assert published_attractor(two, 0)["position"] == 4
    assert "three stories" in attractor(two, 0.05)["note"]


def test_one_long_chain_does_not_set_the_last_step():
    assert course([[1, 1, 1]], [[2, 2, 2]], [[3, np.nan, np.nan]]).last_step == 1


def test_a_change_is_a_t_test_over_stories_whose_versions_count_once():
    last = np.array([[1, 3], [3, 5], [5, 7], [0, 2], [4, 6]])
    result = change(course([[0]] * 5, last, families={"0": "a", "1": "a"}), 0, 1, 0.05)
    expected = stats.ttest_1samp([3, 6, 1, 5], 0)
    assert (result.n, result.unit, result.estimate) == (4, "stories", 3.75)
    assert result.p == pytest.approx(expected.pvalue)


def test_one_story_compares_chains_by_welchs_test():
    one, other = [1, 4, 2, 8], [0, 1, 0.5]
    result = difference(course([one]), course([other]), None, 0, 0.05)
    assert result.p == pytest.approx(stats.ttest_ind(one, other, equal_var=False).pvalue)
    assert (result.n, result.unit) == (7, "chains")


def test_a_difference_uses_only_the_stories_of_both_sides():
    one, other = course([[1], [3], [4], [900]]), course([[0], [1], [1]])
    assert difference(one, other, None, 0, 0.05).estimate == 2


@pytest.mark.parametrize(("shift", "expected"), [(0, "inconclusive"), (9, "supported")])
def test_a_change_has_to_hold_whatever_the_lost_chains_did(shift, expected):
    last = shift + np.array([[-1, 0, 1, 2, 2, 3, 4, 5, *[np.nan] * 8]])
    result = change(course(0, last), 0, 1, 0.05)
    assert "8 of 16 chains" in result.note and deciding.word(result.row()) == expected
    assert result.bound_low == pytest.approx(np.nan_to_num(last, nan=shift - 1).mean())


def test_tied_chains_are_not_tested():
    assert change(deciding.course(0, [[1, 2, 3]], tied=True), 0, 1, 0.05).status == "not_estimable"


def test_one_odd_story_among_six_does_not_hide_a_clear_change():
    values = -np.array([2.0, 4.6, 5, 5.2, 5.5, 6]) + 0.5
    assert change(course(0, values[:, None]), 0, 1, 0.05).p < 0.05


def test_allowing_for_skew_is_never_bolder_and_its_interval_agrees_with_its_p():
    rng, widened = np.random.default_rng(2), 0
    for _ in range(60):
        values = rng.choice([-1, 1]) * (rng.lognormal(size=8) - rng.uniform(0, 3))
        result, plain = change(course(0, values[:, None]), 0, 1, 0.05), stats.ttest_1samp(values, 0)
        assert result.p >= plain.pvalue - 1e-12
        assert (result.p <= 0.05) == (result.ci_low > 0 or result.ci_high < 0)
        widened += plain.pvalue <= 0.05 < result.p
    assert widened


def test_the_telephone_transcripts_give_their_attractors(data, tmp_path):
    path = data / "telephone/transcripts.csv"
    sources = dict(pd.read_csv(path).query("step == 0")[["story", "text"]].to_numpy())
    models = {"gpt": {"backend": "recorded", "transcripts": str(path)}}
    stories = [f"stories/{name}" for name in sources]
    Study(tmp_path, models, {"e": chain(stories=stories, measures=["characters"], contrasts={})})
    for name, text in sources.items():
        (tmp_path / "stories" / name).mkdir()
        (tmp_path / "stories" / name / "story.txt").write_text(text)
    study = load_study(tmp_path).study
    told = study.models["gpt"].transcripts
    rows = [(it["story"], it["chain"], it["step"], len(it["text"])) for it in told]
    rows += [(s, c, 0, len(study.stories[s].text)) for s, c, step, _ in rows if step == 1]
    lengths = Course.of(pd.DataFrame(rows, columns=["story", "chain", "step", "n"]), "n", {})
    found = [published_attractor(lengths, step) for step in (1, 0)]
    # Five sources end in a space. Counted, as Perez et al. do, it would give 525.50.
    assert [round(it["position"], 2) for it in found] == [343.53, 525.53]
    assert [round(it["strength"], 4) for it in found] == [0.5625, 0.9737]
