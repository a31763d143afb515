"""Paid calls through the whole workflow, on a provider and a machine that fail."""

import asyncio
import os
import random
import re
import resource
import signal
import threading
import time

import pytest
from aiohttp import web

from retold import api
from retold.collecting.rows import Collected
from retold.core.files import read_json
from support.games import NAMING
from support.provider import completion, failure, not_json, reset, retell
from support.study import Study, chain, hosted

KEY = "sk-test-4f9a1c77d2e0b865"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("backend", ["openai", pytest.param("litellm", marks=pytest.mark.thorough)])
def test_a_fifth_of_requests_failing_changes_no_table(provider, tmp_path, backend):
    models = {"lab": hosted(provider, backend=backend, model="openai/loopback", concurrency=16)}
    clean, rough = (Study(tmp_path / name, models, {"mood": chain(chains=20)}) for name in "ab")
    clean.retold("run", "tables")
    rng = random.Random(1)
    faults = [
        failure(500),
        failure(503),
        failure(408),
        failure(429, retry_after_ms="20"),
        reset,
        not_json,
    ]
    provider.answer = lambda prompt: rng.choice(faults) if rng.random() < 0.2 else retell(prompt)
    rough.retold("run", "tables")
    assert len(provider.requests) > 2 * 60 + 8
    assert rough.tables() == clean.tables()


def test_twenty_kills_lose_no_reply_and_repeat_only_calls_in_flight(provider, tmp_path):
    rng, concurrency, calls = random.Random(1), 4, 250 * 3
    provider.latency = lambda: rng.uniform(0, 0.04)
    provider.answer = lambda prompt: retell(prompt, seed=len(provider.requests))
    study = Study(
        tmp_path, {"lab": hosted(provider, concurrency=concurrency)}, {"mood": chain(chains=250)}
    )
    stored, lost = {}, 0
    for kill in range(20):
        process = study.start("run", "collect", warm=True, process_group=0)
        if kill % 4:
            goal = len(provider.requests) + rng.randint(1, 30)
            wait_for(lambda goal=goal: len(provider.requests) >= goal)
        time.sleep(rng.uniform(0, 0.03 if kill % 4 else 1.2))
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        # A request that was already sent belongs to this round, not the next.
        time.sleep(0.2)
        wait_for(lambda: not provider.active)
        now = study.replies()
        assert stored.items() <= now.items()
        stored, lost_before, lost = now, lost, len(provider.requests) - len(now)
        assert lost - lost_before <= concurrency
    assert "stale lock is cleared" in study.retold("run", "collect")
    assert stored.items() <= study.replies().items()
    assert len(study.replies()) == calls == len(provider.requests) - lost


def test_agents_that_are_killed_go_on_from_the_replies_that_they_had(provider, tmp_path):
    """Each draw differs, so an agent that was asked again would change all who read it."""
    rng, concurrency = random.Random(1), 4

    def answer(prompt):
        if "points" in prompt:
            return rng.choice("QM")
        return f"The ferry sank near Oslo, and the choir won gold <{len(provider.requests)}>."

    provider.answer, provider.latency = answer, lambda: rng.uniform(0, 0.04)
    experiments = {
        "village": chain(agents=6, network="ring", chains=2, steps=5),
        "naming": NAMING | {"agents": 6, "rounds": 5, "games": 2},
    }
    stored, repeated = {}, 0
    study = Study(tmp_path, {"lab": hosted(provider, concurrency=concurrency)}, experiments)
    for goal in (20, 45, 80, 105):
        process = study.start("run", "collect", warm=True, process_group=0)
        wait_for(lambda goal=goal: len(provider.asked) >= goal)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        time.sleep(0.2)
        wait_for(lambda: not provider.active)
        assert stored.items() <= study.replies().items()
        stored, before = study.replies(), repeated
        repeated = len(provider.asked) - len(stored)
        assert repeated - before <= concurrency
    study.retold("run", "collect")
    assert stored.items() < study.replies().items()
    batches = (read_json(it, Collected) for it in tmp_path.glob("results/work/collected/*.json"))
    used = {it.key for batch in batches for it in batch.responses}
    assert used == set(study.replies())
    assert len(used) == 2 * 60 == len(provider.asked) - repeated


@pytest.mark.parametrize("how", ["Ctrl-C twice", "SIGKILL", "SIGTERM", "SIGINT"])
def test_an_interrupted_run_stores_the_replies_on_their_way(provider, tmp_path, how):
    provider.latency = lambda: 0.5
    study = Study(tmp_path, {"lab": hosted(provider)}, {"mood": chain(chains=40)})
    process = study.start("run", "collect", start_new_session=True)
    wait_for(lambda: len(provider.requests) >= 9)
    if how == "Ctrl-C twice":
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
    else:
        # To `retold run` alone, and not to its jobs.
        process.send_signal(signal.Signals[how])
        process.wait()
    assert "Traceback" not in process.communicate()[0]
    assert process.returncode != 0
    assert len(study.replies()) == len(provider.requests) < 60
    if how in ("Ctrl-C twice", "SIGKILL"):
        provider.latency = lambda: 0
        study.retold("run", "collect")
        assert len(provider.requests) == 120


def test_a_run_waits_for_the_replies_that_a_killed_one_is_still_storing(provider, tmp_path):
    may_answer = threading.Event()

    async def held(request):
        await asyncio.to_thread(may_answer.wait, 120)
        return web.json_response(completion("The ferry sank near Oslo."))

    provider.script = [held]
    study = Study(tmp_path, {"lab": hosted(provider)}, {"mood": chain(chains=2, steps=1)})
    killed = study.start("run", "collect")
    wait_for(lambda: provider.requests)
    killed.kill()
    killed.wait()
    assert api.progress(tmp_path).state == "running"
    again = study.start("run", "collect", warm=True)
    first_line = again.stdout.readline()
    may_answer.set()
    assert "Waiting for the last run" in first_line
    assert again.communicate() and killed.communicate() and again.returncode == 0
    assert len(provider.requests) == len(study.replies()) == 2
    assert api.progress(tmp_path).state == "finished"


def test_a_run_whose_reader_has_gone_stops_and_loses_nothing(provider, tmp_path):
    provider.latency = lambda: 0.5
    study = Study(tmp_path, {"lab": hosted(provider)}, {"mood": chain(chains=40)})
    process = study.start("run", "collect")
    wait_for(lambda: len(provider.requests) >= 9)
    process.stdout.close()
    assert process.wait(timeout=60) == 141
    wait_for(lambda: any(study.folder.glob(".snakemake/retold/failures/*")))
    assert len(study.replies()) == len(provider.requests) < 120


def test_a_reply_that_cannot_be_written_is_stored_by_the_next_run(provider, tmp_path):
    provider.script = ["Short.", "Long. " * 60_000]
    study = Study(tmp_path, {"lab": hosted(provider, concurrency=1)})

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    assert "Free some space" in study.retold("run", "collect", fails=True, preexec_fn=small_files)
    assert (len(provider.requests), len(study.replies())) == (2, 1)
    study.retold("run", "collect")
    assert len(provider.requests) == len(study.replies()) == 15


def test_two_processes_on_one_store_use_one_version_of_each_call(provider, tmp_path):
    provider.answer = lambda prompt: f"Draw {len(provider.requests)}."
    provider.latency = lambda: 0.3
    one, other = (
        Study(tmp_path / n, {"lab": hosted(provider)}, {"mood": chain(chains=30)}) for n in "ab"
    )
    (tmp_path / "store").mkdir()
    for study in (one, other):
        (study / "resources").mkdir()
        (study / "resources/responses").symlink_to(tmp_path / "store")
    for process in [study.start("run", "collect") for study in (one, other)]:
        assert process.communicate() and process.returncode == 0
    collected = "results/work/collected/chains-lab-1.json"
    assert read_json(one / collected, Collected) == read_json(other / collected, Collected)
    assert len(one.replies()) == 90 < len(provider.requests)
    assert len(list(tmp_path.glob("store/spare/*.json"))) == len(provider.requests) - 90


def test_limits_and_the_budget_hold_across_parallel_jobs(provider, tmp_path):
    provider.latency = lambda: 0.15
    lab = hosted(
        provider, concurrency=4, parallel_jobs=2, max_tokens=20, price={"input": 10, "output": 10}
    )
    study = Study(tmp_path, {"lab": lab}, {"mood": chain(chains=32)}, shard_size=24, budget=0.05)
    assert "96" in study.retold("plan")
    assert "budget of $0.05 is reached" in study.retold("run", "collect", fails=True)
    paid = sum(len(prompt) // 4 + 1 + 20 for prompt in provider.prompts) * 1e-5
    assert 0.02 < paid <= 0.05
    assert f" {96 - len(provider.requests)} " in study.retold("plan")
    study.set("budget", 1)
    study.retold("run", "tables")
    assert (len(provider.requests), provider.most_active) == (96, 4)
    paid = sum(len(prompt) // 4 + 1 + 20 for prompt in provider.prompts) * 1e-5
    assert study.table("spend")["cost"].sum() == pytest.approx(paid)


def test_a_bad_model_is_found_before_the_others_start(provider, tmp_path):
    def answer(prompt):
        return failure(404) if provider.requests[-1]["model"] == "retired" else "OK"

    provider.answer = answer
    models = {"good": hosted(provider), "bad": hosted(provider, model="retired")}
    study = Study(
        tmp_path, models, {"mood": chain(models=["good"])}, coder={"kind": "llm", "model": "bad"}
    )
    plan = study.retold("plan")
    assert "unknown" in plan
    assert "Still to spend: unknown" in plan
    assert "models.bad.model" in study.retold("run", fails=True)
    assert len(provider.requests) == 2


def test_one_prompt_that_always_fails_holds_up_no_other_chain(provider, tmp_path):
    provider.script = ["Poison: a wasp stung Ada."]
    provider.answer = lambda prompt: failure(400, "Odd.") if "Poison" in prompt else retell(prompt)
    study = Study(tmp_path, {"lab": hosted(provider)}, {"mood": chain(chains=6)}, shard_size=6)
    said = study.retold("run", "collect", fails=True)
    key = re.search(r"mood.* chain \d, step 2.* \(key (\w+)\)", said)[1]
    assert len(study.replies()) == 1 + 5 * 3
    (study / "resources/exclusions.csv").write_text(f"key,reason\n{key},The server rejects it\n")
    sent = len(provider.requests)
    study.retold("run", "tables")
    assert len(provider.requests) == sent
    assert study.table("responses")["problem"].str.contains("rejects it").sum() == 1


def test_a_billing_limit_stops_the_later_jobs_too(provider, tmp_path):
    provider.answer = lambda _: failure(429, code="insufficient_quota")
    study = Study(tmp_path, {"lab": hosted(provider)}, {"mood": chain(chains=2)}, shard_size=3)
    assert "billing limit" in study.retold("run", "collect", fails=True)
    assert len(provider.requests) == 1


def test_outcomes_end_their_chains_and_are_counted(provider, tmp_path):
    provider.script = [
        completion("Cut", "length"),
        completion(None, refusal="No."),
        completion("A wasp.", model="loopback-2"),
    ]
    study = Study(tmp_path, {"lab": hosted(provider, concurrency=1)})
    assert "changed during the study" in study.retold("run")
    assert "changed during the study" in (study / "results/report.html").read_text()
    assert len(provider.requests) == 2 + 3 * 3
    ended = set(study.table("responses").query("not valid")["chain"])
    assert len(ended) == 2 and set(study.table("retention")["chain"]) == {1, 2, 3, 4, 5} - ended
    counted = study.table("exclusions").set_index("reason")["count"].to_dict()
    assert counted == {"truncated": 1, "refused": 1, "its chain had ended": 4}


@pytest.mark.parametrize("backend", ["openai", "litellm"])
def test_the_key_reaches_the_server_and_no_file_or_message(provider, tmp_path, backend):
    lab = hosted(provider, backend=backend, model="openai/loopback", api_key_env="LAB_KEY")
    study = Study(tmp_path, {"lab": lab})
    study.environment["LAB_KEY"] = KEY
    provider.script = [failure(401, f"Incorrect API key provided: {KEY}.")]
    said = study.retold("run", "--", "--printshellcmds", fails=True)
    assert "Incorrect API key" in said
    logs = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    provider.script = [failure(500, KEY), completion(f"Your key is {KEY}.") | {"debug": KEY}]
    said += study.retold("run") + study.retold("check") + study.retold("plan")
    files = logs + [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert provider.keys == {f"Bearer {KEY}"}
    assert KEY not in said
    assert not any(KEY.encode() in content for content in files)
    assert not study.table("responses")["text"].str.contains(KEY).any()
