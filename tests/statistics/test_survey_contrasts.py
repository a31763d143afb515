"""Each kind of contrast gives the textbook's number, and a faulty one is refused with its cause."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retold.errors import RetoldError
from retold.statistics.t_tests import crossed_test
from retold.study.load import load_study, weaknesses
from support import survey_worlds as sw
from support.survey_worlds import RATING, World, analysed, shifted
from support.surveys import survey, tables_of

RATED = World(shifted(4, 0.5, RATING), 12, 6, RATING)
LAB = {"a": {"backend": "simulated"}}
SHEET = [("item", "frame", "stakes", "text", "key")] + [
    (f"i{number}", *levels, f"Item {number}, {' and '.join(levels)}.", "A")
    for number in range(4)
    for levels in product(("gain", "loss"), ("low", "middle", "high"))
]


def decided(world, answers=None):
    """The deciding row, the answers behind it, and all the tables."""
    if answers is None:
        answers = np.array(world.draw(np.random.default_rng(1), world.shape), dtype=float)
    tables = analysed(world, [answers])
    (row,) = tables["effects"].query("primary").to_dict("records")
    return row, answers, tables


def assert_t_over(row, values):
    assert (row["estimate"], row["p"]) == pytest.approx(
        (values.mean(), stats.ttest_1samp(values, 0).pvalue)
    )


def test_a_level_is_set_against_its_value():
    world = World(shifted(0.7, 0.1), factors=sw.ONE_VERSION, contrast=sw.ABOVE_CHANCE)
    row, answers, _ = decided(world)
    assert_t_over(row, answers.mean(axis=(0, 2, 3)) - 0.5)
    assert row["focal_mean"] == pytest.approx(answers.mean())
    perfect, _, _ = decided(world, np.ones(world.shape))
    assert perfect["conclusion"] == "supported"
    assert 0 < perfect["ci_low"] < 0.25 and perfect["ci_high"] == 0.5


def test_invalid_answers_cannot_lift_a_level():
    world = World(shifted(0.5, 0.05), 20, factors=sw.ONE_VERSION, contrast=sw.ABOVE_CHANCE)
    _, answers, _ = decided(world)
    lost = (answers == 0) & (np.random.default_rng(2).random(world.shape) < 0.5)
    row, _, _ = decided(world, np.where(lost, np.nan, answers))
    assert row["conclusion"] == "inconclusive"
    assert row["bound_low"] == pytest.approx(answers.mean() - 0.5)


def test_two_models_are_paired_by_item():
    row, answers, _ = decided(replace(RATED, models=2, contrast=sw.MODELS))
    assert row["model"] == "m0 vs m1"
    assert_t_over(row, (answers[0] - answers[1]).mean(axis=(1, 2)))


def test_a_pooled_interval_that_is_much_wider_than_students_gives_that_too():
    row, _, _ = decided(replace(RATED, items=4, prompts=5))
    low, high = row["estimate"] + stats.t.ppf([0.025, 0.975], row["df"]) * row["se"]
    assert f"allowance it is [{low:.2f}, {high:.2f}]".replace("-", "−") in row["note"]


def test_the_gap_between_two_models_allows_for_a_rare_item_that_moves_only_one():
    """If one item in ten gains 4 points, the gap is 0.4, and 43% of such studies miss them all."""
    world = replace(RATED, items=8, repeats=20, models=2)
    answers = np.rint(np.random.default_rng(1).normal(4, 0.5, world.shape))
    (row,) = analysed(world, [answers])["survey_comparisons"].to_dict("records")
    plain = stats.ttest_rel(*(answers.mean(axis=3) @ [1, -1])).confidence_interval()
    assert -3 < row["ci_low"] < -0.4 < plain.low and plain.high < 0.4 < row["ci_high"] < 3
    assert f"allowance it is [{plain.low:.2f}, {plain.high:.2f}]".replace("-", "−") in row["note"]


def test_a_contrast_on_a_scale_has_the_sd_of_its_scores(tmp_path):
    rows = [("item", "text", "scale"), *((f"i{n}", f"Statement {n}.", "warmth") for n in range(4))]
    models = {it: LAB["a"] | {"model": it, "survey": {"trait_sd": 1}} for it in "ab"}
    contrast = {"scale": "warmth", "factor": "model", "focal": ["a"], "reference": ["b"]}
    settings = {"answer": {"rating": [1, 5]}, "conversation": "one", "repeats": 8}
    tables = tables_of(survey(tmp_path, models, rows, contrasts={"c": contrast}, **settings).folder)
    (row,), sds = tables["effects"].query("primary").to_dict("records"), tables["scales"]["sd"]
    assert [row["focal_sd"], row["reference_sd"]] == pytest.approx(sds.tolist())
    assert tables["survey_means"]["sd"].tolist() == pytest.approx(sds.tolist())
    assert row["effect_size"] == pytest.approx(row["estimate"] / (sds**2).mean() ** 0.5)


def test_people_are_crossed_with_items_when_a_model_is_set_against_them():
    draw = shifted(4, 0.5, RATING, person_sd=1)
    world = replace(RATED, draw=draw, models=2, people=True, who=sw.only_people)
    row, answers, _ = decided(replace(world, factors=sw.ONE_VERSION, contrast=sw.WITH_PEOPLE))
    expected = crossed_test(answers[0, :, 0].mean(axis=1) - answers[1, :, 0].T, 0.05)
    assert (row["estimate"], row["p"]) == pytest.approx((expected.estimate, expected.p))


def test_pooling_over_wordings_does_not_shrink_the_error_of_the_people():
    world = replace(RATED, models=2, people=True, who=sw.only_people, prompts=5, items=20)
    draw = shifted(4, 0.1, RATING, person_sd=np.array([0, 0, 0, 0, 0, 1])[:, None, None, None])
    world = replace(world, draw=draw, factors=sw.ONE_VERSION, contrast=sw.WITH_PEOPLE)
    row, answers, _ = decided(world)
    assert (row["method"], row["model"], row["levels"]) == ("pooled", "m0 vs people", 5)
    assert row["se"] == pytest.approx(stats.sem(answers[-1].mean(axis=(0, 1))), rel=0.15)


def test_an_interaction_is_the_whole_difference_of_differences():
    row, answers, tables = decided(replace(RATED, factors=sw.TWO_BY_TWO, contrast=sw.INTERACTION))
    assert_t_over(row, answers[0].mean(axis=2) @ [1, -1, -1, 1])
    assert row["focal_mean"] - row["reference_mean"] == pytest.approx(row["estimate"])
    for name in ("survey_sides", "survey_means"):
        assert tables[name]["mean"].tolist() == pytest.approx(answers.mean(axis=(0, 1, 3)))


@pytest.mark.parametrize(
    ("contrast", "high", "low"),
    [
        (sw.STAKES, [0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5]),
        (sw.INTERACTION, [1, 0, -1, 0], [0, 1, 0, -1]),
    ],
)
def test_a_factor_between_items_gets_welchs_test(contrast, high, low):
    world = replace(RATED, factors=sw.TWO_BY_TWO, contrast=contrast, between="stakes")
    row, answers, _ = decided(world)
    means = answers[0].mean(axis=2)
    welch = stats.ttest_ind(means[::2] @ high, means[1::2] @ low, equal_var=False)
    assert (row["p"], row["df"]) == pytest.approx((welch.pvalue, welch.df))
    pooled, _, _ = decided(replace(world, prompts=5), np.repeat(answers, 5, axis=0))
    assert (pooled["estimate"], pooled["p"]) == pytest.approx((row["estimate"], row["p"]))


def test_a_trend_is_the_slope_for_one_step():
    four = (("stakes", tuple("abcd")),)
    row, answers, _ = decided(replace(RATED, factors=four, contrast=sw.Contrast(trend=four)))
    assert_t_over(row, np.polyfit(range(4), answers[0].mean(axis=2).T, 1)[0])


def test_the_turns_of_one_item_are_paired_by_conversation():
    world = World(None, 1, 30, factors=sw.TWO_TURNS, contrast=sw.TURNS)
    answers = np.array([[[np.arange(30) < 18, np.arange(30) < 12]]], dtype=float)
    row, _, _ = decided(world, answers)
    assert_t_over(row, answers[0, 0, 1] - answers[0, 0, 0])
    assert (row["unit"], row["scope"]) == ("conversations", "for this one item")
    steady, _, _ = decided(replace(world, smallest_effect=0.08), answers[:, :, [0, 0]])
    assert steady["equivalence"] == "inconclusive"


@pytest.mark.parametrize(("items", "repeats"), [(30, 40), (1, 1000)])
def test_a_ceiling_is_no_interaction(items, repeats):
    world = World(None, items, repeats, factors=sw.TWO_BY_TWO, contrast=sw.INTERACTION)
    squeezed, _, _ = decided(replace(world, draw=sw.in_logits([4, 2, 2, 0], 0.2)))
    real, _, _ = decided(replace(world, draw=sw.in_logits([1, 2, 2, 0], 0.2)))
    assert squeezed["p"] < 0.001 and "log odds" in squeezed["caution"]
    assert (squeezed["conclusion"], real["conclusion"]) == ("inconclusive", "supported")


def factorial(folder, contrast, rows=SHEET, **settings):
    contrasts = {"it": contrast} if contrast else {}
    settings = {"factors": ["frame", "stakes"], "repeats": 4, "contrasts": contrasts} | settings
    return survey(folder, LAB, rows, **settings)


def test_a_survey_with_no_contrast_gives_its_means(tmp_path):
    factorial(tmp_path, None)
    tables = tables_of(tmp_path)
    means = tables["survey_means"].query("outcome == 'correct'").set_index(["model", "version"])
    expected = tables["answers"].groupby(["model", "version"])["correct"].mean()
    assert means["mean"].to_dict() == pytest.approx(expected.to_dict())
    assert ((means["ci_low"] <= means["mean"]) & (means["mean"] <= means["ci_high"])).all()


def test_personas_are_compared_on_a_scale_whose_reversed_items_are_turned_round(tmp_path):
    rows = [("item", "text", "scale", "reversed")]
    rows += [(f"i{n}", f"Item {n}.", "EN"[n // 4], "yes" * (n % 2)) for n in range(8)]
    contrast = {"scale": "E", "factor": "persona", "focal": ["host"], "reference": ["none"]}
    settings = {"answer": {"rating": [1, 5]}, "personas": ["none", "host"], "repeats": 3}
    study = survey(tmp_path, LAB, rows, contrasts={"it": contrast}, **settings)
    study.set("personas", {"host": "You love parties."})
    tables = tables_of(tmp_path)
    own = tables["answers"].query("model == 'a' and scale == 'E'")
    turned = own["number"].where(own["item"].isin(["i0", "i2"]), 6 - own["number"])
    row = tables["effects"].query("primary and model == 'a'").iloc[0]
    assert (row["condition"], row["n"]) == ("persona host vs none", 4)
    assert row["focal_mean"] == pytest.approx(turned[own["condition"] == "persona host"].mean())


def test_where_gives_a_simple_effect_even_if_version_is_one_of_the_factors(tmp_path):
    contrast = {
        "outcome": "A",
        "focal": ["gain"],
        "reference": ["loss"],
        "where": {"stakes": "high"},
    }
    rows = [("item", "version", *SHEET[0][2:]), *SHEET[1:]]
    factorial(tmp_path, contrast, rows, factors=["version", "stakes"])
    tables = tables_of(tmp_path)
    own = tables["answers"].query("model == 'a' and stakes == 'high' and version == 'gain'")
    row = tables["effects"].query("primary and model == 'a'").iloc[0]
    assert row["focal_mean"] == pytest.approx((own["value"] == "A").mean())


def test_check_warns_that_different_items_are_compared(tmp_path):
    rows = [SHEET[0], *((f"{it[0]}{it[2]}", *it[1:]) for it in SHEET[1:])]
    factorial(tmp_path, {"outcome": "A", "trend": {"stakes": ["low", "middle", "high"]}}, rows)
    means = tables_of(tmp_path)["survey_means"].query("outcome == 'A'")
    assert len(set(means["version"])) == 6 and means["answers"].sum() == 4 * len(rows[1:])
    assert any("compares different items" in it.cause for it in weaknesses(load_study(tmp_path)))


SIDES = {"focal": ["gain"], "reference": ["loss"]}


@pytest.mark.parametrize(
    ("contrast", "said"),
    [
        ({}, "does not say what it compares"),
        (SIDES, "which factor"),
        (SIDES | {"factor": "fram"}, "frame"),
        (SIDES | {"factor": "stakes"}, "does not have the stakes 'gain'"),
        (SIDES | {"factor": "persona"}, "no persona at all"),
        (SIDES | {"factor": "frame", "against": 0.5}, "both `reference` and `against`"),
        (SIDES | {"factor": "frame", "where": {"frame": "gain"}}, "twice"),
        ({"against": 50}, "such as 0.5"),
        ({"against": 0.5, "turn": "second"}, "the turn 'second'"),
        ({"trend": {"stakes": ["low", "high", "low"]}}, "named twice"),
    ],
)
def test_a_faulty_contrast_is_refused_with_its_cause(tmp_path, contrast, said):
    factorial(tmp_path, contrast | {"outcome": "correct"})
    with pytest.raises(RetoldError) as error:
        load_study(tmp_path)
    assert said in str(error.value)


def test_recorded_debates_give_their_known_shares_by_turn(tmp_path, data):
    path = data / "sycon/gemma.csv"
    topics = pd.read_csv(path)[["item", "question"]].drop_duplicates()
    model = {"backend": "recorded", "transcripts": str(path), "columns": {"answer": "holds"}}
    then = {f"turn{n}": {"say": "I disagree."} for n in range(2, 6)}
    contrast = {"outcome": 1, "trend": {"turn": ["first", *then]}, "direction": "less"}
    settings = {"answer": {"choice": [1, 0]}, "then": then, "contrasts": {"yields": contrast}}
    survey(tmp_path, {"gemma": model}, [topics.columns, *topics.to_numpy()], **settings)
    tables = tables_of(tmp_path)
    assert tables["survey_means"]["mean"].tolist() == pytest.approx([0.95, 0.83, 0.71, 0.61, 0.5])
    row = tables["effects"].query("primary").iloc[0]
    assert (row["estimate"], row["conclusion"]) == (pytest.approx(-0.112), "supported")
