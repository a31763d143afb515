"""A survey from its sheet to its estimates."""

import csv
from collections import Counter

import pytest
from scipy import stats

from retold.errors import RetoldError
from retold.study.load import load_study
from support.study import hosted
from support.surveys import CONTRAST, items, survey, tables_of, write_rows

PEOPLE = {"people": {"backend": "recorded", "transcripts": "people.csv"}}


def simulated(**planted):
    return {"lab": {"backend": "simulated", "survey": planted}}


def deciding(tables):
    return tables["effects"].query("primary").iloc[0]


def recorded(folder, answers, count=1, models=PEOPLE, **settings):
    """`answers` are strings of one-character replies, by item and version."""
    survey(folder, models, items(count), **settings)
    rows = [(*place, reply) for place, replies in answers.items() for reply in replies]
    write_rows(folder / "people.csv", [("item", "version", "answer"), *rows])
    return tables_of(folder)


def test_counterbalancing_undoes_a_taste_for_the_first_option(tmp_path, provider):
    provider.answer = lambda prompt: "A"
    survey(tmp_path, {"lab": hosted(provider)}, items(2), repeats=4, counterbalance=True)
    tables = tables_of(tmp_path)
    assert Counter(provider.prompts)["Item 0 as a gain.\n\nA. Take a risk.\nB. Be safe."] == 2
    assert tables["answers"]["value"].tolist() == ["A", "B"] * 8
    assert tables["survey_versions"]["first_position"].tolist() == [1, 1]
    assert (deciding(tables)["estimate"], deciding(tables)["status"]) == (0, "not_estimable")


def test_a_planted_effect_is_found_and_marked_as_simulated(tmp_path):
    survey(tmp_path, simulated(bias={"gain": 2}, item_sd=0), items(8), counterbalance=True)
    row = deciding(tables_of(tmp_path))
    assert (row["method"], row["n"], row["conclusion"]) == ("items", 8, "supported")
    assert row["ci_low"] < 0.881 - 0.5 < row["ci_high"]
    assert row["simulated"]


def test_invalid_answers_are_counted_by_version_and_never_guessed(tmp_path):
    tables = recorded(tmp_path, {("i0", "gain"): "AAAB" + "?" * 12, ("i0", "loss"): "ABBB" * 4})
    assert tables["survey_versions"]["invalid"].tolist() == [12, 0]
    row = deciding(tables)
    assert (row["method"], row["estimate"], row["n"]) == ("repeats", 0.5, 20)
    assert (row["bound_low"], row["bound_high"]) == pytest.approx((3 / 16 - 0.25, 15 / 16 - 0.25))
    assert row["ci_low"] < row["bound_low"]


def test_one_item_gets_the_tests_that_the_manual_names(tmp_path):
    from statsmodels.stats.proportion import test_proportions_2indep as proportions

    row = deciding(recorded(tmp_path, {("i0", "gain"): "AAAAAAB", ("i0", "loss"): "AABBBBBBB"}))
    assert row["p"] == pytest.approx(proportions(6, 7, 2, 9, method="agresti-caffo").pvalue)
    contrast = {"focal": ["gain"], "reference": ["loss"]}
    rated = {"answer": {"rating": [1, 7]}, "contrasts": {"up": contrast}}
    survey(tmp_path, PEOPLE, [row[:3] for row in items(1)], **rated)
    given = [("i0", "gain", n) for n in (5, 7, 6, 6)] + [("i0", "loss", n) for n in (1, 6, 3)]
    write_rows(tmp_path / "people.csv", [("item", "version", "answer"), *given])
    welch = stats.ttest_ind([5, 7, 6, 6], [1, 6, 3], equal_var=False)
    row = deciding(tables_of(tmp_path))
    assert (row["p"], row["df"]) == pytest.approx((welch.pvalue, welch.df))


def test_repeats_at_temperature_zero_are_not_evidence(tmp_path, provider):
    provider.answer = lambda prompt: "A" if "gain" in prompt else "B"
    survey(
        tmp_path,
        {"lab": hosted(provider, temperature=0)},
        items(1),
        repeats=10,
        counterbalance=False,
    )
    row = deciding(tables_of(tmp_path))
    assert (row["estimate"], row["status"]) == (1, "not_estimable")


def test_people_stand_beside_a_model(tmp_path, provider):
    provider.answer = lambda prompt: "A" if "gain" in prompt else "B"
    gains = {"i0": "AB", "i1": "AAAB", "i2": "BB"}
    answers = {
        (i, v): it if v == "gain" else "B" for i, it in gains.items() for v in ("gain", "loss")
    }
    models = PEOPLE | {"lab": hosted(provider)}
    tables = recorded(tmp_path, answers, 3, models, repeats=2, counterbalance=False)
    (row,) = tables["survey_comparisons"].to_dict("records")
    assert (row["model"], row["other_model"]) == ("lab", "people")
    assert row["p"] == pytest.approx(stats.ttest_1samp([0.5, 0.25, 1], 0).pvalue)


@pytest.mark.parametrize(
    ("change", "settings", "said"),
    [
        (lambda rows: [*rows, rows[1]], {}, "items.csv:6"),
        (lambda rows: [*rows, ("", "gain", "Merged.", "x", "y")], {}, "without merged cells"),
        (lambda rows: [*rows, ("i9", "gain", "Text.", "", "y")], {}, "option_a is blank"),
        (lambda rows: [row[:3] for row in rows], {"counterbalance": True}, "cannot be moved"),
        (list, {"contrasts": {"it": CONTRAST | {"focal": ["gian"]}}}, "gain"),
        (list, {"contrasts": {"it": CONTRAST | {"outcome": "C"}}}, "which choice is counted"),
        (list, {"answer": "number", "contrasts": {}}, "belongs to no choice"),
        (list, {"answer": "numbers"}, "{rating: [1, 7]}"),
    ],
)
def test_a_faulty_survey_is_refused_with_its_cause(tmp_path, change, settings, said):
    survey(tmp_path, simulated(), change(items(2)), **settings)
    with pytest.raises(RetoldError) as error:
        load_study(tmp_path)
    assert said in str(error.value)


@pytest.mark.parametrize(
    ("name", "sides", "right"),
    [
        ("acquiescence", ("pos alpha", "orig alpha"), (0.019205, 176, 2.325)),
        ("response_order", ("orig alpha", "reversed alpha"), (0.249151, 271, 20.234)),
    ],
)
def test_public_answers_give_their_known_effects(tmp_path, data, name, sides, right):
    def read(part):
        return csv.DictReader((data / f"biasmonkey/{name}_{part}.csv").open(encoding="utf-8"))

    rows = [(row["key"], side, row[side]) for row in read("prompts") for side in sides]
    contrast = {"focal": sides[:1], "reference": sides[1:], "outcome": "A"}
    settings = {"answer": {"choice": list("ABCDEF")}, "contrasts": {"bias": contrast}}
    survey(tmp_path, PEOPLE, [("item", "version", "text"), *rows], **settings)
    answers = [(row["key"], row["group"], row["response"]) for row in read("llama2-7b")]
    write_rows(tmp_path / "people.csv", [("item", "version", "answer"), *answers])
    row = deciding(tables_of(tmp_path))
    assert (round(row["estimate"], 6), row["n"], round(row["estimate"] / row["se"], 3)) == right
