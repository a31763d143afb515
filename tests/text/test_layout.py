"""Every measure sees the words, and not their layout."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.measures.measuring import measure_all
from retold.kinds.chain.measures.readability import syllables
from retold.kinds.chain.measures.records import MeasuringSlice, Place, Text
from retold.study.measure import Measure
from retold.text.layout import plain

CASES = Path(__file__).parents[1] / "cases" / "32-layout-moves-measures" / "cases.jsonl"
ROWS = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
KINDS = ("characters", "words", "readability", "sentiment", "similarity", "word_list")
TOLD = ["The flood ruined Ana's bakery.", "She wasn't happy!", "Kind neighbours lent 1,200 euros."]
FLAT = " ".join(TOLD)


def measured(kind, *texts):
    own = [Text(Place("e", "m", "c", "s", n, 1), text, FLAT) for n, text in enumerate(texts)]
    given = MeasuringSlice(kind, Measure(kind, {"words": "flood|ruin*"}), ("e",), {})
    return [it.value for it in measure_all(given, own, None, None).values]


@pytest.mark.parametrize("row", ROWS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_laid_out_text_measures_as_its_plain_twin(kind, row):
    one, other = measured(kind, row["text"], row["right"]["same_as"])
    assert one == other is not None


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(["", "- ", "* ", "+ ", "• ", "– ", "{}. ", "{}) ", "({}) ", "**{}.** ", "> "]),
    st.sampled_from(["{}", "**{}**", "_{}_", "`{}`", "[{}](http://a.example/bad)", "<b>{}</b>"]),
    st.sampled_from(["\n", "\r\n", "  \n", "\n\n***\n\n", "\n\n* * *\n\n", "\n\n⁂\n\n"]),
    st.sampled_from(["{}", "```\n{}\n```", "\ufeff{}\n\n"]),
    st.sampled_from("'’ʼ"),
)
def test_any_list_emphasis_rule_or_apostrophe_comes_off(mark, stress, joint, frame, apostrophe):
    lines = [mark.format(n) + stress.format(it) for n, it in enumerate(TOLD, 1)]
    assert plain(frame.format(joint.join(lines)).replace("'", apostrophe)) == FLAT


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# The Flood\n\nIt came.", "The Flood\n\nIt came."),
        ("**The Flood**\nIt came.", "The Flood\nIt came."),
        ("- a flood\n- a fire", "a flood\na fire"),
        ("| Who | What |\n|---|---|\n| Ana | wept |", "Who\nWhat\nAna\nwept"),
        ("In the night the river rose and reached\nthe door.", None),
        ("In the night the river rose and came as far as\nAna's door.", None),
        ("Wait… it was bad--very\u00a0bad.", "Wait... it was bad - very bad."),
        ("Pages 10–12, by Dr. Li of the U.S. Army.", "Pages 10-12, by Dr Li of the US Army."),
        ("She rose at 6 a.m. Tom slept.", "She rose at 6 am. Tom slept."),
        ("They chose plan B. It failed, and so did I. Tom won.", None),
        ("\tIt cost 2 * 3 euros, or <five> at snake_case_shop.", None),
        ("洪水摧毁了面包店。", None),
    ],
)
def test_words_and_sentences_stay(text, words):
    assert plain(text) == (words or " ".join(text.split()))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text("a B.1-*_#`>|\n•—😀\u2028", max_size=30))
def test_any_text_can_be_measured(text):
    for kind in KINDS:
        assert measured(kind, text) == measured(kind, f"\n{text}\n")


@pytest.mark.parametrize(
    ("word", "count"),
    [
        *{"walked": 1, "makes": 1, "wanted": 2, "idea": 3, "didn't": 2, "café": 2}.items(),
        # These are in no dictionary.
        *{"glorped": 1, "snarbles": 2, "quillmar's": 2, "zorfted": 2}.items(),
    ],
)
def test_syllables(word, count):
    assert syllables(word) == count


def test_tense_does_not_change_reading_ease():
    past, present = measured("readability", "She walked and baked.", "She walks and bakes.")
    assert past == present == pytest.approx(206.835 - 1.015 * 4 - 84.6)


def test_the_telephone_texts_keep_their_published_attractor(data):
    rows = pd.read_csv(data / "telephone/transcripts.csv").query("step in (1, 50)")
    rows["length"] = measured("characters", *rows["text"])
    lengths = rows.pivot(index=["story", "chain"], columns="step", values="length")
    slope, intercept = np.polyfit(lengths[1], lengths[50], 1)
    assert (round(intercept / (1 - slope), 2), round(1 - slope, 4)) == (343.53, 0.5625)


def test_words_as_typed_are_whatever_stands_between_spaces():
    texts = ("A clue--a shirt.", "Gone - all of it.")
    assert (measured("words", *texts), measured("words_as_typed", *texts)) == ([4, 4], [3, 5])
