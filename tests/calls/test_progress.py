"""A job's progress is counted in calls, with their cost."""

from functools import partial
from pathlib import Path

import pytest

from retold.calls.running import run_units
from retold.core.files import read_json
from retold.core.progress import JobProgress, Reporter
from retold.paths import PROGRESS_VARIABLE
from retold.study.records import Price
from support.calling import ask, dispatcher_for, model_at


async def chain(steps, replies):
    return [await replies.ask(ask(f"Step {step}.", steps)) for step in range(steps)]


def test_a_job_reports_what_it_made_and_spent_and_a_chain_that_ends_early_shrinks_the_total(
    provider, tmp_path, monkeypatch
):
    def run(*lengths):
        monkeypatch.setattr("retold.calls.call_progress.reporter", reporter := Reporter())
        reporter.start_job(Path("logs/collect/chains.log"))
        dispatcher = dispatcher_for(model_at(provider), tmp_path, price=Price(1000, 1000))
        chains = run_units([partial(chain, n) for n in lengths], dispatcher, "", [3] * len(lengths))
        return read_json(tmp_path / "jobs/collect-chains", JobProgress), chains

    monkeypatch.setenv(PROGRESS_VARIABLE, str(tmp_path / "jobs"))
    job, _ = run(3, 1)
    assert (job.done, job.total, job.made, job.calls) == (4, 4, 4, 4)
    job, chains = run(3, 1, 2)
    assert (job.done, job.total, job.made, job.calls) == (6, 6, 2, 2)
    assert job.spent == pytest.approx(sum(it.cost for it in chains[2])) and job.spent > 0
