"""The batches that a study has sent, and is waiting for."""

import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from retold.calls.batching.pending import PendingBatches
from retold.calls.store import Store
from retold.errors import Problem, RetoldError
from retold.paths import CONFIG, RESPONSES
from retold.workflow.admission import admit
from retold.workflow.batching import StudyBatches


@dataclass(frozen=True)
class PendingBatch:
    model: str
    # The provider's name for it. Blank until the provider has confirmed it.
    id: str
    calls: int
    # When a run last asked the provider.
    answered: int
    # The most that it could cost, in US dollars. None if the price is unknown.
    reserved: float | None
    sent: datetime
    # When the provider should have answered, and when it will delete the replies.
    due: datetime
    kept_until: datetime


@dataclass(frozen=True)
class Cancelled:
    # How many batches ended, and how many of their calls were answered and are now stored.
    batches: int
    kept: int
    # Those that the provider has not stopped yet. The next run or `cancel` fetches their replies.
    pending: tuple[PendingBatch, ...]
    # The number of batches that were given up.
    forgotten: int
    problems: tuple[Problem, ...]


def pending(directory: str | Path = ".") -> tuple[PendingBatch, ...]:
    """From the study's own records. It asks no provider, and so is quick."""
    return tuple(
        PendingBatch(
            it.name, it.id, len(it.keys), it.answered, it.reserved, it.sent, it.due, it.kept_until
        )
        for it in PendingBatches(Store(Path(directory) / RESPONSES))
    )


def cancel(directory: str | Path = ".", seconds: float = 60, forget: bool = False) -> Cancelled:
    """Cancels every pending batch, waits up to `seconds` for it to stop, and stores its replies.

    With `forget`, batches whose replies cannot be fetched are given up, and a run buys them again.
    """
    folder, checked = Path(directory), None
    try:
        checked = admit(folder)
    except RetoldError:
        if not (folder / CONFIG).is_file():
            raise
    batches, deadline = StudyBatches(checked, folder), time.monotonic() + seconds
    answered: list[int] = []
    problems: list[Problem] = []
    try:
        problems += batches.cancel() if any(batches.pending) else []
    except RetoldError as error:
        problems += error.problems
    while True:
        received = batches.receive()
        answered += [count for _, count in received.ended]
        problems += [*received.warnings, *received.problems]
        left = list(batches.pending)
        if problems or not left or time.monotonic() >= deadline:
            break
        batches.wait(left, deadline - time.monotonic())
    forgotten = batches.forget(received.unreached) if forget else 0
    return Cancelled(
        len(answered), sum(answered), pending(folder), forgotten, tuple(dict.fromkeys(problems))
    )
