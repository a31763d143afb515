"""The records that a program gets, and `retold status`, which prints one."""

import dataclasses
import json
import shutil
import threading
import time
from contextlib import chdir

import pytest

from retold import api
from retold.errors import RetoldError
from support.manual import blocks
from support.provider import Provider
from support.study import Study, chain, hosted

pytestmark = pytest.mark.xdist_group("api")
PRICE = {"input": 1000, "output": 2000}
SMALL = {"mood": chain(chains=3, steps=2)}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("api") / "demo", {"lab": {"backend": "simulated"}}, SMALL)
    study.before = api.status(study.folder)
    study.run = api.run(study.folder)
    return study


def test_a_new_study_has_everything_to_draw(finished):
    before = finished.before
    assert (before.stored, before.spent, before.results) == (0, 0, "none")
    assert (before.plan.calls, before.next_command) == (api.Range(6, 6), "retold run")


def test_a_finished_study_is_current_until_something_changes(finished):
    assert finished.run.succeeded, finished.run.output
    now = api.status(finished.folder)
    assert (now.stored, now.plan.calls.high, now.results, now.running) == (6, 0, "current", False)
    assert json.loads(json.dumps(dataclasses.asdict(now), default=str))["plan"]["unused"] == 0
    finished.set("analysis.alpha", 0.01)
    said = finished.here("status")
    assert "out of date" in said and "calls no model" in said and "Simulated: lab" in said
    finished.set("experiments.mood.chains", 4)
    assert "2 replies (estimated" in finished.here("status")


def test_a_study_that_cannot_run_still_has_a_status(finished, tmp_path):
    study = Study(shutil.copytree(finished.folder, tmp_path / "study"))
    study.edit("config/config.yaml", '"steps"', '"stpes"')
    now = api.status(study.folder)
    assert (now.stored, now.plan, now.results) == (6, None, "outdated")
    assert [it.fix for it in now.problems] == ["Did you mean 'steps'?"]
    with pytest.raises(RetoldError, match="retold init"):
        api.status(tmp_path)


def test_findings_are_the_primary_rows_in_plain_values(finished):
    found = api.results(finished.folder)
    (row,) = finished.table("effects").query("primary").itertuples()
    (finding,) = json.loads(json.dumps([dataclasses.asdict(it) for it in found.findings]))
    assert (finding["estimate"], finding["conclusion"]) == (row.estimate, row.conclusion)
    assert finding["simulated"] is True
    assert all(it.is_file() for it in (found.report, *found.tables.values()))
    assert found.figures and found.exports
    assert found.tables.keys() == api.load_results(finished.folder).keys() < {*api.TABLE_NAMES}


@pytest.mark.parametrize(
    ("name", "said"),
    [("verdicts", "This study has no table"), ("efects", "mean 'effects'"), ("drift", "removed")],
)
def test_a_table_that_is_not_there_is_explained(finished, name, said):
    with pytest.raises(RetoldError, match=said):
        api.load_table(name, finished.folder)


@pytest.mark.parametrize("load", [api.results, api.load_results])
def test_results_before_a_run_are_explained(tmp_path, load):
    with pytest.raises(RetoldError, match="not built yet"):
        load(tmp_path)


def test_a_run_can_be_watched_and_stopped_and_loses_no_reply(tmp_path):
    asked, answer = threading.Event(), threading.Event()

    def reply(_):
        asked.set()
        answer.wait(120)
        time.sleep(1.5)
        return "A wasp stung Ada, and the choir won gold."

    with Provider(reply) as provider:
        lab = hosted(provider, price=PRICE, concurrency=1)
        study = Study(tmp_path, {"lab": lab}, {"mood": chain(chains=20, steps=2)})
        started = api.start(study.folder, "collect")
        assert asked.wait(120), started.output
        assert started.running and api.status(study.folder).running
        assert api.progress(study.folder).state == "running"
        started.stop()
        answer.set()
        assert not started.wait().succeeded
        paid = len(provider.requests)
    after = api.status(study.folder)
    assert 0 < paid == after.stored == 40 - after.plan.calls.low < 40
    assert after.spent > 0 and not after.running
    assert api.progress(study.folder).state == "stopped"


def test_the_manuals_example_runs(finished, tmp_path, capsys):
    (start,), (first, second) = blocks("docs/api.md", "sh"), blocks("docs/api.md", "python")
    Study(tmp_path).here(*start.split()[1:])
    with chdir(tmp_path):
        exec(first, {})
    assert "Build the results from the stored replies" in capsys.readouterr().out
    with chdir(finished.folder.parent):
        exec(second, {"api": api})
    assert "mood negative_vs_positive" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("analysis.people_decide", False, "primary_coder: offline"),
        ("analysis.whole_questions", True, "hedging judge"),
        ("coder", {"kind": "offline", "version": 1}, "keeps the scores"),
    ],
)
def test_a_removed_key_says_what_to_do(tmp_path, key, value, said):
    Study(tmp_path, {"lab": {"backend": "simulated"}}).set(key, value)
    with pytest.raises(RetoldError, match=rf"config.yaml:\d+: .*was removed.*{said}"):
        api.check(tmp_path)
