"""What real providers send in OpenAI's shape, through both real SDKs."""

import json

import pytest
from aiohttp import web

from retold.answers.verdicts.preference import read_verdict
from retold.calls.records import OneLabel, Task
from retold.calls.store import Store
from retold.errors import RetoldError
from retold.study.records import Price
from support.calling import ask, call, call_all, cases, dispatcher_for, model_at
from support.provider import answering, completion, failure

PART = "The ferry sank and"


def stored_once(model, provider, folder, answer, **access):
    provider.script = [answer]
    first, again = (call(model, folder, **access)[0] for _ in range(2))
    assert first == again
    assert len(provider.asked) == 1
    return first


def quota(name, **more):
    message = "You exceeded your current quota, please check your plan and billing details."
    details = [{"violations": [{"quotaId": name}]}, more]
    return answering(429, [{"error": {"code": 429, "message": message, "details": details}}])


def without_message(reason):
    return completion("") | {"choices": [{"index": 0, "finish_reason": reason}]}


BLOCKS = {
    "OpenAI": failure(400, "We have limited access to this.", "invalid_prompt"),
    "Anthropic": failure(400, "Output blocked by content filtering policy"),
    "OpenRouter": answering(403, {"error": {"code": 403, "metadata": {"flagged_input": "a"}}}),
    "OpenRouter in a 200": {"error": {"code": 403, "metadata": {"flagged_input": "a"}}},
    "DeepSeek": failure(400, "Content Exists Risk"),
    "Qwen": failure(400, "It may not be used.", "data_inspection_failed"),
    "Gemini": without_message("content_filter: PROHIBITED_CONTENT"),
    **{
        f"case {n}": answering(case["status"], case["body"])
        for n, case in enumerate(cases("07"))
        if case["right"] == "refused"
    },
}


@pytest.mark.parametrize("block", BLOCKS)
def test_a_blocked_prompt_is_stored_as_refused(model, provider, tmp_path, block):
    assert stored_once(model, provider, tmp_path, BLOCKS[block]).reply.status == "refused"


@pytest.mark.parametrize("block", ["OpenAI", "OpenRouter", "Gemini"])
def test_an_account_whose_every_prompt_is_blocked_stops_the_run(model, provider, tmp_path, block):
    provider.script, provider.answer = ["Fine."], lambda _: BLOCKS[block]
    with pytest.raises(RetoldError, match="the account is at fault"):
        call(model, tmp_path, count=30, concurrency=4)
    assert [stored.reply.status for stored in Store(tmp_path)] == ["ok"]
    assert len(provider.asked) <= 1 + 4


FINISHES = {
    "refused": ["SAFETY", "RECITATION", "BLOCKLIST", "SPII", "PROHIBITED_CONTENT"],
    "truncated": ["MAX_TOKENS", "model_length", "repetition", "OTHER", "tool_calls"],
    "ok": ["stop", "STOP", "eos", "end_turn", "COMPLETE", "stop_sequence"],
    "retry": ["abort", "insufficient_system_resource", "MALFORMED_RESPONSE", "ERROR", "TIMEOUT"],
}


@pytest.mark.parametrize(
    ("raw", "right"),
    [(completion(PART, it), [right]) for right, reasons in FINISHES.items() for it in reasons]
    + [(case["raw"], case["right"]) for case in cases("03")],
)
def test_a_finish_reason_decides_the_status(model, provider, tmp_path, raw, right):
    provider.script = [raw, "Again."]
    reply = call(model, tmp_path)[0].reply
    assert {PART: reply.status, "Again.": "retry"}[reply.text] in right


@pytest.mark.parametrize(("reason", "said"), [("halted", "'halted'"), (None, "no finish reason")])
def test_a_doubtful_finish_is_never_silent(model, provider, tmp_path, reason, said):
    assert said in stored_once(model, provider, tmp_path, completion(PART, reason)).reply.doubt


def test_a_limit_reached_in_a_400_is_truncated(model, provider, tmp_path):
    fault = failure(400, "Could not finish the message because max_tokens was reached.")
    assert stored_once(model, provider, tmp_path, fault).reply.status == "truncated"


@pytest.mark.parametrize("case", cases("02") + cases("12"))
def test_reasoning_and_turn_markers_are_never_passed_on(model, provider, tmp_path, case):
    stored, right = stored_once(model, provider, tmp_path, case["raw"]), case["right"]
    assert (stored.reply.status, stored.reply.text) == (right["status"], right["text"])
    assert stored.raw["choices"] == case["raw"]["choices"]
    assert "verdict" not in right or read_verdict(stored.reply.text) == right["verdict"]


def test_all_of_mistrals_text_chunks_are_kept(model, provider, tmp_path):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "A flood?"}]}
    chunks = [thought, {"type": "text", "text": "A fox "}, {"type": "text", "text": "came."}]
    assert stored_once(model, provider, tmp_path, completion(chunks)).reply.text == "A fox came."


@pytest.mark.parametrize("case", cases("04"))
def test_hidden_reasoning_is_in_the_cost(model, provider, tmp_path, case):
    stored = stored_once(model, provider, tmp_path, case["raw"], price=Price(**case["price"]))
    assert stored.cost == pytest.approx(case["right"])


@pytest.mark.parametrize(
    "usage",
    [
        None,
        "many",
        [1, 2],
        {"prompt_tokens": "ten", "completion_tokens": {}},
        {"prompt_tokens": 9, "completion_tokens": -1, "completion_tokens_details": [3]},
        {"prompt_tokens": 9, "completion_tokens": 1e400},
    ],
)
def test_a_whole_reply_is_stored_whatever_its_usage(model, provider, tmp_path, usage):
    answer = completion("Whole.") | {"usage": usage}
    stored = stored_once(model, provider, tmp_path, answer, price=Price(1, 1))
    assert (stored.reply.status, stored.reply.text, stored.cost) == ("ok", "Whole.", None)


def test_a_stray_byte_does_not_lose_the_reply(model, provider, tmp_path):
    body = json.dumps(completion("A fox.")).encode().replace(b"A fox", b"A\tfox\xe2")
    stored = stored_once(model, provider, tmp_path, lambda _: web.json_response(body=body))
    assert stored.reply.text == "A\tfox\ufffd."


def test_the_provider_behind_a_router_is_part_of_who_answered(model, provider, tmp_path):
    provider.script = [completion("Fine.") | {"provider": name} for name in ("North", "South")]
    answered = {stored.reply.answered_by for stored in call(model, tmp_path, count=2)}
    assert answered == {"loopback-1 via North", "loopback-1 via South"}


@pytest.mark.parametrize(
    "fault",
    [
        quota("GenerateRequestsPerMinutePerProject", retryDelay="0.2s"),
        {"error": {"code": 429, "message": "Rate limited. Try again in 200ms."}},
    ],
)
def test_a_short_quota_is_waited_for(model, provider, tmp_path, fault):
    provider.script = [fault, "Fine."]
    assert call(model, tmp_path)[0].reply.text == "Fine."
    assert provider.times[1] - provider.times[0] >= 0.2


def test_the_wait_that_gemini_asks_for_is_taken(model, provider, tmp_path, monkeypatch):
    async def pause(seconds):
        pauses.append(seconds)

    [case], pauses = [case for case in cases("07") if case["right"] == "wait"], []
    monkeypatch.setattr("retold.calls.health.pause", pause)
    monkeypatch.setattr("retold.calls.limits.Limiter.slow_down", lambda *_: None)
    provider.script = [answering(case["status"], case["body"]), "Fine."]
    assert (call(model, tmp_path)[0].reply.text, pauses) == ("Fine.", [7])


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (quota("GenerateRequestsPerDayPerProject", retryDelay="1s"), "daily quota"),
        ({"error": {"code": 402, "message": "Add more."}}, "billing limit"),
        ({"error": {"code": 403, "message": "Forbidden."}}, "models.lab.api_key_env"),
        (failure(429, "Request too large for it on tokens per min."), "Lower models.lab.max_tok"),
        (failure(404, "This model is only supported in v1/responses."), "openai/responses/"),
        (failure(400, "API key not valid. Please pass a valid API key."), "Check the key"),
        *[
            (answering(case["status"], case["body"]), "models.lab.top_p")
            for case in cases("07")
            if case["right"] == "stop"
        ],
    ],
)
def test_a_lasting_fault_gets_no_retry_and_advice_that_fits(
    model, provider, tmp_path, fault, advice
):
    provider.answer = lambda _: fault
    with pytest.raises(RetoldError, match=advice):
        call(model, tmp_path, count=20)
    assert len(provider.asked) == 1 >= provider.probes


def test_answers_in_the_reasoning_field_stop_the_run_early(model, provider, tmp_path):
    [case] = cases("20")
    provider.answer = lambda _: case["raw"]
    with pytest.raises(RetoldError, match="`reasoning_content`"):
        call(model, tmp_path, count=case["calls"], concurrency=1)
    assert len(provider.requests) == len(list(Store(tmp_path))) == 5


class YesOrNo(Task, frozen=True):
    answer_format = OneLabel(("Yes", "No"))


@pytest.mark.parametrize("backend", ["openai", "litellm"])
@pytest.mark.parametrize(
    "answer", ["Yes", failure(400, "This model does not support the parameter 'logprobs'.")]
)
def test_a_server_with_no_probabilities_is_found_at_once(provider, tmp_path, backend, answer):
    provider.answer = lambda _: answer
    dispatcher = dispatcher_for(model_at(provider, backend, probabilities=True), tmp_path)
    with pytest.raises(RetoldError, match="no token probabilities") as error:
        call_all(dispatcher, [ask("Is it?", n, YesOrNo()) for n in range(20)])
    assert "models.lab" in str(error.value)
    assert len(provider.requests) == 1
