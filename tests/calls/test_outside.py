"""Where a provider, a router or litellm treats a setting otherwise than the config suggests."""

import re
from datetime import date
from math import log

import pytest
from aiohttp import web
from msgspec.structs import replace
from ruamel.yaml import YAML

from retold.backends import listed
from retold.calls.budget import Budget
from retold.calls.keys import build_call
from retold.calls.probabilities import FEW_LISTED
from retold.calls.records import Message, OneLabel, Task
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.errors import RetoldError
from retold.paths import BUNDLE, RESPONSES
from retold.study.load import load_study
from retold.study.records import Model, Price
from support.calling import ask, call, call_all, cases, dispatcher_for, model_at
from support.provider import answering, completion, failure
from support.study import Study, chain
from support.surveys import items, survey

IGNORES_TEMPERATURE, RETIRED = "gemini/gemini-3.8-flash", "gpt-4-0613"
both_sdks = pytest.mark.parametrize("backend", ["openai", "litellm"])


class YesOrNo(Task, frozen=True):
    answer_format = OneLabel(("Yes", "No"))


def listing(**chances):
    top = [{"token": token, "logprob": log(chance)} for token, chance in chances.items()]
    body = completion(top[0]["token"])
    body["choices"][0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
    return body


def set_today(monkeypatch, *day):
    monkeypatch.setattr(listed, "date", type("Day", (date,), {"today": lambda: date(*day)}))


@pytest.mark.parametrize(
    "entry",
    [
        {"backend": "litellm", "model": IGNORES_TEMPERATURE},
        {"backend": "litellm", "model": "openrouter/google/gemini-3.8-flash"},
        {"backend": "openai", "model": "anthropic/claude-opus-4.8"},
    ],
)
def test_check_refuses_a_temperature_that_does_nothing(provider, tmp_path, entry):
    models = {"lab": entry | {"base_url": provider.url}}
    study = Study(tmp_path, models, {"mood": chain(temperatures=[0.2, 1.5])})
    assert re.search(
        r"config.yaml:\d+: .*ignores or rejects `temperature`", study.here("check", fails=True)
    )
    study.set("experiments.mood", chain())
    assert "is valid" in study.here("check")


def test_such_a_setting_is_refused_only_for_new_calls(provider, tmp_path, monkeypatch):
    model = Model("openai", "gemini-3.8-flash", base_url=provider.url)
    asks = [replace(ask("Hello.", n), temperature=0.2) for n in range(2)]
    with monkeypatch.context() as earlier:
        earlier.setattr(listed, "abilities", lambda _: {})
        stored = call_all(dispatcher_for(model, tmp_path), asks[:1])
    assert call_all(dispatcher_for(model, tmp_path), asks[:1]) == stored
    with pytest.raises(RetoldError, match=r"models\.lab\.temperature: .*ignores"):
        call_all(dispatcher_for(model, tmp_path), asks)
    assert len(provider.requests) == 1


def test_a_setting_that_is_lost_on_the_way_stops_the_run(provider, tmp_path, monkeypatch):
    import litellm

    async def dropping(temperature, **request):
        return await complete(**request)

    complete = litellm.acompletion
    monkeypatch.setattr(litellm, "acompletion", dropping)
    with pytest.raises(RetoldError, match="`temperature` is not sent"):
        call(model_at(provider, "litellm", temperature=0.2), tmp_path, count=9)
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    "model",
    [
        Model("openai", "lab/m", base_url="https://openrouter.ai/api/v1"),
        Model("litellm", "openrouter/lab/m"),
    ],
)
def test_openrouter_is_asked_to_require_the_parameters(provider, tmp_path, model):
    given = {"temperature": 0.2, "max_tokens": 9, "parameters": {"provider": {"sort": "price"}}}
    [stored] = call(replace(model, settings=given), tmp_path, moved_to=provider.url)
    wanted = {"require_parameters": True, "sort": "price"}
    assert provider.requests[0]["provider"] == stored.raw["retold"]["sent"]["provider"] == wanted
    assert provider.requests[0]["max_tokens"] == 9
    assert stored.request.settings["provider"] == {"sort": "price"}


@pytest.mark.parametrize("name", ["gpt-5.4-mini", "openai/gpt-5.4-mini", "azure/gpt-5.4-mini"])
def test_probabilities_work_where_a_server_lists_few_tokens(provider, tmp_path, name):
    refusal = answering(400, cases("36")[1]["body"])
    provider.answer = lambda _: (
        refusal if provider.requests[-1]["top_logprobs"] > 5 else listing(Yes=0.99, Sure=0.002)
    )
    backend, key = "litellm" if "/" in name else "openai", "LOOPBACK_KEY"
    model = Model(backend, name, base_url=provider.url, settings={"probabilities": True})
    asks = [ask("Is it?", n, YesOrNo()) for n in range(4)]
    stored = call_all(dispatcher_for(model, tmp_path, api_key_env=key), asks)
    assert [it["top_logprobs"] for it in provider.requests] == [20, 5, 5, 5, 5]
    assert stored[0].raw["retold"]["sent"]["top_logprobs"] == 5
    assert stored[0].request.settings["top_logprobs"] == 20
    assert stored[0].key == build_call(asks[0], model, 1, "").key


@pytest.fixture(autouse=True)
def loopback_key(monkeypatch):
    monkeypatch.setenv("LOOPBACK_KEY", "loopback-key")


@pytest.mark.parametrize(
    ("chances", "most", "doubt"),
    [
        ({"Yes": 0.99, "Sure": 0.002}, 0.002, None),
        ({"Yes": 0.999}, 0.001, None),
        ({"Yes": 1.0}, 1e-6, None),
        ({"Yes": 0.6}, 0.4, FEW_LISTED),
    ],
)
def test_an_unlisted_label_is_under_the_least_listed(provider, tmp_path, chances, most, doubt):
    provider.script = [listing(**chances)]
    dispatcher = dispatcher_for(model_at(provider, probabilities=True), tmp_path)
    reply = call_all(dispatcher, [ask("Is it?", 1, YesOrNo())])[0].reply
    assert 0 < reply.probabilities["No"] < most
    assert sum(reply.probabilities.values()) == pytest.approx(1)
    assert reply.doubt == doubt


def test_a_retired_model_is_refused_only_where_it_has_calls_to_make(
    provider, tmp_path, monkeypatch
):

    entry = {"backend": "openai", "model": RETIRED, "moved_to": provider.url}
    study = survey(tmp_path, {"lab": entry | {"api_key_env": "LOOPBACK_KEY"}}, items(2), repeats=2)
    set_today(monkeypatch, 2025, 1, 1)
    assert "retired" not in study.here("check")
    set_today(monkeypatch, 2026, 9, 1)
    assert f"{RETIRED} will be retired on 2026-10-23" in study.here("check")
    [batch] = plan_batches(load_study(tmp_path).study, "", 100).values()
    access = {"moved_to": provider.url, "api_key_env": "LOOPBACK_KEY"}

    def run():
        dispatcher = dispatcher_for(batch.models["lab"], tmp_path / RESPONSES, **access)
        return run_units(units_of(batch, tmp_path), dispatcher, "test")

    first = run()
    set_today(monkeypatch, 2026, 10, 24)
    assert run() == first
    assert "warning: " in (said := study.here("check")) and "was retired on 2026-10-23" in said
    study.set("experiments.frames.repeats", 4)
    assert re.search(r"config.yaml:\d+: gpt-4-0613 was retired", study.here("check", fails=True))
    with pytest.raises(RetoldError, match="was retired"):
        call(batch.models["lab"], tmp_path / RESPONSES, **access)
    assert len(provider.requests) == 8
    # A server of your own may use any name.
    call(Model("openai", RETIRED, base_url=provider.url), tmp_path / "own")


def used(**more):
    return {"usage": {"prompt_tokens": 1000, "completion_tokens": 100, **more}}


@both_sdks
@pytest.mark.parametrize(
    ("asked", "reply", "dollars"),
    [
        (None, used(), 0.002),
        ("priority", used(), 0.004),
        ("flex", used() | {"service_tier": "flex"}, 0.001),
        ("priority", used() | {"service_tier": "default"}, 0.002),
        (None, used() | {"service_tier": "priority"}, 0.004),
        (None, used(prompt_tokens_details={"cache_write_tokens": 800}), 0.0022),
        (None, used(cost=0.6), 0.6),
        (None, used(cost=0.1, is_byok=True, cost_details={"upstream_inference_cost": 2}), 2.1),
        (None, used(cost="a lot"), 0.002),
    ],
)
def test_the_budget_counts_what_is_billed(provider, tmp_path, backend, asked, reply, dollars):
    provider.script = [completion("Fine.") | reply]
    parameters = {"service_tier": asked} if asked else {}
    name = "openai/gpt-5.4-mini" if backend == "litellm" else "loopback"
    model = replace(model_at(provider, backend, max_tokens=100, parameters=parameters), model=name)
    [stored] = call(model, tmp_path, budget=5, price=Price(1, 10))
    assert stored.cost == Budget(5, Store(tmp_path), {}).total() == pytest.approx(dollars)


@pytest.mark.parametrize(("reply", "each"), [({"service_tier": "priority"}, 0.002), ({}, 0.01)])
def test_dearer_calls_do_not_pass_the_budget_at_any_concurrency(provider, tmp_path, reply, each):
    usage = {"prompt_tokens": 1, "completion_tokens": 100} | ({} if reply else {"cost": each})
    provider.answer = lambda _: completion("Fine.") | reply | {"usage": usage}
    model, access = model_at(provider, max_tokens=100), {"price": Price(0, 10), "concurrency": 99}
    with pytest.raises(RetoldError, match="is reached"):
        call(model, tmp_path, count=99, budget=0.055, **access)
    assert 0.04 < each * len(provider.requests) <= 0.055


@pytest.mark.parametrize("signed_in_by", ["key", "Entra"])
def test_the_documented_azure_config_works(provider, tmp_path, monkeypatch, signed_in_by):
    def answer(request):
        seen.append(request)
        return web.json_response(completion("Fine.", model="gpt-5.4-mini"))

    page = (BUNDLE / "docs/azure.md").read_text()
    entry = YAML().load(page.split("```")[1].removeprefix("yaml"))["models"]["gpt"]
    entry["base_url"], seen, provider.script = provider.root, [], [answer]
    for name in ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    variable = entry["api_key_env"] if signed_in_by == "key" else "AZURE_AD_TOKEN"
    monkeypatch.setenv(variable, "loopback-secret")
    if signed_in_by == "Entra":
        del entry["api_key_env"]
    assert "is valid" in Study(tmp_path, {"lab": entry}, budget=1).here("check")
    model = load_study(tmp_path).study.models["lab"]
    [stored] = call(model, tmp_path / "replies", api_key_env=entry.get("api_key_env"))
    [request] = seen
    assert request.path == "/openai/deployments/my-deployment/chat/completions"
    assert request.query["api-version"] == entry["parameters"]["api_version"]
    header = "api-key" if signed_in_by == "key" else "Authorization"
    assert request.headers[header].endswith("loopback-secret")
    assert stored.cost == pytest.approx((100 * 0.75 + 20 * 4.5) / 1e6)
    assert not {"api_version", "base_model"} & set(provider.requests[0])


def test_azures_whole_address_gets_advice(provider, tmp_path):
    address = f"{provider.root}/openai/deployments/d/chat/completions?api-version=2024-10-21"
    study = Study(
        tmp_path, {"lab": {"backend": "litellm", "model": "azure/d", "base_url": address}}
    )
    assert re.search(r"parameters\.api_version", study.here("check", fails=True))


NO_TEMPERATURE = "Unsupported value: 'temperature' does not support 0.2 with this model."
NO_EFFORT = r"models\.lab\.reasoning_effort: none"


@pytest.mark.parametrize(
    ("name", "settings", "message", "said", "unsaid"),
    [
        ("gpt-5.5", {}, NO_TEMPERATURE, f"`temperatures`.*{NO_EFFORT}", "lab.temperature"),
        ("gpt-5.5", {"temperature": 0.2}, NO_TEMPERATURE, "remove models.lab.temperature", "Some"),
        ("gpt-5.5-pro", {}, NO_TEMPERATURE, "`temperatures`", "reasoning_effort"),
        ("m", {"reasoning_effort": "none"}, NO_TEMPERATURE, "`temperatures`", "reasoning_effort"),
        ("gpt-5.5", {"probabilities": True}, "'logprobs' is not supported.", NO_EFFORT, "Some"),
        ("m", {"probabilities": True}, "No top_logprobs here.", "lab.probabilities", "parameters"),
        (
            "m",
            {"probabilities": True, "parameters": {"top_logprobs": 10}},
            "top_logprobs must be at most 5.",
            "lab.parameters.top_logprobs",
            "lab.probabilities",
        ),
        ("m", {"parameters": {"service_tier": "x"}}, "Bad service_tier.", "parameters.ser", "Some"),
    ],
)
def test_advice_names_keys_that_fit(provider, tmp_path, name, settings, message, said, unsaid):
    provider.answer = lambda _: failure(400, message)
    model = replace(model_at(provider, **settings), model=name)
    with pytest.raises(RetoldError, match=said) as error:
        call_all(
            dispatcher_for(model, tmp_path), [replace(ask("Is it?", 1, YesOrNo()), temperature=0.2)]
        )
    assert unsaid not in error.value.problems[0].fix


@pytest.mark.parametrize(
    "refusal",
    [
        answering(400, cases("36")[0]["body"]),
        failure(400, "Unsupported value: 'messages[0].role' does not support 'system'."),
        failure(400, "Developer instruction is not enabled for models/gemma"),
        failure(400, "System messages are not allowed."),
        failure(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
    ],
)
def test_a_refused_system_message_is_blamed_on_the_persona(model, provider, tmp_path, refusal):
    provider.answer = lambda _: refusal if len(provider.requests[-1]["messages"]) > 1 else "OK"
    messages = (Message("system", "You are a night nurse."), Message("user", "Hello."))
    asks = [replace(ask("", n), messages=messages) for n in range(9)]
    with pytest.raises(RetoldError, match="Remove `personas`"):
        call_all(dispatcher_for(model, tmp_path), asks)
    assert len(provider.requests) == 1


def test_azure_with_no_way_to_sign_in_stops_at_once(provider, tmp_path, monkeypatch):
    for name in ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-azure")
    with pytest.raises(RetoldError, match=r"Check the key.*api_key_env"):
        call(Model("litellm", "azure/d", base_url=provider.root), tmp_path)
    assert not provider.requests


def test_a_study_is_not_locked_on_a_retired_model(tmp_path, monkeypatch):
    study = Study(tmp_path, {"lab": {"backend": "openai", "model": RETIRED}})
    set_today(monkeypatch, 2026, 10, 24)
    assert "was retired" in study.here("lock", fails=True)
    set_today(monkeypatch, 2026, 10, 1)
    assert "will be retired" in study.here("lock")
