"""A run's last words: how many replies could not be used, and where the report is."""

import atexit
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from retold.core.files import read_json
from retold.paths import CALLS_MADE, REPORT
from retold.tables.calls_made import CallsMade

REASONS_SHOWN = 3
# An experiment that lost this share of its replies is named.
HIGH_SHARE = 0.25


def name_report_at_exit(workflow: Any, directory: Path) -> None:
    """Snakemake's `onsuccess` is not called when all is up to date, nor ever for a module."""
    page, calls_made = (directory / REPORT).resolve(), (directory / CALLS_MADE).resolve()

    def is_ready(output: Path) -> bool:
        dag, wanted = workflow.dag, str(directory / output)
        jobs = [job for job in dag.jobs if wanted in job.output] if dag is not None else []
        return any(dag.finished(job) or not dag.needrun(job) for job in jobs)

    def say() -> None:
        if is_ready(CALLS_MADE) and calls_made.exists():
            for line in unusable_shares(read_json(calls_made, CallsMade)):
                print(f"\n{line}", end="", file=sys.stderr)
            print(file=sys.stderr)
        if is_ready(REPORT):
            print(f"The report is ready. Open it in a browser: {page}", file=sys.stderr)

    atexit.register(say)


def unusable_shares(made: CallsMade) -> Iterator[str]:
    for name, it in made.unusable.items():
        lost = sum(it.reasons.values())
        share = f"{lost / it.replies:.1%}".replace(".0%", "%")
        reasons = [f"{why} ({count:,})" for why, count in it.reasons.items()]
        shown = "; ".join(reasons[:REASONS_SHOWN] + ["and others"] * (len(reasons) > REASONS_SHOWN))
        said = f"Of {it.replies:,} replies from '{name}', {lost:,} ({share}) could not be used"
        high = [
            f" In the experiment '{experiment}', {own:.0%} could not."
            for experiment, own in it.shares.items()
            if own >= HIGH_SHARE
        ]
        yield f"{said}: {shown}.{''.join(high)}" if lost else f"{said}."
