"""Studies on Windows' own Python. run.sh builds that under Wine, and then runs these tests."""

import asyncio
import shutil
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from aiohttp import web

from support.batch_provider import BatchProvider
from support.provider import Provider, completion, retell
from support.study import Study, chain, hosted, write_story
from support.wine import KEY, WindowsStudy

CHAINS, STEPS, AT_ONCE = 12, 2, 4
# In seconds.
PATIENCE = 120
# Letters that Windows' Western code page has, and some that it lacks.
LETTERS = "Zoë, Łukasz and 美咲 agreed."
PROMPT = "resources/prompts/summarize.txt"


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)


@contextmanager
def stopped_midway(study, provider):
    """Yields with calls in flight, which are answered only once their job has begun to stop."""
    answer, stopping = provider.answer, threading.Event()
    answered = len(provider.requests) + 2

    def held(prompt):
        async def reply(request):
            await asyncio.to_thread(stopping.wait, PATIENCE)
            return web.json_response(completion(answer(prompt)))

        return answer(prompt) if len(provider.requests) <= answered else reply

    provider.answer = held
    run = study.start("run", "collect")
    wait_for(lambda: len(provider.requests) == answered + AT_ONCE, run)
    yield
    said = ""
    # The pipe closes when the last process that holds it has ended.
    for line in run.stdout:
        said += line
        if f"Storing {AT_ONCE} replies" in line:
            stopping.set()
    provider.answer = answer
    assert run.wait() != 0
    assert stopping.is_set() and "Traceback" not in said, said
    assert len(study.replies()) == len(provider.asked) == answered + AT_ONCE


@pytest.fixture(scope="module")
def provider():
    with Provider(lambda prompt: f"{retell(prompt)} {LETTERS}") as server:
        yield server


@pytest.fixture(scope="module")
def study(tmp_path_factory, provider):
    """Hosted and recorded chains, started and locked on Windows."""
    parent = WindowsStudy(tmp_path_factory.mktemp("wine"))
    parent.retold("init", name := "Zoë & Łukasz (100% done)", "--preset", "simulated")
    study = WindowsStudy(parent / name)
    write_story(study / "stories/day", f" {LETTERS}")
    told = [f"day,{n},1,A wasp stung Ada. {LETTERS[5:]}\r\n" for n in (1, 2, 3)]
    (study / "told.csv").write_text("story,chain,step,text\r\n" + "".join(told), "utf-8-sig")
    study.edit(PROMPT, "{", f"{LETTERS} {{")
    price = {"input": 1, "output": 1}
    lab = hosted(provider, concurrency=AT_ONCE, api_key_env="LAB_KEY", max_tokens=200, price=price)
    config = {
        "name": "wine",
        "budget": 1,
        "models": {"lab": lab, "people": {"backend": "recorded", "transcripts": "told.csv"}},
        "coder": {"kind": "lexical"},
        "analysis": {"engine": "statsmodels", "resamples": 999},
        "experiments": {
            "mood": chain(models=["lab"], chains=CHAINS, steps=STEPS, stories=["stories\\day"]),
            "told": chain(models=["people"], chains=3, steps=1, contrasts={}),
        },
    }
    study.write_config(config)
    study.retold("lock", "--adopt-existing")
    return study


def test_a_killed_command_leaves_no_job_spending_and_loses_no_reply(study, provider):
    with stopped_midway(study, provider):
        for process in study.processes("-m retold run"):
            process.kill()


@pytest.mark.thorough
def test_ctrl_c_stores_the_replies_on_their_way(study, provider):
    with stopped_midway(study, provider):
        # A console sends it to all its processes, and Wine takes SIGINT for it.
        for process in study.processes():
            process.send_signal(signal.SIGINT)


def test_the_run_resumes_to_a_report_and_pays_for_nothing_twice(study, provider):
    before = study.replies()
    study.retold("run")
    assert before.items() < study.replies().items()
    assert len(study.replies()) == len(provider.asked) == CHAINS * STEPS
    assert provider.keys == {f"Bearer {KEY}"}
    assert LETTERS in provider.asked[0]
    assert set(study.table("responses")["model"]) == {"lab", "people"}
    assert study.table("responses")["text"].str.contains("美咲").all()
    assert "negative" in (study / "results/report.html").read_text("utf-8")
    assert (study / "results/exports/methods.docx").is_file()


def test_its_archive_verifies_on_linux(study):
    study.retold("archive", "study.zip")
    said = Study(study.folder).retold("verify", "study.zip")
    assert said.startswith("Verified"), said
    assert "another version" not in said


def test_the_locked_study_moves_to_linux_with_gits_line_endings(study, tmp_path):
    left_out = shutil.ignore_patterns("results", ".snakemake", "*.zip")
    moved = Study(shutil.copytree(study.folder, tmp_path / "moved", ignore=left_out))
    for path in filter(Path.is_file, moved.folder.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    moved.retold("run", "tables", "--offline")
    assert moved.table("responses").equals(study.table("responses"))
    assert not moved.table("effects")["exploratory"].all()


@pytest.mark.thorough
def test_its_archive_verifies_on_windows(study):
    said = study.retold("verify", "study.zip")
    assert said.startswith("Verified"), said


@pytest.mark.thorough
def test_a_table_that_is_open_elsewhere_is_named(study):
    with study.holding_open("results/tables/effects.csv"):
        said = study.retold("run", "--", "--forcerun", "estimate", fails=True)
    assert "effects.csv" in said
    assert "open in Excel" in said


@pytest.mark.thorough
def test_a_pending_batch_moves_between_linux_and_windows(tmp_path):
    with BatchProvider() as provider:
        study = Study(
            tmp_path, {"lab": hosted(provider, batch=True)}, {"mood": chain(chains=2, steps=2)}
        )
        study.retold("run", "collect", fails=True)
        run = WindowsStudy(tmp_path).start("run", "collect")
        said = run.communicate()[0]
        assert run.returncode == 75, said
        study.retold("run", "collect")
    assert (
        len(study.replies()) - provider.probes
        == provider.billed.total()
        == len(provider.billed)
        == 4
    )
