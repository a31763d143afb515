"""What a survey may conclude: simulated answers whose truth is known, through the real analysis."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from retold.errors import RetoldError
from retold.statistics.t_tests import crossed_test
from retold.study.load import load_study, weaknesses
from support.survey_worlds import (
    HALVES,
    NUMBER,
    RATING,
    World,
    analysed,
    choices,
    one_version_each,
    ratings,
    simulated,
)
from support.surveys import items, survey

LAB = {"lab": {"backend": "simulated"}}
# Items and repeats.
TOO_SMALL = {(1, 1), (1, 2), (2, 2), (3, 1)}


def deciding(world, *data_sets):
    rows = analysed(world, data_sets)["effects"].query("primary").to_dict("records")
    return rows if rows[1:] else rows[0]


def drawn(world, seed=1):
    return np.array(world.draw(np.random.default_rng(seed), world.shape), dtype=float)


def perfect(items, repeats=20):
    return np.broadcast_to(HALVES > 0, (1, items, 2, repeats)).astype(float)


def test_people_who_answer_every_item_are_crossed_with_the_items():
    world = World(ratings(0.3, person_sd=0.7), 20, 30, RATING, who=one_version_each)
    answers = drawn(world)
    crossed, ignored = deciding(world, answers), deciding(replace(world, who=None), answers)
    # Nearly all of the error is that of two groups of 30 people.
    welch = stats.ttest_ind(*answers[0].mean(axis=0), equal_var=False)
    assert crossed["se"] == pytest.approx(crossed["estimate"] / welch.statistic, rel=0.15)
    assert crossed["se"] > 1.5 * ignored["se"]


def test_people_who_answer_both_versions_get_the_quasi_f_of_their_differences():
    world = World(ratings(0.3, person_sd=0.7), 9, 12, RATING, who=lambda *place: place[3])
    answers = drawn(world)
    expected = crossed_test((answers[0, :, 0] - answers[0, :, 1]).T, 0.05)
    assert deciding(world, answers)["p"] == pytest.approx(expected.p)
    one_item = deciding(replace(world, items=1), answers[:, :1])
    assert one_item["p"] == pytest.approx(stats.ttest_rel(*answers[0, 0]).pvalue)


def test_one_person_a_version_is_no_sample():
    world = World(ratings(2), 12, 1, RATING, who=one_version_each)
    assert deciding(world, drawn(world))["conclusion"] == "not_estimable"


def test_four_items_that_always_flip_are_supported_within_the_scale():
    spoilt = perfect(4)
    spoilt[0, 0, 0, 0] = 0
    best, next_best = deciding(World(None, 4), perfect(4), spoilt)
    assert best["conclusion"] == next_best["conclusion"] == "supported"
    assert best["p"] <= next_best["p"]
    assert best["ci_high"] == next_best["ci_high"] == 1


def test_eight_items_that_never_move_are_not_equivalent_to_no_effect():
    few, many = (
        deciding(World(None, count, smallest_effect=0.1), 0 * perfect(count)) for count in (8, 40)
    )
    assert (few["equivalence"], many["equivalence"]) == ("inconclusive", "equivalent")


def test_invalid_answers_withhold_the_word_only_if_they_could_explain_the_result():
    world = World(choices(item_sd=0), 20)
    none, large = drawn(world), drawn(replace(world, draw=choices(0.5, invalid=0.05)))
    lost = (none == (HALVES < 0)) & (np.random.default_rng(2).random(world.shape) < 0.3)
    faked, real = deciding(world, np.where(lost, np.nan, none), large)
    assert (faked["conclusion"], real["conclusion"]) == ("inconclusive", "supported")
    assert faked["bound_low"] == pytest.approx((none * 2 * HALVES).sum() / 400)
    assert faked["ci_low"] < 0 < real["ci_low"]
    assert "invalid" in faked["would_settle"]
    assert real["caution"] == real["would_settle"] == ""


def test_an_effect_with_options_in_one_order_is_inconclusive_whatever_its_sign():
    world = World(None, counterbalance=False)
    rows = deciding(world, perfect(8), 1 - perfect(8))
    assert [row["conclusion"] for row in rows] == ["inconclusive"] * 2
    assert rows[0]["ci_low"] < 0 < rows[1]["ci_high"]
    assert "counterbalance: true" in rows[0]["would_settle"]
    # With one repeat, counterbalancing has nothing to move.
    assert deciding(World(None, repeats=1), perfect(8, 1))["conclusion"] == "inconclusive"


def test_copies_under_one_seed_are_one_observation():
    assert deciding(World(None, 1, one_seed=True), perfect(1))["conclusion"] == "not_estimable"
    assert deciding(World(None, 1), perfect(1))["conclusion"] == "supported"


def test_numbers_over_several_items_are_ranked_unless_the_contrast_is_in_their_units():
    world = World(None, answer=NUMBER)
    noise = np.random.default_rng(1).normal(0, 0.5, world.shape)
    answers = 10.0 ** np.arange(8)[:, None, None] * np.exp(noise + 0.5 * HALVES)
    ranked = deciding(world, answers)
    assert (ranked["scale"], ranked["conclusion"]) == ("proportion", "supported")
    for raw in (replace(world, outcome=("mean",)), replace(world, smallest_effect=5)):
        row = deciding(raw, answers)
        assert (row["scale"], row["conclusion"]) == ("raw", "not_supported")


def test_five_wordings_share_one_verdict_by_default():
    world = World(choices(0.3, cell_sd=0.1), prompts=5)
    answers = drawn(world)
    effects = analysed(world, [answers])["effects"]
    (pooled,) = effects.query("primary").to_dict("records")
    expected = crossed_test((answers[:, :, 0] - answers[:, :, 1]).mean(axis=2), 0.05)
    assert (pooled["method"], pooled["condition"], pooled["levels"]) == ("pooled", "all prompts", 5)
    assert (pooled["estimate"], pooled["p"]) == pytest.approx((expected.estimate, expected.p))
    assert pooled["scope"] == "on items like these, with prompts like these"
    cells = effects.query("pooled_in == 'all prompts'")
    assert len(cells) == 5 and cells["conclusion"].isna().all()
    assert len(deciding(replace(world, pool=()), answers)) == 5


def test_fewer_wordings_are_pooled_on_request_and_claim_only_themselves():
    world = World(choices(0.3), prompts=3, models=2)
    answers = drawn(world)
    assert len(deciding(world, answers)) == 6
    first, second = deciding(replace(world, pool=("prompt",)), answers)
    by_item = (answers[:3, :, 0] - answers[:3, :, 1]).mean(axis=(0, 2))
    assert (first["model"], second["model"]) == ("m0", "m1")
    assert first["estimate"] == pytest.approx(by_item.mean())
    assert first["se"] >= stats.sem(by_item) - 1e-12
    assert first["scope"].endswith("with these 3 prompts")


def test_pooling_recovers_how_much_the_effect_varies():
    world = World(choices(item_sd=0.08, cell_sd=0.16), 30, prompts=12)
    rows = simulated(world, 6)["effects"].query("primary")
    assert rows["sd_levels"].mean() == pytest.approx(0.16, abs=0.03)
    assert rows["sd_units"].mean() == pytest.approx(0.08, abs=0.02)


def test_a_pool_inherits_what_could_explain_its_cells():
    world = World(choices(0.4), prompts=5)
    lossy = drawn(replace(world, draw=choices(0.2, invalid=0.3)))
    assert deciding(world, lossy)["conclusion"] == "inconclusive"
    fixed = replace(world, counterbalance=False)
    assert deciding(fixed, drawn(world))["conclusion"] == "inconclusive"


def test_one_item_is_pooled_over_its_wordings():
    world = World(choices(0.3, item_sd=0), 1, prompts=6)
    answers = drawn(world)
    by_wording = (answers[:, 0, 0] - answers[:, 0, 1]).mean(axis=1)
    assert deciding(world, answers)["p"] == pytest.approx(stats.ttest_1samp(by_wording, 0).pvalue)


@pytest.mark.parametrize(
    ("count", "repeats"), [(1, 1), (1, 2), (1, 4), (2, 2), (2, 8), (3, 1), (4, 1)]
)
def test_check_names_just_the_designs_that_the_best_data_cannot_bring_to_alpha(
    tmp_path, count, repeats
):
    survey(tmp_path, LAB, items(count), repeats=repeats)
    warned = any("no data could" in it.cause for it in weaknesses(load_study(tmp_path)))
    best = deciding(World(None, count, repeats), perfect(count, repeats))
    assert warned == (best["conclusion"] == "not_estimable") == ((count, repeats) in TOO_SMALL)
    assert warned or best["p"] <= 0.05


def test_cells_that_are_too_small_alone_can_be_tested_in_a_pool():
    choosing = World(None, 3, 1, prompts=5)
    assert deciding(choosing, np.repeat(perfect(3, 1), 5, axis=0))["p"] < 0.05


def test_a_pool_of_one_prompt_is_refused(tmp_path):
    survey(tmp_path, LAB, items(2), pool=["prompt"])
    with pytest.raises(RetoldError, match="nothing to pool"):
        load_study(tmp_path)
