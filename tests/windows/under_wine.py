"""Studies on Windows' own Python. run.sh builds that under Wine, and then runs these tests."""

import asyncio
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from aiohttp import web

from support.batch_provider import BatchProvider
from support.provider import Provider, completion, retell
from support.study import Study, chain, hosted, write_story

PYTHON = Path(os.environ["RETOLD_WINE"], "my tools/Scripts/python.exe")
KEY = "sk-test-4f9a1c77d2e0b865"
CHAINS, STEPS, AT_ONCE = 12, 2, 4
# In seconds.
PATIENCE = 120
# Letters that Windows' Western code page has, and some that it lacks.
LETTERS = "Zoë, Łukasz and 美咲 agreed."
PROMPT = "resources/prompts/summarize.txt"
thorough = pytest.mark.skipif(not os.environ.get("THOROUGH"), reason="Slow: set THOROUGH=1")


class WindowsStudy(Study):
    def start(self, *arguments, program="retold", warm=False):
        return self.python("-m", program, *arguments)

    def python(self, *arguments):
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "R_", "TMP"))}
        return subprocess.Popen(
            ["wine", PYTHON, *map(str, arguments)],
            cwd=self.folder,
            env=ours | {"LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "LAB_KEY": KEY} | self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def processes(self, word=""):
        """The Windows processes at work in this study, with that word in their command."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if Path(process.cwd()) == self.folder and word in " ".join(process.cmdline()):
                    found += [process] if process.name() in ("python.exe", "cmd.exe") else []
        return found

    @contextmanager
    def holding_open(self, name):
        """Python opens a file as Excel does, in that Windows lets nobody replace it meanwhile."""
        script = (
            "import _winapi as w, sys; "
            f"w.CreateFile({name!r}, w.GENERIC_READ, 1, 0, w.OPEN_EXISTING, 0, 0); "
            "print(flush=True); sys.stdin.read()"
        )
        holder = self.python("-c", script)
        assert holder.stdout.readline() == "\n"
        yield
        holder.communicate()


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


@thorough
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


@thorough
def test_its_archive_verifies_on_windows(study):
    said = study.retold("verify", "study.zip")
    assert said.startswith("Verified"), said


@thorough
def test_a_table_that_is_open_elsewhere_is_named(study):
    with study.holding_open("results/tables/effects.csv"):
        said = study.retold("run", "--", "--forcerun", "estimate", fails=True)
    assert "effects.csv" in said
    assert "open in Excel" in said


@thorough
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
