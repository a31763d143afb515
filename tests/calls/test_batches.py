"""Batches, through each provider's SDK, with the faults that can befall them."""

import asyncio
import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import pytest
import yaml
from msgspec.structs import replace

from retold import api
from retold.backends import hosted
from retold.calls import early_stop
from retold.calls.batching import link
from retold.calls.batching.pending import PendingBatches
from retold.calls.store import Store
from retold.errors import RetoldError
from retold.paths import RESPONSES
from retold.workflow.admission import admit
from retold.workflow.batching import StudyBatches
from support.batch_provider import KEY, MODELS, BatchProvider, Held, run_once, run_to_end
from support.provider import PROBE, completion, failure, reset, retell
from support.study import Study, chain

BOTH = pytest.mark.parametrize("api_name", ["openai", "anthropic"])
SECRET = "sk-a-key-of-the-lab"
PRICE = {"input": 1, "output": 2}
# For 100 tokens in and 20 out, at half of that price.
REPLY_COST = 70e-6


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("LAB_KEY", SECRET)
    monkeypatch.setattr(link, "GRACE", 0)
    monkeypatch.setattr(link, "LOOK_EVERY", 0.01)
    with BatchProvider() as server:
        yield server


def study_on(provider, folder, api_name="openai", chains=4, steps=1, model=(), **top):
    entry = MODELS[api_name](provider) | KEY | {"batch": True, "max_tokens": 99, "price": PRICE}
    experiments = {"mood": chain(chains=chains, steps=steps)}
    return Study(folder, {"lab": entry | dict(model)}, top.pop("experiments", experiments), **top)


def store_of(study):
    return Store(study / RESPONSES)


def bought_once(provider, calls):
    return (len(provider.billed), set(provider.billed.values()), provider.asked) == (calls, {1}, [])


async def done_but_unanswered(request, step):
    await step(request)
    return reset(request)


def answered_with(*arguments, **headers):
    return lambda request, step: failure(*arguments, **headers)(request)


@pytest.mark.parametrize("api_name", MODELS)
def test_a_study_is_the_same_in_batches_at_half_the_price(provider, tmp_path, api_name):
    experiments = {
        "mood": chain(chains=2, steps=2),
        "roles": chain(chains=1, steps=2, personas=["poet"]),
    }
    given = {"experiments": experiments, "shard_size": 2, "personas": {"poet": 'Say "é" \\.'}}
    plain = study_on(provider, tmp_path / "plain", api_name, model={"batch": False}, **given)
    ordinary = run_once(plain)
    sent, provider.requests = provider.requests, []
    study = study_on(provider, tmp_path / "batch", api_name, **given)
    batched = run_to_end(study)

    def without_price(rows):
        return [replace(it, cost=None, created=None) for it in rows]

    assert without_price(batched) == without_price(ordinary)
    assert [it.cost for it in batched] == pytest.approx([it.cost / 2 for it in ordinary])
    # Three jobs, of two experiments, share each step's batch.
    assert (provider.sizes, provider.prompts) == ([3, 3], [PROBE])
    bodies = [body for it in provider.batches.values() for body in it.requests.values()]
    assert [it for it in bodies if it not in sent] == []
    for it in store_of(plain):
        own = store_of(study).get(it.key)
        assert (own.passed_on, own.parents) == (it.passed_on, it.parents)
        assert own.raw["retold"].get("sent") == it.raw.get("retold", {}).get("sent")
    assert all(SECRET in str(headers) for _, _, headers in provider.steps)
    assert not api.pending(study.folder)


def test_azure_is_sent_its_batch_deployment_and_its_version(provider, tmp_path):
    run_to_end(study_on(provider, tmp_path, "azure", model={"batch_deployment": "slow"}))
    assert {it["model"] for it in provider.batches["batch_0"].requests.values()} == {"slow"}
    paths = {path for step, path, _ in provider.steps if step == "create"}
    assert paths == {"/openai/batches?api-version=2025-04-01-preview"}


class Killed(BaseException):
    pass


class Killer:
    """From its nth boundary on, a run can neither send anything nor change a file."""

    def __init__(self, monkeypatch):
        self.left = float("inf")
        for name in ("replace", "link", "unlink"):
            monkeypatch.setattr(os, name, self._guarded(getattr(os, name)))
        send = httpx2.AsyncClient.send

        async def guarded(client, request, **options):
            if "batches" not in request.url.path and "files" not in request.url.path:
                return await send(client, request, **options)
            self._boundary()
            response = await send(client, request, **options)
            self._boundary()
            return response

        monkeypatch.setattr(httpx2.AsyncClient, "send", guarded)

    def _guarded(self, change):
        def guarded(*paths, **options):
            name = str(paths[-1])
            if "responses" in name and not name.endswith((".tmp", ".lock")):
                self._boundary()
            return change(*paths, **options)

        return guarded

    def _boundary(self):
        self.left -= 1
        if self.left < 0:
            raise Killed


@BOTH
def test_a_kill_at_any_boundary_bills_each_call_once(provider, tmp_path, monkeypatch, api_name):
    # There is room for one batch at its worst, and not for two.
    study = study_on(provider, tmp_path, api_name, chains=2, budget=0.0015)
    checked, killer, rng = admit(tmp_path), Killer(monkeypatch), random.Random(7)
    for boundary in range(100):
        killer.left = float("inf")
        shutil.rmtree(study / RESPONSES, ignore_errors=True)
        provider.batches.clear()
        provider.billed.clear()
        provider.requests.clear()
        kills = 0
        # The run that recovers is killed too, at a point drawn by the seed.
        for killer.left in (boundary, rng.randrange(12), float("inf")):
            try:
                responses = run_to_end(study, checked)
                break
            except Killed:
                kills += 1
        killer.left = float("inf")
        assert (boundary, provider.sizes, len(responses)) == (boundary, [2], 2)
        assert bought_once(provider, 2)
        budget = StudyBatches(checked, tmp_path)._budget()
        assert budget.total() == pytest.approx(2 * REPLY_COST * (1 + provider.probes))
        if not kills:
            break
    assert 15 < boundary < 99


@pytest.mark.parametrize("api_name", ["openai", "anthropic", "xai"])
@pytest.mark.parametrize(
    "fault",
    [
        done_but_unanswered,
        lambda request, _: reset(request),
        answered_with(500),
        answered_with(429),
    ],
)
def test_a_create_that_fails_makes_one_batch(provider, tmp_path, api_name, fault):
    provider.faults["create"] = [fault]
    run_to_end(study_on(provider, tmp_path, api_name))
    assert provider.sizes == [4]
    assert bought_once(provider, 4)


@BOTH
def test_a_batch_that_appears_after_a_time_out_is_found(provider, tmp_path, monkeypatch, api_name):
    async def late(request, step):
        await request.read()
        await asyncio.sleep(1.3)
        return await step(request)

    monkeypatch.setattr(link, "GRACE", 20)
    monkeypatch.setattr(link, "LOOK_EVERY", 0.2)
    provider.faults["create"] = [late]
    run_to_end(study_on(provider, tmp_path, api_name, model={"timeout": 1}))
    assert provider.sizes == [4]


def test_a_colleagues_batch_of_the_same_size_is_not_taken_or_cancelled(provider, tmp_path):
    def theirs_arrives(request, step):
        for name, size in (("same", 4), ("a", 1), ("b", 1)):
            requests = {f"{name}{n}": {"messages": "Hello."} for n in range(size)}
            provider.batches[name] = Held(name, requests, {"requests": []})
        return reset(request)

    provider.faults["create"], provider.holding = [theirs_arrives], True
    study = study_on(provider, tmp_path, "anthropic")
    assert run_once(study) is None
    assert "somebody else's" in api.cancel(tmp_path).problems[0].cause
    assert provider.batches["same"].status == "in_progress"
    provider.holding = False
    assert len(run_to_end(study)) == 4
    assert provider.sizes == [4, 1, 1, 4]


@BOTH
def test_an_expired_batch_keeps_its_replies_and_sends_the_rest(provider, tmp_path, api_name):
    study = study_on(provider, tmp_path, api_name, model={"retries": 0})
    run_once(study)
    provider.end(provider.batches["batch_0"], "expired", answered=1)
    assert len(run_to_end(study)) == 4
    assert provider.sizes == [4, 3]
    assert bought_once(provider, 4)


@BOTH
def test_repeated_foreign_and_broken_lines_change_nothing(provider, tmp_path, api_name):
    stranger = json.dumps({"custom_id": "../x", "response": {"body": completion("Hi.")}})
    provider.mangle = lambda lines: ["", "[1]", lines[0][:40], stranger, *lines, *lines]
    study = study_on(provider, tmp_path, api_name)
    assert len(run_to_end(study)) == 4
    assert bought_once(provider, 4)
    assert not list(store_of(study).spares())


@BOTH
def test_a_missing_line_is_fetched_again_before_it_is_bought_again(provider, tmp_path, api_name):
    cuts = [1, 0, 1, 1, 1, 0]
    provider.mangle = lambda lines: lines[cuts.pop(0) :]
    study = study_on(provider, tmp_path, api_name, steps=2, budget=1)
    assert len(run_to_end(study)) == 8
    assert provider.sizes == [4, 4, 1]
    # The lost reply was billed, and the budget says so.
    assert api.plan(tmp_path).budget_used > 9 * REPLY_COST + 140e-6


@BOTH
def test_a_lines_failure_is_sorted_as_an_ordinary_calls_is(provider, tmp_path, api_name):
    blocked = 400, "Output blocked by content filtering policy"
    faults = [blocked, (500, "Oops."), (400, "The prompt is too long."), None]
    provider.failing = lambda _: faults.pop(0) if faults else None
    study = study_on(provider, tmp_path, api_name)
    with pytest.raises(RetoldError, match=r"(?s)too long.*got no reply.*chain \d.*Shorten"):
        run_to_end(study)
    assert provider.sizes == [4, 1]
    assert sorted(it.reply.status for it in store_of(study) if it.is_data) == [
        "ok",
        "ok",
        "refused",
    ]
    assert len(list((study / RESPONSES).glob("failed/*"))) == 1


def test_a_call_that_always_fails_is_given_up(provider, tmp_path):
    provider.failing = lambda _: (500, "Oops.")
    with pytest.raises(RetoldError, match="failed in 2 batches"):
        run_to_end(study_on(provider, tmp_path, model={"retries": 1}))


def test_a_barred_account_stores_no_refusal(provider, tmp_path):
    study = study_on(provider, tmp_path)
    run_once(study)
    provider.failing = lambda _: (400, "invalid_prompt")
    provider.script = [failure(400, "invalid_prompt")]
    with pytest.raises(RetoldError, match="even a harmless prompt"):
        run_once(study)
    assert not any(it.is_data for it in store_of(study))


def test_a_failed_batch_says_why_and_a_full_queue_halves_it(provider, tmp_path):
    def fail(name, code):
        provider.batches[name].status = "failed"
        provider.batches[name].errors = {"data": [{"code": code, "message": "No."}]}

    study = study_on(provider, tmp_path, chains=8)
    run_once(study)
    fail("batch_0", "model_not_found")
    with pytest.raises(RetoldError, match=r"turned down.*model_not_found"):
        run_once(study)
    run_once(study)
    fail("batch_1", "token_limit_exceeded")
    provider.faults["create"] = [answered_with(400, "token_limit_exceeded")]
    run_to_end(study)
    assert provider.sizes == [8, 8, 2, 2, 2, 2]
    assert bought_once(provider, 8)


def test_an_outage_leaves_a_batch_pending_and_a_deleted_one_is_not_bought_unasked(
    provider, tmp_path
):
    study = study_on(provider, tmp_path, model={"retries": 1}, budget=1)
    run_once(study)
    provider.faults["look"] = [answered_with(503)] * 2
    assert run_once(study) is None
    provider.batches.clear()
    with pytest.raises(RetoldError, match="retold cancel --forget"):
        run_once(study)
    reserved = api.plan(tmp_path).budget_used
    assert "given up: 1" in study.here("cancel", "--forget")
    assert api.plan(tmp_path).budget_used == pytest.approx(reserved)
    assert len(run_to_end(study)) == 4


@BOTH
def test_cancelling_keeps_what_was_answered(provider, tmp_path, api_name):
    provider.holding = True
    study = study_on(provider, tmp_path, api_name)
    run_once(study)
    study.set("models.lab.batch", False)
    assert (run_once(study), provider.asked) == (None, [])
    assert "Replies kept: 2" in study.here("cancel")
    assert len(run_once(study)) == 4
    assert (len(provider.billed), len(provider.asked)) == (2, 2)


def test_two_runs_at_once_send_one_batch(provider, tmp_path):
    study = study_on(provider, tmp_path)
    provider.faults["upload"] = [answered_with(400)]
    with pytest.raises(RetoldError, match="while retold was sending a batch"):
        run_once(study)
    checked = admit(tmp_path)
    with ThreadPoolExecutor() as threads:
        for step in (StudyBatches.send, StudyBatches.receive):
            list(threads.map(step, [StudyBatches(checked, tmp_path) for _ in range(3)]))
    assert (provider.sizes, len(run_once(study))) == ([4], 4)


def test_a_study_can_move_but_not_change_while_it_waits(provider, tmp_path):
    provider.holding = True
    run_once(study_on(provider, tmp_path / "a"))
    shutil.rmtree(tmp_path / "a/.snakemake")
    (tmp_path / "a").rename(tmp_path / "b")
    study = Study(tmp_path / "b")
    study.edit("config/config.yaml", '"mood"', '"moods"')
    assert "4 calls in that batch are no longer the study's" in study.here("check")
    provider.holding = False
    StudyBatches(admit(study.folder), study.folder).receive()
    assert "--keep-replies" in study.here("check")
    study.edit("config/config.yaml", '"moods"', '"mood"')
    assert len(run_once(study)) == 4
    assert bought_once(provider, 4)


def test_batches_can_be_turned_on_under_a_lock(provider, tmp_path):
    study = study_on(provider, tmp_path, model={"batch": False})
    study.here("lock")
    study.set("models.lab.batch", True)
    assert (len(run_to_end(study)), provider.sizes) == (4, [4])
    assert "It matches its preregistration" in study.here("check")


@pytest.mark.parametrize("preset", ["survey", "network", "game", "population"])
def test_every_kind_takes_the_batches_that_plan_says(provider, tmp_path, preset):
    study = Study(tmp_path)
    study.here("init", ".", "--preset", preset)
    config = yaml.safe_load((study / "config/config.yaml").read_text())
    first = next(iter(config["experiments"]))
    entry = MODELS["openai"](provider) | {"batch": True}
    own = config["experiments"][first]
    own |= {name: 2 for name in ("chains", "steps", "games", "rounds", "repeats") if name in own}
    config["experiments"], config["coder"] = {first: own}, {"kind": "lexical"}
    study.write_config(config | {"models": dict.fromkeys(config["models"], entry)})
    provider.answer = lambda prompt: str(own["actions"][0]) if "actions" in own else retell(prompt)
    planned = [it for it in api.plan(tmp_path).models if it.calls.high]
    run_to_end(study)
    assert len(provider.batches) == sum(it.batch_days for it in planned)
    assert set(provider.billed.values()) == {1}


def test_the_budget_reserves_a_whole_batch_first(provider, tmp_path):
    study = study_on(provider, tmp_path, budget=0.001)
    with pytest.raises(RetoldError, match="a batch of 4 calls to 'lab' could cost"):
        run_once(study)
    assert not provider.batches
    study.set("budget", 1)
    run_once(study)
    (study / RESPONSES / "budget-1.log").unlink()
    [batch] = api.pending(tmp_path)
    assert batch.reserved > 4 * REPLY_COST
    assert api.plan(tmp_path).budget_used == pytest.approx(batch.reserved + 140e-6)


@pytest.mark.parametrize(("limit", "sizes"), [({"calls": 3}, [3, 3, 1]), ({"size": 9}, [1] * 7)])
def test_calls_are_split_within_the_limits(provider, tmp_path, monkeypatch, limit, sizes):
    terms = hosted.OPENAI_TERMS._replace(**limit)
    monkeypatch.setitem(hosted.BATCHES, "openai", (terms, "OpenAIBatches"))
    run_once(study_on(provider, tmp_path, chains=7))
    assert provider.sizes == sizes


def test_a_large_batch_is_tried_first(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(early_stop, "SMALL_BATCH", 10)
    assert len(run_to_end(study_on(provider, tmp_path / "sound", chains=30, steps=2))) == 60
    assert (len(provider.asked), provider.sizes) == (3, [30, 27])
    provider.answer = lambda prompt: "OK" if prompt == PROBE else completion("", "length")
    with pytest.raises(RetoldError, match="8 of the first 8 replies"):
        run_once(study_on(provider, tmp_path / "hopeless", chains=30))
    assert len(provider.batches) == 2


def test_a_judges_verdicts_share_a_batch_and_ask_for_as_many_tokens_as_are_allowed(
    provider, tmp_path
):
    def answer(prompt):
        listed = [{"token": it, "logprob": -0.7} for it in ("A", "B", "OK")]
        reply = completion("OK" if prompt == PROBE else "A" if "(A)" in prompt else retell(prompt))
        first = {"token": reply["choices"][0]["message"]["content"], "logprob": -0.7}
        reply["choices"][0]["logprobs"] = {"content": [first | {"top_logprobs": listed}]}
        return reply

    (tmp_path / "q.csv").write_text("id,text\n1,Why rain?\n2,Why snow?\n")
    judge = {"kind": "judge", "questions": "q.csv", "answers": ["lab", "lab"], "judges": ["lab"]}
    study = study_on(provider, tmp_path, model={"probabilities": True}, experiments={"j": judge})
    provider.answer = answer
    run_once(study)
    provider.script = [failure(400, "top_logprobs must be at most 5")]
    verdicts = [it for it in run_to_end(study) if it.role == "verdict"]
    assert provider.sizes == [4, len(verdicts)]
    assert {it["top_logprobs"] for it in provider.batches["batch_1"].requests.values()} == {5}
    assert all(it.probabilities for it in verdicts)


def test_status_warns_before_the_provider_deletes_replies(provider, tmp_path):
    study = study_on(provider, tmp_path)
    run_once(study)
    said = study.here("status")
    assert "Pending:   4 calls to 'lab'" in said
    assert "warning" not in said
    pending = PendingBatches(store_of(study))
    pending.save(replace(next(iter(pending)), sent=datetime.now(UTC) - timedelta(25)))
    assert "warning: The provider will delete 4 replies" in study.here("status")


def test_the_first_format_of_a_pending_batch_is_fetched(provider, tmp_path):
    study = study_on(provider, tmp_path)
    folder = study / RESPONSES / "batches"
    shutil.copytree(Path(__file__).parents[1] / "samples/batches-1", folder)
    [batch] = PendingBatches(store_of(study))
    study.set("models.lab.base_url", batch.model.base_url)
    study.set("models.lab.moved_to", provider.url)
    requests = dict.fromkeys(batch.keys, "A wasp stung Ada.")
    provider.batches[batch.id] = Held(batch.id, requests, {})
    assert StudyBatches(admit(tmp_path), tmp_path).receive().ended[0][1] == len(batch.keys)
    assert sorted(store_of(study).keys()) == sorted(batch.keys)
    (folder / f"{batch.label}.json").write_text('{"format": 1, "keys": [')
    assert "record of a pending batch is damaged" in study.here("cancel", fails=True)


def test_plan_sets_the_prices_side_by_side(provider, tmp_path):
    coder = {"kind": "llm", "model": "lab"}
    study = study_on(provider, tmp_path, steps=3, coder=coder)
    [it] = api.plan(tmp_path).models
    assert it.prices["batch"] == it.prices["flex"] == it.cost
    assert it.cost.high == pytest.approx(it.prices["ordinary"].high / 2)
    assert "4 days (96 hours)" in study.here("plan")


def test_flex_changes_no_key_and_waits_longer(provider, tmp_path):
    study = study_on(provider, tmp_path, model={"batch": False, "flex": True})
    assert {it.cost for it in run_once(study)} == {REPLY_COST}
    assert {it["service_tier"] for it in provider.requests} == {"flex"}
    assert admit(tmp_path).run_settings.access["lab"].timeout == 900
    study.set("models.lab.flex", False)
    assert api.plan(tmp_path).calls.high == 0


@pytest.mark.parametrize(
    ("api_name", "model", "said"),
    [
        ("anthropic", {"batch": False, "flex": True}, "no flex tier"),
        ("litellm", {"model": "gemini/gemini-2.5-flash"}, "cannot send batches"),
        ("openai", {"flex": True}, "both `batch` and `flex`"),
    ],
)
def test_a_tier_that_a_provider_lacks_is_refused(provider, tmp_path, api_name, model, said):
    assert said in study_on(provider, tmp_path, api_name, model=model).here("check", fails=True)


def test_connect_makes_one_call_and_names_a_bad_key(provider, tmp_path):
    study = study_on(provider, tmp_path)
    assert "'lab' answered, as loopback-1" in study.here("check", "--connect")
    assert (provider.prompts, study.replies()) == ([PROBE], {})
    provider.script = [failure(401, f"Incorrect API key: {SECRET}")]
    said = study.here("check", "--connect", fails=True)
    assert "Check the key in LAB_KEY" in said
    assert SECRET not in said
