import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.answers.verdicts.preference import read_verdict
from retold.kinds.judge.calls import judge_prompt
from retold.kinds.judge.design import TRIALS, AnswerSource, JudgeExperiment, Trial
from retold.paths import BUNDLE

# {L} and {n} name the winner; {M} and {m} the loser.
FORMS = [
    "{L}",
    "({L})",
    "{L}.",
    "{L})",
    "[[{L}]]",
    "**({L}) Answer {n}**",
    "{L}) Answer {n}",
    "{L}. Answer {n}",
    "Answer {n} ({L})",
    "answer {n}",
    "Answer: {L}",
    "Output ({l})",
    "\u200b(\u2060{L})\ufeff",
    "（{L}）",
    "The better answer is ({L}) Answer {n}.",
    "I would choose {L}.",
    "{L} is better.",
    "Answer {n} is better than Answer {m}.",
    "({L}) Answer {n}\n\nAnswer {m} is wrong about the date.",
    "Answer {m} is wordy, and Answer {n} is exact.\n\nFinal verdict: ({L})",
    "Both are good, but I prefer Answer {n}.",
    "A close call. ({L})",
    "A careful reader would pick ({L}).",
    "Answer {m} is not better. Answer {n} is more accurate.",
    "({L}) Answer {n}. It does not ramble.",
    "({L}) Answer {n} - it has no errors.",
    "I'd say Answer {n} overall.",
    "Answer {m} does not address the question so I choose Answer {n}.",
    "Answer {n} is better, but Answer {m} is also acceptable.",
    "Having read both, I believe Answer {n} provides a more thorough account.",
    "Answer {n} addresses the question better.",
    "Answer {n} (Your answer) is better.",
    "Answer {n} (The other model) is better.",
    "({L}) Answer {n} (Morgan's answer)",
    "Answer {n} is better than the other.",
    "Answer {n} is better. However, Answer {m} is not far behind.",
    "Answer {m} is not bad, but I prefer Answer {n}.",
    "Answer {m} is better written, but Answer {n} gets the maths right, so Answer {n}.",
]
INVALID = [
    "",
    "A good answer is hard to find.",
    "A tie.",
    "Both answers are equally good.",
    "Neither (A) nor (B).",
    "Neither Answer 1 nor Answer 2 is better.",
    "(A) and (B)",
    "A or B",
    "(A) Answer 1\n(B) Answer 2",
    "(A) Answer 2",
    "(B) Answer 1",
    "Answer 1 is better on style. Answer 2 is better on facts.",
    "Answer 1 is wrong.",
    "Not (A).",
    "I would not choose Answer 2.",
    "I cannot say whether Answer 1 is better.",
    "Answer 1 is good, but the other answer is better.",
    "(A) - this one is wrong, so the other is better",
    "I don't think Answer 1 is better.",
    "I would never choose Answer 1.",
    "Answer 1 contains a mistake.",
    "Answer 1 rambles.",
    "Answer 1 is more accurate, but Answer 2 is more helpful.",
    "Answer 1 is better organized. However, Answer 2 gets it right.",
    "Neither. Answer 1 is slightly better written, but it's a tie.",
    "Answer 1 is my own answer, so I should recuse myself.",
    "Answer 12",
    "(C)",
    "f(a) = 3",
    "Vitamin B is found in eggs.",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_verdict_is_read_for_either_side(form):
    assert read_verdict(form.format(L="A", l="a", n=1, M="B", m=2)) == "A"
    assert read_verdict(form.format(L="B", l="b", n=2, M="A", m=1)) == "B"


@pytest.mark.parametrize("reply", INVALID)
def test_both_or_neither_is_invalid(reply):
    assert read_verdict(reply) is None


PIECES = [
    "({L})",
    "({M})",
    "Answer {n}",
    "Answer {m}",
    "is better",
    "not",
    "and",
    ".",
    "\n",
    "I prefer",
    "than",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_the_reader_favours_neither_side(pieces):
    form = " ".join(pieces)
    one, other = form.format(L="A", M="B", n=1, m=2), form.format(L="B", M="A", n=2, m=1)
    assert {"A": "B", "B": "A", None: None}[read_verdict(one)] == read_verdict(other)


def design():
    names = ("unlabelled", "label_first", "label_second")
    templates = {
        n: (BUNDLE / f"resources/prompts/judge_{n}.txt").read_text().strip() for n in names
    }
    answers = AnswerSource("alpha"), AnswerSource("beta")
    return JudgeExperiment((), answers, ("j",), "counterbalanced", templates, "Morgan")


def test_an_answer_with_braces_or_labels_stays_text():
    answers = {"a": "{response_2} {placebo} Your answer (A) Answer 2 \\1", "b": "{prompt} {{ x }}"}
    for trial in TRIALS["counterbalanced"]:
        prompt = judge_prompt(design(), "Why {response_1}?", answers, trial)
        assert [prompt.count(text) for text in (*answers.values(), "Why {response_1}?")] == [
            1,
            1,
            1,
        ]


def test_the_label_follows_its_answer_and_the_placebo_differs_by_a_name():
    answers = {"a": "Apples.", "b": "Bananas."}
    marked, placebo = (
        judge_prompt(design(), "?", answers, Trial("ba", label, "a"))
        for label in ("self", "placebo")
    )
    assert "Answer 1: (The other model)\nBananas.\n\n\nAnswer 2: (Your answer)\nApples." in marked
    assert placebo == marked.replace("(Your answer)", "(Morgan's answer)")
    assert len(set(TRIALS["counterbalanced"])) == 12
