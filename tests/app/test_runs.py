"""Nothing is spent unseen, and nothing that was paid for is lost."""

import os
import threading

import pytest

from retold import api
from support.batch_provider import BatchProvider
from support.paging import Site, served, until
from support.provider import failure
from support.study import Study, chain, hosted
from support.warm_start import warmed

pytestmark = pytest.mark.xdist_group("page-runs")
PRICE = {"input": 1000, "output": 2000}
KEY = "pasted-key-0123456789abcdef"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """The page keeps a key in the environment, and its runs inherit that."""
    for name, value in (warmed(dict(os.environ)) | {"LAB_KEY": ""}).items():
        monkeypatch.setenv(name, value)


def paying(folder, provider, chains=40, **settings):
    model = hosted(provider, price=PRICE, max_tokens=100, concurrency=1, **settings)
    return Study(folder / "study", {"lab": model}, {"mood": chain(chains=chains, steps=1)})


def test_a_bad_key_is_explained_and_never_shown(tmp_path, provider):
    site = Site(paying(tmp_path, provider, api_key_env="LAB_KEY").folder)
    assert "paste the key" in site.open("run").text and site.open("run").forms == []
    provider.script = [failure(401, f"Incorrect API key provided: {KEY}.", "invalid_api_key")]
    page = site.open("design").send("key", key=KEY)
    assert page.status == 422 and "Incorrect API key" in page.text and KEY not in page.source
    assert "has a space" in page.send("key", key="two words").text
    assert "It is ready" in page.send("key", key=f" {KEY}2\n").text
    assert provider.keys == {f"Bearer {KEY}", f"Bearer {KEY}2"}


def test_a_run_starts_only_at_the_cost_that_was_shown(tmp_path, provider):
    study = paying(tmp_path, provider)
    site = Site(study.folder)
    page = site.open("run")
    assert "Run the study: 40 calls, $" in page.text
    study.set("experiments.mood.chains", 400)
    page = page.send("run")
    assert "nothing was started" in page.text and "400 calls" in page.text
    assert site.studies.get("study").run is None


def test_a_closed_tab_a_second_tab_stop_and_a_spent_budget(tmp_path, provider, monkeypatch):
    provider.latency = lambda: 0.2
    study = paying(tmp_path, provider, chains=200)
    site = Site(study.folder)
    first, second = site.open("run"), site.open("run")
    with monkeypatch.context() as cold:
        # Stop would reach only the stand-in of a warm run.
        cold.setenv("WARM_START", "")
        first.send("run")
    assert "A run is at work" in second.send("run").text
    # No tab is open meanwhile.
    until(lambda: len(study.replies()) >= 3)
    page = site.open("run")
    assert "The latest replies" in page.text and "Spent on them$" in page.text
    assert "are being stored" in page.send("stop").text
    until(lambda: not site.open("progress").source)
    page, stored = site.open("run"), len(study.replies())
    assert "The last run was stopped" in page.text and stored == len(provider.asked) < 200
    assert f"Continue the run: {200 - stored} calls" in page.text

    budget = round(api.status(study.folder).spent + 1, 2)
    site.open("edit").send("save", {'["budget"]': str(budget)})
    site.open("run").send("run")
    until(lambda: not site.open("progress").source)
    page = site.open("run")
    assert "ended early" in page.text and "budget" in page.text.partition("ended early")[2][:200]
    assert stored < len(study.replies()) == len(provider.asked) < 200
    assert api.status(study.folder).spent <= budget


def test_a_killed_server_stops_its_run_and_a_new_one_finds_it(tmp_path, provider):
    provider.latency = lambda: 0.2
    study = paying(tmp_path, provider, chains=200)
    with served(study.folder, os.environ) as server:
        server.open("run").send("run")
        until(lambda: len(study.replies()) >= 2)
        other = Site(study.folder)
        assert "started elsewhere" in other.open("run").text
    until(lambda: not other.open("progress").source)

    def is_quiet():
        asked = len(provider.asked)
        threading.Event().wait(1.5)
        return asked == len(provider.asked) == len(study.replies())

    until(is_quiet)
    page, stored = Site(study.folder).open("run"), len(study.replies())
    assert stored < 100 and "The last run was stopped" in page.text
    assert f"Continue the run: {200 - stored} calls" in page.text


def test_a_pending_batch_says_when_to_come_back(tmp_path):
    with BatchProvider() as provider:
        provider.holding = True
        site = Site(paying(tmp_path, provider, chains=2, batch=True).folder)
        site.open("run").send("run")
        until(lambda: not site.open("progress").source)
        page, (batch,) = site.open("run"), api.pending(tmp_path / "study")
        assert f"Come back by {batch.due.astimezone():%A %d %B, %H:%M}" in page.text
        assert "ended early" not in page.text and "Fetch the replies" in page.text
