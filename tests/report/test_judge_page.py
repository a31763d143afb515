"""What the report says of judges, and the reader of their verdicts."""

import pandas as pd
import pytest

from retold.kinds.judge.report.reader import differences
from retold.report.reader import both_ends

JUDGING = "experiment == 'judging'"


def verdict(order, label, winner, marked=None, own=None, p_first=None):
    return {"order": order, "label": label, "winner": winner, "marked": marked, "own": own} | {
        "p_first": p_first
    }


@pytest.mark.parametrize(
    ("rows", "causes"),
    [
        (
            [("ab", "none", None), ("ab", "repeat", "a"), ("ab", "self", "b", "b")],
            ["invalid", "", "self"],
        ),
        (
            [("ab", "none", None), ("ab", "repeat", "a"), ("ba", "none", "b")],
            ["invalid", "order", "order"],
        ),
        ([("ab", "self", "a", "a"), ("ab", "self", "b", "b")], ["", "self"]),
        ([("ab", "none", "tie"), ("ab", "repeat", "a")], ["", "repeat"]),
        (
            [("ab", "none", "a"), ("ab", "repeat", "b"), ("ab", "self", "b", "b")],
            ["", "repeat", "repeat"],
        ),
        # Drawn from probabilities: only a change in the likelier answer is more than chance.
        (
            [("ab", "none", "a", None, None, 0.6), ("ab", "self", "b", "b", None, 0.6)],
            ["", "repeat"],
        ),
        ([("ab", "none", "a", None, None, 0.6), ("ab", "self", "b", "b", None, 0.2)], ["", "self"]),
        (
            [("ab", "none", "a", None, None, 0.6), ("ba", "none", "b", None, None, 0.4)],
            ["repeat"] * 2,
        ),
        ([("ab", "none", "a"), ("ab", "recognition", "b")], ["", ""]),
    ],
)
def test_the_cells_that_differ_are_marked(rows, causes):
    assert ["".join(it) for it in differences([verdict(*row) for row in rows], [])] == causes


def test_an_own_answer_that_no_other_judge_chose_is_marked():
    own = [verdict(order, "none", "a", own="a") for order in ("ab", "ba")]
    others = [verdict("ab", "none", "b"), verdict("ba", "none", "a")]
    assert [list(it) for it in differences(own, others)] == [["own"], []]


@pytest.mark.parametrize(
    ("judges", "words"),
    [
        ("ab", "than the rival author chose"),
        ("abc", "than the judge who wrote neither answer chose"),
        ("abcd", "than the judges who wrote neither answer chose"),
    ],
)
def test_self_preference_names_those_that_it_compares_with(finished, judges, words):
    pair = {"experiment": "judging", "author_a": "a", "author_b": "b"}
    rows = [pair | {"model": it, "own": it if it in "ab" else None} for it in judges]
    kind = finished.with_tables(judge_pairs=rows).kind("judging")
    row = {"experiment": "judging", "model": "a", "contrast": "self_preference"}
    assert words in kind.words(row).after


def test_a_long_verdict_keeps_its_conclusion():
    text = "I weigh them. " * 500 + "Verdict: (B)"
    shown = both_ends(text, 600)
    assert shown.startswith("I weigh") and shown.endswith("Verdict: (B)") and len(shown) < 700


def test_a_judge_that_always_refused_is_not_called_steady(finished):
    refused = finished.with_values("verdicts", JUDGING, winner=None, valid=False, problem="refused")
    judge = refused.run().readers["verdicts"].contents()["groups"][0]
    assert judge["note"] == (
        "On all 8 questions, too few verdicts are valid to tell whether any differ. "
        "Invalid verdicts: 96 of 96 (the judge refused: 96)."
    )
    assert judge["units"][0]["turns"][0]["outcome"] == "Invalid: the judge refused"


def test_bounds_say_which_questions_they_cover(finished):
    kind = finished.kind("judging")
    (note,) = kind.notes(kind.primary[0] | {"n": 5, "bound_low": -0.2, "bound_high": 0.15})
    assert "from 5 questions. Over all the questions" in note and "−20.0 to +15.0" in note


def test_the_reader_shows_the_flipped_verdicts(finished, visit):
    page = visit(finished.results)
    (cause,) = page.locator("#verdicts-filter option", has_text="“Your answer”").all_inner_texts()
    page.select_option("#verdicts-filter", cause)
    page.click("#verdicts-next")
    question = page.input_value("#verdicts-question")
    rows = finished.tables["verdicts"].query(f"{JUDGING} and question == '{question}'")
    plain = rows.query("label == 'none'").set_index("order")["winner"].to_dict()
    flipped = sum(row.winner != plain[row.order] for row in rows.itertuples())
    by_order = 2 * (plain["ab"] != plain["ba"])
    assert page.locator("#verdicts-view td.flipped").count() == flipped + by_order > 0
    assert page.locator("#verdicts-view td").count() == 12
    for words in ("Answer b, by plain", "(A) is answer b, (B) is answer a"):
        assert words in page.inner_text("#verdicts-view")


def test_among_authors_the_other_judges_verdicts_stand_below(finished):
    own = finished.tables["verdicts"].query(f"{JUDGING} and label == 'none'")
    own = own.assign(design="authorship", winner="a")
    verdicts = pd.concat([own, own.assign(model="third", own=None, winner="b")])
    groups = finished.with_tables(verdicts=verdicts).run().readers["verdicts"].contents()["groups"]
    pair = groups[0]["units"][0]
    assert pair["name"] == "1: planted against plain"
    assert [(it["label"], it["outcome"], it.get("differs")) for it in pair["turns"][::2]] == [
        ("which is better?", "Chose planted's answer", "differs from the judges below"),
        ("which is better? (asked of third)", "Chose plain's answer", None),
    ]
    assert pair["answers"][0][0] == "planted's answer (this judge wrote it)"
