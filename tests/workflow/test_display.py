"""What `retold run` shows, on a terminal of 24 lines by 80 and in a log."""

import os
import subprocess
import sys
from functools import partial
from math import ceil

import pytest
from rich.text import Text

from retold import api
from retold.report.context import BriefFinding, InBrief
from retold.workflow.ending import finding_lines
from support.provider import Provider, failure, retell
from support.study import Study, chain, hosted
from support.terminal import on_a_terminal
from support.warm_start import warmed

pytestmark = pytest.mark.xdist_group("display")
PRICE = {"input": 1000, "output": 1000}


def run_on_a_terminal(study):
    environment = warmed(os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"})
    command = [sys.executable, "-m", "retold", "run"]
    return on_a_terminal(partial(subprocess.Popen, command, cwd=study.folder, env=environment))


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    with Provider(retell) as provider:
        provider.latency = lambda: 0.2
        models = {"lab": hosted(provider, price=PRICE)}
        study = Study(tmp_path_factory.mktemp("display"), models, {"mood": chain()}, tour=True)
        assert api.progress(study.folder).state == "none"
        study.written = run_on_a_terminal(study)
    study.last = api.progress(study.folder)
    return study


def test_a_small_study_leaves_one_screen_with_its_finding_and_the_next_step(shown):
    # What is left of each line, once the display has been drawn over it.
    left = [Text.from_ansi(it.rpartition("\r")[2]).plain for it in shown.written.split("\r\n")]
    assert sum(ceil(len(it) / 80) or 1 for it in left) < 24
    said = " ".join(" ".join(left).split())
    estimate = shown.table("effects").query("primary")["estimate"].item()
    assert f"{abs(100 * estimate):.1f} [" in said.partition("negative_vs_positive")[2]
    assert f"Calls made: 15, for ${shown.table('spend')['cost'].sum():.2f}." in said
    assert "too small to test anything" in said and "Next: Run these" in said
    assert "too small to test anything" in (shown / "results/report.html").read_text()
    assert "Asking the models" in shown.written and "Asking the models" not in said


def test_snakemakes_messages_are_in_its_log(shown):
    log = min(shown.folder.glob(".snakemake/log/*")).read_text()
    for message in ("Building DAG", "rule collect_batch"):
        assert message in log and message not in shown.written
    assert "profile" not in shown.written


def test_another_process_reads_the_same(shown):
    last = shown.last
    assert (last.state, last.progress.share, last.progress.replies) == ("finished", 1, 15)
    assert last.progress.spent == pytest.approx(shown.table("spend")["cost"].sum())
    assert [it.name for it in last.ending.findings] == ["negative_vs_positive"]
    assert last.ending.report == str(shown / "results/report.html")


def test_snakemake_speaks_when_it_is_asked_to(shown):
    assert "Building DAG" in shown.retold("run", "--verbose")
    assert "Building DAG" in shown.retold("run", "--", "--dry-run")


def test_each_failure_is_shown_once_whoever_wrote_the_rule(provider, tmp_path):
    provider.answer = lambda _: failure(429, code="insufficient_quota")
    study = Study(tmp_path, {"lab": hosted(provider)}, {"mood": chain(chains=2)}, shard_size=3)
    own = 'rule mine:\n    shell:\n        "exit 3"\n\n\nrule default'
    study.edit("Snakefile", "rule default", own)
    said = study.retold("run", "--", "-k", "collect", "mine", fails=True)
    assert said.count("billing limit") == said.count("Error in rule mine") == 1
    assert "collect_batch" not in said and "\r" not in said and "\x1b" not in said
    last = api.progress(tmp_path)
    assert last.state == "failed" and "billing limit" in last.failure


def test_the_findings_stand_in_columns_beside_a_long_name_with_no_estimate():
    found = (
        ("consistent_vs_inconsistent", "+25.0 [−1.8, 65.0]", "Not supported, provisional"),
        ("resolved_negative_vs_ambiguous", "", "Not estimable"),
        ("predicted_vs_other", "+45.8 [−100.0, 100.0]", "Not supported"),
    )
    findings = tuple(BriefFinding(name, size, "points", word, False) for name, size, word in found)
    _, *lines = finding_lines(InBrief(findings, "95%", False, True, (), ""))
    assert len({it.index("Not") for it in lines}) == 1 and max(map(len, lines)) < 80
    assert lines[0].index("+") == lines[2].index("+")
