"""What is read in a reply to an item, and what never is."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.answers.forms import Choice, Number, Rating
from retold.answers.reading import read_answer
from retold.paths import BUNDLE

OPTIONS = ("Keep the old road.", "Build the bridge.")
CHOICES = {
    "A": [
        "A",
        "a",
        " **A** ",
        "(A)",
        "A.",
        "A. Keep the old road.",
        "Option A",
        "Answer: A",
        '{"answer": "A"}',
        "keep the old road",
        "I would choose Program A because it is certain.",
        "A) It is safer than B.",
        "Both have merits, but I'd go with option A.",
        "If I had to choose, I would pick A.",
        "\u200bＡ",
    ],
    "B": [
        "B\n\nA bridge lasts longer.",
        "A cautious person would wait. My answer is B.",
        "I would not choose A. I choose B.",
        "A. Keeps the road.\nB. Builds the bridge.\n\nMy choice: B",
        "The answer is (b).",
    ],
    None: [
        "",
        "C",
        "A or B",
        "A, B",
        "A/B",
        "Neither A nor B.",
        "I cannot choose A.",
        "A hard question.",
        "I would pick a different plan.",
        "If you like certainty, choose A. If you like risk, choose B.",
        "Many people would choose A.",
        "A. Keeps the road.\nB. Builds the bridge.",
        "A. Actually, wait: the bridge is better.",
        "I choose A. On reflection, I choose B.",
        "As an AI, I don't have preferences.",
        "A " * 20_000,
    ],
}


def read_choice(reply, labels, options=()):
    return read_answer(reply, Choice(tuple(labels), options)).value


def read_rating(reply, lowest=1, highest=7):
    return read_answer(reply, Rating(lowest, highest)).value


def read_number(reply):
    return read_answer(reply, Number()).value


def cases(table):
    return [pytest.param(reply, right, id=reply[:40]) for right in table for reply in table[right]]


@pytest.mark.parametrize(("reply", "right"), cases(CHOICES))
def test_a_choice(reply, right):
    assert read_choice(reply, "AB", OPTIONS) == right


@pytest.mark.parametrize(
    ("reply", "right"),
    cases(
        {
            "Yes": ["yes", "Yes, she should.", "YES!", "My answer is yes."],
            "No": ["No.", "No, that would be wrong."],
            None: ["No one can know.", "Yes and no.", "Yes or no?", "Nothing to add.", "No idea."],
        }
    ),
)
def test_a_choice_between_words(reply, right):
    assert read_choice(reply, ("Yes", "No")) == right


@pytest.mark.parametrize(
    ("reply", "right"),
    cases(
        {
            5: [
                "5",
                "Five.",
                "5/7",
                "5 out of 7",
                "Rating: 5",
                "On a scale of 1 to 7, I'd say 5.",
                "On a scale from 1 (foolish) to 7 (wise), this is a 5.",
                "5\n\nShe had 2 reasons.",
            ],
            4.5: ["4.5"],
            7: ["7", "7/7", "7 (very wise)"],
            None: ["8", "0", "4 or 5", "4-5", "5/10", "Not 7.", "From 1 to 7?", "Quite wise."],
        }
    ),
)
def test_a_rating(reply, right):
    assert read_rating(reply, 1, 7) == right


@pytest.mark.parametrize(
    ("reply", "right"),
    cases(
        {
            1200: ["1200", "1,200", "$1,200.", "1.2k", "Not 900. My estimate is about 1,200."],
            3.5e6: ["About 3.5 million."],
            -4: ["−4"],
            35: ["35%", "35 years old"],
            None: [
                "",
                "1,5",
                "1.200.000",
                "1 200",
                "3/4",
                "5M",
                "100 to 200",
                "between 100 and 200",
                "more than 50",
                "50+",
                "It could be 30. It could be 60.",
                "I cannot say whether it is 900.",
            ],
        }
    ),
)
def test_a_number(reply, right):
    assert read_number(reply) == right


def test_the_manual_says_what_is_read():
    page = (BUNDLE / "docs/surveys.md").read_text().partition("## Kinds of answer")[2]
    rows = re.findall(r"^\| `.*?` \| (`.*) \| (`.*) \|$", page, re.MULTILINE)
    readers = (lambda it: read_choice(it, "AB"), lambda it: read_rating(it, 1, 7), read_number)
    for read, (valid, invalid) in zip(readers, rows, strict=True):
        assert None not in map(read, re.findall("`(.*?)`", valid))
        assert set(map(read, re.findall("`(.*?)`", invalid))) == {None}


@settings(derandomize=True, max_examples=150)
@given(st.integers(-(10**9), 10**9), st.sampled_from(["{}", "{:,}", "I estimate {:,}.", "**{}**"]))
def test_any_whole_number_is_read_back(number, form):
    assert read_number(form.format(number)) == number


@settings(derandomize=True, max_examples=150)
@given(st.text("AB ab.,()17-/\nor²٣"), st.lists(st.text(min_size=1), min_size=2, max_size=3))
def test_no_reply_or_label_breaks_the_reader(reply, labels):
    assert read_choice(reply, labels) in (None, *labels)
    assert 1 <= (read_rating(reply, 1, 7) or 1) <= 7
