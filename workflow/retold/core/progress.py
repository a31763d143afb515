"""How a job tells the run what it has done, and tells the user why it waits.

Under `retold run` a job keeps a small file up to date, and the run shows all jobs in one display.
Anywhere else it prints a line now and then.
"""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from retold.core.files import draft_for
from retold.paths import PROGRESS_VARIABLE

SECONDS_BETWEEN_FILES = 0.5
SECONDS_BETWEEN_LINES = 20


class JobProgress(msgspec.Struct):
    # Of what the job counts: calls, or texts.
    total: int = 0
    done: int = 0
    # Those of `done` that were not stored already, and the seconds up to the latest of them.
    made: int = 0
    seconds: float = 0
    # Calls to models, and their cost in dollars. None if a price is unknown.
    calls: int = 0
    spent: float | None = 0
    # The arithmetic that a local model has done, in the units of `effort_of`, and its seconds.
    effort: float = 0
    effort_seconds: float = 0
    downloading: str = ""


class Reporter:
    """Keeps the progress of the job that this process runs."""

    def __init__(self) -> None:
        self.job, self.file, self._label = JobProgress(), Path(), ""
        self._started = self._told = time.monotonic()

    def start_job(self, log: Path) -> None:
        if folder := os.environ.get(PROGRESS_VARIABLE):
            self.file = Path(folder, job_name(log))

    @contextmanager
    def counting(self, label: str, total: int) -> Iterator[None]:
        self._label, self.job.total = label, total
        self.job.done = self.job.made = 0
        self._started = self._told = time.monotonic()
        self._write()
        try:
            yield
        finally:
            self._write()

    @contextmanager
    def downloading(self, name: str) -> Iterator[None]:
        started, self.job.downloading = time.monotonic(), name
        self._write()
        try:
            yield
        finally:
            self._started += time.monotonic() - started
            self.job.downloading = ""
            self._write()

    def add(self, made: int = 0, reused: int = 0) -> None:
        job = self.job
        job.made += made
        job.done += made + reused
        if made:
            job.seconds = time.monotonic() - self._started
        wait = SECONDS_BETWEEN_FILES if self.file.name else SECONDS_BETWEEN_LINES
        if time.monotonic() - self._told >= wait:
            self._told = time.monotonic()
            self._write()
            if job.done < job.total and not self.file.name:
                say(f"{self._label}: {job.done:,} of {job.total:,}")

    def _write(self) -> None:
        if self.file.name:
            write_record(self.file, self.job)


reporter = Reporter()


def job_name(log: Path) -> str:
    return f"{log.parent.name}-{log.stem}"


def is_displayed() -> bool:
    """Whether the run shows its own display in place of Snakemake's messages."""
    return PROGRESS_VARIABLE in os.environ


def write_record(path: Path, record: object) -> None:
    """For other processes to read. It is not worth a wait for the disk, nor a failure."""
    with suppress(OSError), draft_for(path) as draft:
        draft.write_bytes(msgspec.json.encode(record))
        draft.replace(path)


def effort_of(read: float, steps: float) -> float:
    """About the seconds that a model of 135 million weights needs on two cores.

    It `read`s so many tokens, those that it wrote included, in so many `steps`.
    """
    return 0.005 * read + 0.08 * steps


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:.2g}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def say(message: str) -> None:
    """Prints a job's message, over the display's line if there is one."""
    with suppress(OSError):
        blank = f"\r{'':{shutil.get_terminal_size().columns - 1}}\r"
        over = blank if is_displayed() and sys.stderr.isatty() else ""
        sys.stderr.write(f"{over}{message}\n")


class Notices:
    """Says why a run is waiting, at most once a minute."""

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def say(self, notice: str) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + 60
            say(notice)
