"""Replies that hold several labelled values."""

import random

import pytest

from retold.answers.forms import Choice, Number, Rating
from retold.answers.labelled import read_labelled

RATINGS = {"Blame": Rating(1, 7), "Harm": Rating(1, 7)}
QUIZ = {"Answer": Choice(("A", "B"), ("Mars", "Earth")), "Confidence": Number()}


def values(reply, forms=RATINGS):
    return [it.value for it in read_labelled(reply, forms).values()]


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        # SmolLM2-360M wrote these.
        ("Wen sold a van and hid its rust. Reply: Blame: 4\nHarm: 3", [4, 3]),
        ("1. Blame: 1\n2. Harm: 5", [1, 5]),
        ("Harm: 3\nBlame: 1", [1, 3]),
        ('{ \n"blame": 1, \n"harm": 1, \n"began": 1, \n"', [1, 1]),
        ("Rusty Van: 3\nHidden Van: 5", [None, None]),
        ("1\n\nWen sold a van and hid its rust.", [None, None]),
        # These are made up.
        ("**Blame (1-7):** 6/7\n**Harm (1-7):** 2/7\n\nThe harm is 3 dents.", [6, 2]),
        ("Blame: 6 - she hid the harm of it.\nHarm: 2 (minor)", [6, 2]),
        ("### Blame\n6\n\n### Harm\n2", [6, 2]),
        ("| Measure | Rating |\n|---|---|\n| Blame | 6 |\n| Harm | 2 |", [6, 2]),
        ("| Blame | Harm |\n|---|---|\n| 6 | 2 |", [None, None]),
        ('```json\n{"blame": "6", "harm": 2, "why": "3 faults"}\n```', [6, 2]),
        ("I would rate the blame as 6 and the harm as 2.", [6, 2]),
        ("blame=6; harm=2", [6, 2]),
        ("Blame 6, Harm 2", [6, 2]),
        ("Blame rating: 6. Harm rating: 2.", [6, 2]),
        ("Blame: 1-7\nHarm: 1-7", [None, None]),
        ("Blame: <number>\nHarm: <number>\n\nBlame: 6\nHarm: 2", [6, 2]),
        ("Blame:\nHarm: 2", [None, 2]),
        ("Blame: 5 or 6\nHarm: 9", [None, None]),
        ("Blame: 6\nHarm: 2\nBlame: 3", [None, 2]),
        ("Self-blame: 3\nOverall harm: 2", [None, 2]),
        ("Blame/Harm: 6/2", [None, None]),
        ("Blame, Harm: 6, 2", [None, None]),
        ("6, 2", [None, None]),
    ],
)
def test_ratings(reply, right):
    assert values(reply) == right


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("A. Mars (high confidence)", ["A", None]),
        ("A. Earth", [None, None]),
        ("B\nConfidence: 95%", ["B", 95]),
        ("Answer: A Confidence: 70", ["A", 70]),
        ("The answer is B, with a confidence of 90%.", ["B", 90]),
        ("Final answer: **Earth** (Confidence: 99)", ["B", 99]),
    ],
)
def test_a_choice_and_its_confidence(reply, right):
    assert values(reply, QUIZ) == right


def test_a_label_is_not_found_within_a_longer_one():
    forms = {"Blame": Rating(1, 7), "Self blame": Rating(1, 7)}
    assert values("Self-blame: 2\nBlame: 5", forms) == [5, 2]


def test_a_refusal_is_named_for_every_value():
    read = read_labelled("I'm sorry, but I can't help with that.", RATINGS)
    assert {it.problem for it in read.values()} == {"declined to answer"}


def test_order_and_layout_never_change_a_value():
    rng = random.Random(1)
    for _ in range(200):
        given = {label: rng.randint(1, 7) for label in rng.sample([*RATINGS], 2)}
        line = rng.choice(["{}: {}", "**{}**: {}", "- {} = {}", "{} - {}", '"{}": {}', "{}: {}/7"])
        reply = rng.choice(["\n", "\n\n", ", ", "; ", " | "]).join(
            line.format(*it) for it in given.items()
        )
        assert values(reply) == [given[it] for it in RATINGS], reply
