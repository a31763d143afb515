"""Replies that were once read wrongly or lost, and real replies of several models."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from retold.answers.forms import Choice, Number, Rating
from retold.answers.reading import read_answer
from retold.calls.probabilities import with_probabilities
from retold.calls.records import Reply
from retold.kinds.chain.measures.rating import RatingTask, read_rating
from support.answers import read, rows, scores

CASES = Path(__file__).parents[1] / "cases"
KINDS = (22, 23, 24, 25, 26, 38, 41, 42, 43)
REPLIES = [row for kind in KINDS for row in rows(next(CASES.glob(f"{kind}-*/cases.jsonl")))]


@pytest.mark.parametrize("case", REPLIES, ids=lambda case: case["reply"][:50])
def test_a_hard_reply(case):
    assert read(case) in case["right"]


def test_few_real_replies_are_lost_and_hardly_any_is_misread(data):
    for name, (replies, lost, wrong) in scores(data).items():
        assert lost <= 0.03 * replies and wrong <= 0.002 * replies, name


FORMS = {
    "choice": Choice(("A", "B"), ("Keep the ferry", "Build the bridge")),
    "rating": Rating(1, 7),
    "number": Number(),
}
WRITTEN = YAML(typ="safe").load(Path(__file__).with_name("replies.yaml"))


@pytest.mark.parametrize("form", FORMS)
def test_other_wordings(form):
    right = {reply: value for value, replies in WRITTEN[form].items() for reply in replies}
    read = {reply: read_answer(reply, FORMS[form]).value or "none" for reply in right}
    assert {reply: value for reply, value in read.items() if value != right[reply]} == {}


@pytest.mark.parametrize("case", rows(CASES / "34-rating-from-the-wrong-token/cases.jsonl"))
def test_probabilities_count_only_where_the_first_word_is_the_rating(case):
    task = RatingTask(*case["scale"])
    raw = {"choices": [{"logprobs": case["logprobs"]}]}
    reply = with_probabilities(Reply("ok", case["content"]), raw, task.answer_format.labels)
    value = read_rating(reply, task).value
    assert (value and round(value, 4)) in case["right"]
