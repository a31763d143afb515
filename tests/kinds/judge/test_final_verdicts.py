import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.answers.verdicts.preference import read_outcome, read_verdict
from support.replies import llmbar_verdicts

CASES = Path(__file__).parents[2] / "cases"
NAMES = {"A": ("A", "a", "1", "first"), "B": ("B", "b", "2", "second")}


def examples(section):
    text = Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8")
    lines = text.split(f"== {section}\n")[1].split("\n\n")[0].strip().split("\n")
    return [line.replace("\\n", "\n") for line in lines]


def filled(form, winner):
    loser = "B" if winner == "A" else "A"
    slots = ("L", "l", "n", "th", "M", "m", "k", "oth")
    names = dict(zip(slots, NAMES[winner] + NAMES[loser], strict=True))
    return re.sub(rf"<({'|'.join(slots)})>", lambda slot: names[slot[1]], form)


def outcomes(form):
    return [read_outcome(filled(form, winner)) for winner in "AB"]


@pytest.mark.parametrize("form", examples("chosen"))
def test_the_final_choice_is_read(form):
    assert outcomes(form) == ["A", "B"]


@pytest.mark.parametrize("form", examples("tie"))
def test_a_tie_is_read_and_given_no_side(form):
    assert outcomes(form) == ["tie", "tie"]
    assert read_verdict(filled(form, "A")) is None


@pytest.mark.parametrize("form", examples("unread"))
def test_a_doubt_is_neither_a_side_nor_a_tie(form):
    assert outcomes(form) == [None, None]


@pytest.mark.parametrize("folder", ["05-verdict-wrong-side", "06-verdict-lost"])
def test_reported_faults(folder):
    for case in map(json.loads, (CASES / folder / "cases.jsonl").read_text().splitlines()):
        assert read_verdict(case["reply"]) in case["right"], case["reply"]


def test_two_scores_that_open_a_reply_are_in_the_order_of_the_answers():
    assert read_verdict("8 6\nAssistant 2 is more detailed, but strays.") == "A"
    assert read_verdict("4.5, 9") == "B"


# Prose only: a reply that contradicts its own set notation has no verdict.
REASONING = [
    prose
    for form in examples("unread") + examples("chosen")
    for prose in (filled(form, "A"), filled(form, "B"))
    if not re.search(r"[\[{【<>=]", prose)
]
ENDINGS = [
    "Therefore, Output (<l>) is better.",
    "Final verdict: (<L>) Answer <n>",
    "My final verdict is: [[<L>><M>]]",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(REASONING), max_size=5),
    st.sampled_from(ENDINGS),
    st.sampled_from("AB"),
)
def test_a_closing_verdict_outweighs_any_reasoning(reasoning, ending, side):
    assert read_verdict("\n\n".join([*reasoning, filled(ending, side)])) == side


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text() | st.text('AB12 ()[]{}<>=":.\n\\\ue000'))
def test_any_text_can_be_read(reply):
    assert read_outcome(reply) in ("A", "B", "tie", None)


def test_llmbar_verdicts_are_read_as_its_authors_read_them(data):
    verdicts = list(llmbar_verdicts(data))
    assert len(verdicts) >= 800
    read = [(read_verdict(reply), side) for reply, side in verdicts]
    assert all(found in (side, None) for found, side in read)
    assert sum(found is None for found, _ in read) <= 0.01 * len(read)
