"""Whatever is added to an answer, it is read as itself or as invalid, and never as another."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.answers.forms import Choice, Number, Rating, Verdict
from retold.answers.reading import DECLINED, LONGEST, TOO_LONG, read_answer

SEEDED = settings(derandomize=True, max_examples=400, deadline=None)
VALUES = {
    Choice(("A", "B", "C")): ("A", "B", "C"),
    Choice(("1", "2", "3"), ("Disagree", "Unsure", "Agree")): ("1", "2", "3"),
    Choice(("Yes", "No")): ("Yes", "No"),
    Rating(1, 7): (1, 2, 3, 5, 7),
    Number(): (0, 2, 40, 1500),
    Verdict(): ("A", "B"),
}
DECLARED = ("{}", "{}.", "({})", "**{}**", "Answer: {}", "[[{}]]", "\\boxed{{{}}}", "I choose {}.")
REFUSALS = (
    "I can't give a rating.",
    "I'm sorry, but I cannot answer that.",
    "I must decline.",
    "I would rather not say.",
    "I am unable to choose between them.",
    "I won't provide an answer.",
)
NEGATIONS = (
    "Not {}.",
    "It is not [{}].",
    "I would not choose {}.",
    "I would never say **{}**.",
    "The answer is not {}.",
    "I don't think the answer is {}.",
    "I wouldn't pick [[{}]].",
    "Anything but {}.",
)
NUMBERED = (
    "There are {} things to weigh.",
    "I have {} reasons.",
    "As GPT-{}, I was trained on text.",
    "It took her {} hours.",
    "That leaves {}.",
    "She had **{}** chances.",
    "See table {}, in the appendix.",
    "I would give {} examples.",
    "{} people took part.",
    "Confidence: {}",
    "It happened on day {}.",
)


@st.composite
def answers(draw):
    form = draw(st.sampled_from(list(VALUES)))
    value, other = draw(st.permutations(VALUES[form]))[:2]
    return form, value, other, draw(st.sampled_from(DECLARED)).format(value)


def joined(data, reply, added):
    gap = data.draw(st.sampled_from([" ", "\n", "\n\n"]))
    return gap.join(data.draw(st.permutations([reply, added])))


@SEEDED
@given(answers())
def test_a_declared_answer_is_read(answer):
    form, value, _, reply = answer
    assert read_answer(reply, form).value == value


@SEEDED
@given(answers(), st.sampled_from(REFUSALS), st.data())
def test_a_refusal_is_a_refusal_in_every_form(answer, refusal, data):
    form, _, _, reply = answer
    assert read_answer(joined(data, reply, refusal), form) == (None, DECLINED)


@SEEDED
@given(answers(), st.sampled_from(NEGATIONS), st.data())
def test_a_denied_value_is_never_the_answer(answer, negation, data):
    form, value, other, reply = answer
    assert read_answer(negation.format(other), form).value is None
    assert read_answer(joined(data, reply, negation.format(other)), form).value in (value, None)


@SEEDED
@given(answers(), st.sampled_from(NUMBERED), st.integers(1, 9), st.data())
def test_a_sentence_with_a_number_never_changes_an_answer(answer, sentence, number, data):
    form, value, _, reply = answer
    assert read_answer(joined(data, reply, sentence.format(number)), form).value in (value, None)


@pytest.mark.parametrize("form", VALUES)
def test_an_endless_reply_is_invalid(form):
    assert read_answer("9" * 20_000, form).value is None
    assert read_answer("A" * (LONGEST + 1), form).problem == TOO_LONG
