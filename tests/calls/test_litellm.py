"""Providers with an API of their own, whose replies litellm translates."""

import os
import re

import pytest
from msgspec.structs import replace

from retold.calls.records import JsonSchema, Message, Task
from retold.errors import RetoldError
from retold.report.manuscript.models import settings_of
from retold.study.records import Model, Study
from retold.tables.calls_made import sent_to_models
from support.calling import ask, call, call_all, dispatcher_for
from support.provider import completion

TEXT = "A fox came."


def served(provider, name, **settings):
    return Model("litellm", name, base_url=provider.url, settings=settings)


def anthropic(reason, *blocks):
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-4-5",
        "content": list(blocks or [{"type": "text", "text": TEXT}]),
        "stop_reason": reason,
        "usage": {"input_tokens": 9, "output_tokens": 4},
    }


def gemini(reason):
    parts = [{"text": "A flood?", "thought": True}, {"text": TEXT}]
    counts = {"promptTokenCount": 100, "candidatesTokenCount": 50, "thoughtsTokenCount": 1800}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}],
        "usageMetadata": counts | {"totalTokenCount": 1950},
    }


def cohere(reason):
    counts = {"input_tokens": 9, "output_tokens": 4}
    return {
        "id": "1",
        "finish_reason": reason,
        "message": {"role": "assistant", "content": [{"type": "text", "text": TEXT}]},
        "usage": {"billed_units": counts, "tokens": counts},
    }


def ollama(reason):
    message = {"role": "assistant", "content": TEXT}
    return {"model": "m", "message": message, "done": True, "done_reason": reason}


def responses(part, status="completed"):
    message = {"type": "message", "id": "1", "role": "assistant", "status": status}
    return {
        "id": "1",
        "object": "response",
        "created_at": 1,
        "model": "gpt-5-pro",
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
        "output": [message | {"content": [part]}],
        "usage": {"input_tokens": 9, "output_tokens": 4, "total_tokens": 13},
    }


SAID = {"type": "output_text", "text": TEXT, "annotations": []}
CLAUDE, GEMINI = "anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash"
COHERE, PRO = "cohere_chat/v2/command-r", "openai/responses/gpt-5-pro"
BLOCKED = {"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 9}}
WHOLE = {
    CLAUDE: anthropic("end_turn"),
    GEMINI: gemini("STOP"),
    COHERE: cohere("COMPLETE"),
    PRO: responses(SAID),
    "ollama_chat/m": ollama("stop"),
    "mistral/magistral-small": completion([{"type": "text", "text": it} for it in TEXT]),
}


@pytest.fixture(autouse=True)
def variables(monkeypatch, provider):
    monkeypatch.setenv("OLLAMA_API_BASE", provider.root)
    monkeypatch.setenv("COHERE_API_KEY", "none")


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_reply_is_whole(provider, tmp_path, name):
    provider.answer = lambda _: WHOLE[name]
    reply = call(served(provider, name), tmp_path)[0].reply
    assert (reply.status, reply.text, reply.doubt) == ("ok", TEXT, None)


@pytest.mark.parametrize(
    ("name", "answer", "right"),
    [
        (CLAUDE, anthropic("max_tokens"), "truncated"),
        (CLAUDE, anthropic("refusal"), "refused"),
        (CLAUDE, anthropic("something_new"), "truncated"),
        (GEMINI, gemini("MAX_TOKENS"), "truncated"),
        (GEMINI, gemini("RECITATION"), "refused"),
        (GEMINI, gemini("SOMETHING_NEW"), "truncated"),
        (GEMINI, gemini("MALFORMED_RESPONSE"), "retry"),
        (GEMINI, BLOCKED, "refused"),
        (COHERE, cohere("MAX_TOKENS"), "truncated"),
        (COHERE, cohere("ERROR"), "retry"),
        (COHERE, cohere("TIMEOUT"), "retry"),
        (PRO, responses({"type": "refusal", "refusal": "No."}), "refused"),
        (PRO, responses(SAID, "incomplete"), "truncated"),
        ("ollama_chat/m", ollama("length"), "truncated"),
    ],
)
def test_a_providers_own_finish_reason_decides(provider, tmp_path, name, answer, right):
    provider.script, provider.answer = [answer], lambda _: WHOLE[name]
    status = call(served(provider, name), tmp_path)[0].reply.status
    assert (status, len(provider.asked)) == (("ok", 2) if right == "retry" else (right, 1))


def test_geminis_thoughts_are_counted(provider, tmp_path):
    provider.script = [gemini("STOP")]
    assert call(served(provider, GEMINI), tmp_path)[0].reply.usage.completion_tokens == 1850


def test_what_litellm_adds_to_a_request_is_recorded(provider, tmp_path):
    provider.script = [anthropic("end_turn")]
    own = call(served(provider, CLAUDE, reasoning_effort="low"), tmp_path)[0].raw["retold"]
    assert own["sent"] == provider.requests[0]
    assert own["sent"]["max_tokens"] > own["sent"]["thinking"]["budget_tokens"]
    assert own["sent_to"].startswith(provider.url)
    assert os.environ["LITELLM_OFFLINE_MODE"] == "true"


class Shaped(Task, frozen=True):
    answer_format = JsonSchema("codes", {"type": "object", "properties": {}})


def test_a_schema_that_is_met_through_a_tool_is_a_whole_reply(provider, tmp_path):
    tool = {"type": "tool_use", "id": "1", "name": "json_tool_call", "input": {"p1": True}}
    provider.script = [anthropic("tool_use", tool)]
    model = served(provider, "anthropic/claude-3-haiku-20240307")
    [stored] = call_all(dispatcher_for(model, tmp_path), [ask("Code.", task=Shaped())])
    assert (stored.reply.status, stored.reply.text) == ("ok", '{"p1": true}')


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        (CLAUDE, "ANTHROPIC_BASE_URL"),
        ("claude-haiku-4-5", "ANTHROPIC_API_BASE"),
        ("openai/gpt-5.4-mini", "OPENAI_API_BASE"),
    ],
)
def test_a_variable_cannot_redirect_the_calls(provider, tmp_path, monkeypatch, name, variable):
    monkeypatch.setenv(variable, provider.url)
    with pytest.raises(RetoldError, match=f"{variable} is set"):
        call(Model("litellm", name), tmp_path)
    assert not provider.requests


def test_ollamas_flattened_prompts_are_never_sent(provider, tmp_path):
    with pytest.raises(RetoldError, match="ollama_chat/m"):
        call(served(provider, "ollama/m"), tmp_path)
    assert not provider.requests


@pytest.mark.parametrize(
    ("name", "answer", "settings", "said"),
    [
        ("anthropic/claude-opus-5", anthropic("end_turn"), {}, "max tokens = 128000"),
        (
            "gemini/gemini-3.8-flash",
            gemini("STOP"),
            {"reasoning_effort": "none"},
            'thinkingConfig.thinkingLevel = "low"',
        ),
    ],
)
def test_the_methods_state_what_litellm_sent(provider, tmp_path, name, answer, settings, said):
    provider.answer, model = lambda _: answer, served(provider, name, **settings)
    messages = (Message("system", "Be a nurse."), Message("user", "Hello."))
    stored = call_all(dispatcher_for(model, tmp_path), [replace(ask(""), messages=messages)])
    study = Study("test", 1, {"lab": model}, {}, {})
    text = "; ".join(settings_of(model, sent_to_models(study, [("lab", stored[0])])["lab"]))
    assert said in text
    assert not re.search("none|nurse|Hello", text)
