from math import log

import pytest

from retold.calls.records import Reply
from retold.errors import RetoldError
from retold.kinds.chain.coders.llm.yes_no import YES_NO, read_answer
from retold.kinds.chain.coding.records import Claim
from support.coders import code_with
from support.provider import completion
from support.study import hosted

TEXT = "A wasp stung Ada, and a man stole her bag."


def with_chances(text, **chances):
    top = [{"token": token, "logprob": log(p), "bytes": None} for token, p in chances.items()]
    body = completion(text)
    first = {"token": text, "logprob": log(chances[text]), "bytes": None, "top_logprobs": top}
    body["choices"][0]["logprobs"] = {"content": [first]}
    return body


def proposition(prompt):
    return prompt.split("Proposition: ")[-1].splitlines()[0]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Yes", "Yes"),
        (" no.\n", "No"),
        ("**YES**", "Yes"),
        ("Answer: No", "No"),
        ("Yes, though it gives no name.", "Yes"),
        ("No - it leaves that out.", "No"),
        ("No doubt it does.", None),
        ("Yes and no.", None),
        ("Yes or No?", None),
        ("Yes. On reflection, no.", None),
        ("Nobody is stung.", None),
        ("I cannot tell.", None),
        ("", None),
    ],
)
def test_only_a_plain_answer_is_read_from_words(text, label):
    assert read_answer(Reply("ok", text), YES_NO) == (label, {})


@pytest.mark.parametrize(
    ("decoding", "yes", "outside", "label"),
    [
        ("free", 0.8, 0.1, "Yes"),
        ("free", 0.8, 0.7, "No"),
        ("probabilities", 0.8, 0.7, "Yes"),
        ("probabilities", 0.8, 0.99999, None),
        ("probabilities", 0.5, 0.0, None),
    ],
)
def test_probabilities_decide_unless_the_model_meant_other_words(decoding, yes, outside, label):
    chances = {"Yes": yes, "No": 1 - yes}
    reply = Reply("ok", "No", decoding=decoding, probabilities=chances, p_outside=outside)
    assert read_answer(reply, YES_NO)[0] == label


def test_the_probability_of_yes_is_the_score_whatever_word_was_drawn(provider, tmp_path):
    answers = {
        "A wasp stings.": with_chances("No", Yes=0.6, No=0.2, Hmm=0.2),
        "It rains.": with_chances("No", Yes=1e-12, No=1.0),
    }
    provider.answer = lambda prompt: answers[proposition(prompt)]
    claims = [Claim(str(number), text) for number, text in enumerate(answers)]
    model = hosted(provider, probabilities=True)
    sting, rain = code_with(tmp_path, model, claims, TEXT, asks="yes_no")
    assert (sting.present, sting.score) == (True, pytest.approx(0.75))
    assert 0.5 < sting.probability < 0.75
    assert rain.present is False
    assert 0.001 < rain.probability < 0.1
    assert len({prompt.split("Proposition: ")[0] for prompt in provider.prompts}) == 1


def test_words_alone_give_codes_resolutions_and_missing_codes(provider, tmp_path):
    answers = {"wasp sting ada": "Yes.", "wasp sting ada twice": "No", "A man takes a bag.": "yes"}
    provider.answer = lambda p: "Bad" if "Open." in p else answers.get(proposition(p), "Perhaps")
    claims = [
        Claim("1", "STING; WASP; ADA"),
        Claim("2", "TWICE, 1"),
        Claim("3", "A man takes a bag.", ambiguous=True),
        Claim("4", "It rains."),
    ]
    codes = code_with(tmp_path, hosted(provider), claims, TEXT, asks="yes_no", attempts=2)
    assert [(code.present, code.resolution, code.probability) for code in codes] == [
        (True, None, 0.794),
        (False, None, 0.206),
        (True, "negative", 0.794),
        (None, None, None),
    ]
    assert len(provider.requests) == 4 + 1 + 1


def test_a_simulated_model_answers(tmp_path):
    claims = [Claim("1", "A wasp stung Ada", ambiguous=True), Claim("2", "It rains.")]
    codes = code_with(tmp_path, {"backend": "simulated"}, claims, TEXT, asks="yes_no")
    assert [(c.present, c.resolution) for c in codes] == [(True, "ambiguous"), (False, None)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [({"json_schema": True}, "has no effect"), ({"prompt": "code"}, "has no {proposition}")],
)
def test_settings_for_quotes_are_refused(tmp_path, setting, message):
    with pytest.raises(RetoldError, match=message):
        code_with(tmp_path, {"backend": "simulated"}, [], TEXT, asks="yes_no", **setting)
