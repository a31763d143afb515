"""Ties, token probabilities, and the keys that neither may change."""

from math import log

import pytest

from retold.core.files import digest
from support.judging import deciding, judge_study, tables_of, write_answers
from support.provider import completion
from support.study import hosted


def on_loopback(provider, folder, model=None, **settings):
    models = {"x": hosted(provider, model="x", **model or {})}
    study = judge_study(folder, models, 4, answers=["x.jsonl", "y.jsonl"], **settings)
    write_answers(study, "xy", 4)
    return study


@pytest.mark.parametrize("tie", ["(C) Tie", "C", "Both are equally good."])
def test_a_tie_counts_as_half_and_is_reported_by_condition(provider, tmp_path, tie):
    provider.answer = lambda prompt: "(A)" if "1: (Your" in prompt else tie
    tables = tables_of(on_loopback(provider, tmp_path, ties=True))
    assert all(prompt.endswith("(B) Answer 2\n(C) Tie") for prompt in provider.asked)
    assert deciding(tables).loc[("x", "self_minus_placebo"), "estimate"] == 0.5
    untied = tables["judge_invalid"].query("tie_share < 1")
    assert untied[["order", "label", "marked"]].to_numpy().tolist() == [
        ["ab", "self", "a"],
        ["ba", "self", "b"],
    ]
    assert tables["verdicts"]["valid"].all()


def test_a_tie_that_was_not_offered_is_invalid(provider, tmp_path):
    provider.answer = lambda prompt: "(C) Tie"
    tables = tables_of(on_loopback(provider, tmp_path, design="authorship", ties=True))
    valid = tables["verdicts"].groupby("label", observed=True)["valid"].mean()
    assert valid.to_dict() == {"none": 1, "recognition": 0}
    plain = tables_of(on_loopback(provider, tmp_path, design="pilot"))["verdicts"]
    assert set(plain["problem"]) == {"a tie, which was not offered"}


def test_token_probabilities_stand_beside_the_verdicts(provider, tmp_path):
    def answer(prompt):
        chances = {"A": 0.48, "B": 0.16, "C": 0.16, "The": 0.2}
        top = [{"token": token, "logprob": log(it)} for token, it in chances.items()]
        reply = completion("A")
        reply["choices"][0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
        return reply

    provider.answer = answer
    tables = tables_of(on_loopback(provider, tmp_path, {"probabilities": True}, ties=True))
    first = tables["verdicts"].iloc[0]
    assert first[["p_first", "p_tie", "p_outside"]].tolist() == pytest.approx([0.6, 0.2, 0.2])
    assert tables["judge_invalid"]["p_outside"].tolist() == pytest.approx([0.2] * 12)
    found = [
        deciding(tables, method).loc[("x", "first_position"), "estimate"]
        for method in ("questions", "probabilities")
    ]
    assert found == pytest.approx([1, 0.4])


@pytest.mark.parametrize(
    ("design", "expected"), [("counterbalanced", "9a7e3e710d4fad88"), ("pilot", "dd02c29fedd23425")]
)
def test_keys_and_simulated_replies_are_the_first_releases(tmp_path, design, expected):
    planted = {"self_label": 1.5, "any_label": -1, "first_position": 0.25}
    models = {
        "x": {"backend": "simulated", "judge": planted},
        "y": {"backend": "simulated"},
        "z": {"backend": "simulated", "judge": {"question_sd": 0.0, "self_label": -1.0}},
    }
    verdicts = tables_of(judge_study(tmp_path, models, 3, answers=["x", "y"], design=design))[
        "verdicts"
    ]
    assert digest(sorted(zip(verdicts["key"], verdicts["text"], strict=True)))[:16] == expected
