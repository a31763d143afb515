"""Adds up what a run's jobs report, into one record that any process can read."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from retold.core.progress import JobProgress, dollars, write_record
from retold.paths import JOB_PROGRESS, PROGRESS
from retold.workflow.expected_jobs import (
    ASKING,
    STAGES,
    STARTING_SNAKEMAKE,
    ExpectedJob,
)
from retold.workflow.time_left import FollowedJob, in_words, time_left

# Less than this cannot be told apart from the time that a job takes to start or end.
FEW_SECONDS = 10


@dataclass(frozen=True)
class Progress:
    # What the run is doing, such as "Asking the models".
    stage: str
    # From 0 to 1. It never goes down.
    share: float
    # Of the replies that this run collects, how many it has, and how many there are.
    replies: int
    replies_in_all: int
    # This run's calls, coders' included, and their cost in dollars. None if a price is unknown.
    calls: int
    spent: float | None
    seconds: float
    # None while it cannot be told.
    seconds_left: float | None
    # Whether `seconds_left` leaves out later calls, whose pace is not known yet.
    at_least: bool

    def details(self) -> str:
        """Such as "12/50, $0.03, about 40 s left"."""
        parts = [f"{self.replies:,}/{self.replies_in_all:,}"] if self.stage == ASKING else []
        parts += [dollars(self.spent)] if self.spent is not None else []
        if (left := self.seconds_left) is None:
            return ", ".join([*parts, f"{in_words(self.seconds)} so far"])
        if left < FEW_SECONDS and not self.at_least:
            return ", ".join([*parts, "nearly done"])
        rounded = in_words(max(5, 5 * round(left / 5)))
        return ", ".join([*parts, f"{'over' if self.at_least else 'about'} {rounded} left"])


class RunProgress:
    def __init__(
        self, expected: Iterable[tuple[str, ExpectedJob]], directory: Path, timed: bool
    ) -> None:
        """`expected` is by each job's name. Without `timed`, as on a cluster, no time is given."""
        self._began = psutil.Process(os.getpid()).create_time()
        self._slowness = max(1, time.time() - self._began) / STARTING_SNAKEMAKE
        self._jobs = {name: FollowedJob(it) for name, it in expected}
        self._directory, self._timed, self._share = directory, timed, 0.0
        # When each running job was last looked at.
        self._seen: dict[str, float] = {}

    def job_started(self, name: str, when: float) -> None:
        if job := self._jobs.get(name):
            self._seen[name], job.elapsed, job.ended = when, 0, False

    def job_ended(self, name: str) -> None:
        if name in self._seen:
            self._read(name)
            self._jobs[name].ended = True
            del self._seen[name]

    def update(self) -> Progress:
        for name in self._seen:
            self._read(name)
        jobs, seconds = list(self._jobs.values()), time.time() - self._began
        stages = {it.expected.stage for it in jobs if not it.ended}
        running = [self._jobs[name] for name in self._seen]
        stage = min({it.expected.stage for it in running} or stages, key=STAGES.index, default="")
        left, at_least = time_left(jobs, self._slowness)
        download = next((it.progress.downloading for it in running if it.progress.downloading), "")
        # Before any pace is seen, the rest of the work says nothing of the time.
        unpaced = at_least and not any(it.timed_work[0] for it in jobs if it.expected.hosted)
        known = self._timed and bool(stages) and not download and not unpaced
        asking = [it for it in jobs if it.expected.calls]
        replies = sum(it.progress.done for it in asking)
        in_all = sum(it.progress.total or it.expected.calls for it in asking)
        share = seconds / (seconds + left) if known else replies / max(1, in_all) / 2
        self._share = max(self._share, share / (1 + (known and at_least))) if stages else 1.0
        costs = [it.progress.spent for it in jobs]
        progress = Progress(
            f"Downloading {download}" if download else stage or "Working",
            self._share,
            replies,
            in_all,
            sum(it.progress.calls for it in jobs),
            None if None in costs else sum(filter(None, costs)),
            seconds,
            left if known else None,
            known and at_least,
        )
        write_record(self._directory / PROGRESS, progress)
        return progress

    def _read(self, name: str) -> None:
        job, now = self._jobs[name], time.time()
        with suppress(OSError, msgspec.DecodeError):
            content = (self._directory / JOB_PROGRESS / name).read_bytes()
            job.progress = msgspec.json.decode(content, type=JobProgress)
        if not job.progress.downloading:
            job.elapsed = (job.elapsed or 0) + now - self._seen[name]
        self._seen[name] = now
