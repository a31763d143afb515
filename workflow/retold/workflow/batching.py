"""A study's batches: fetching them before a run, sending them after it, waiting, and cancelling."""

import asyncio
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from retold.calls.batching.link import Link, Setbacks, linked, may_pass
from retold.calls.batching.pending import PendingBatches, QueuedCall, SentBatch
from retold.calls.batching.receiving import BatchReceiver
from retold.calls.batching.sending import BatchSender
from retold.calls.budget import Budget
from retold.calls.failures import AttemptError
from retold.calls.prices import prices_of
from retold.calls.records import Task
from retold.calls.store import Store
from retold.core.files import read_json, write_atomically
from retold.errors import Problem, RetoldError
from retold.paths import OUTBOX, RESPONSES, SETBACKS
from retold.workflow.admission import CheckedStudy
from retold.workflow.forecast import tasks_of

FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0
WARNING = timedelta(days=7)


class Received(NamedTuple):
    # Each batch that has ended, and how many of its calls were answered.
    ended: list[tuple[SentBatch, int]]
    # What keeps a batch from being fetched for now, and what must be mended.
    warnings: list[Problem]
    problems: list[Problem]
    # The batches that are still pending for either reason.
    unreached: list[SentBatch]


class StudyBatches:
    def __init__(self, checked: CheckedStudy | None, directory: Path) -> None:
        """Without a valid study, batches can still be fetched, waited for and cancelled."""
        self._checked, self._directory = checked, directory
        self._store = Store(directory / RESPONSES)
        self.pending = PendingBatches(self._store)

    def receive(self) -> Received:
        """Stores the replies of every batch that has ended."""
        found = Received([], [], [], [])
        if any(self.pending):
            with self.pending.lock():
                for batch in self.pending:
                    asyncio.run(self._receive(self._as_configured(batch), found))
        return found

    def send(self) -> list[Problem]:
        """Sends what this run's jobs have queued. One model's failure holds up no other's calls."""
        assert self._checked
        problems: list[Problem] = []
        with self.pending.lock():
            for name, access in self._checked.run_settings.access.items():
                try:
                    if access.batch and any(self._queued(name)):
                        asyncio.run(self._send(name))
                except RetoldError as error:
                    problems += error.problems
        return problems

    def wait(self, batches: Sequence[SentBatch], seconds: float = float("inf")) -> None:
        """Returns once one of them has ended, or once a run would have a problem to report."""
        deadline, pause = time.monotonic() + seconds, FIRST_PAUSE
        while batches and all(asyncio.run(self._is_running(it)) for it in batches):
            if time.monotonic() + pause > deadline:
                return
            time.sleep(pause)
            pause = min(LONGEST_PAUSE, pause * 1.3)

    def cancel(self) -> list[Problem]:
        """Asks the providers to stop. They go on for some minutes, and bill what they answered."""
        with self.pending.lock():
            found = [asyncio.run(self._cancel(self._as_configured(it))) for it in self.pending]
        return list(filter(None, found))

    def forget(self, batches: Sequence[SentBatch]) -> int:
        """Gives these up. A budget goes on counting the most that they could cost."""
        with self.pending.lock():
            for batch in batches:
                if batch.reserved and (budget := self._budget()):
                    budget.settle(f"batch-{batch.label}", batch.reserved)
                self.pending.remove(batch)
        return len(batches)

    def forget_failures(self) -> None:
        """Once a run has reported the calls that failed, the next one tries them again."""
        (self._directory / SETBACKS).unlink(missing_ok=True)

    async def _receive(self, batch: SentBatch, found: Received) -> None:
        setbacks = read_setbacks(self._directory)
        try:
            async with linked(batch.name, batch.model, batch.access, self._store) as link:
                receiver = BatchReceiver(link, batch, self._tasks, self._budget, setbacks)
                if (answered := await receiver.receive()) is not None:
                    found.ended.append((batch, answered))
                return
        except AttemptError as failure:
            problem = _out_of_reach(link, batch, failure)
            (found.warnings if may_pass(failure) else found.problems).append(problem)
        except RetoldError as error:
            found.problems.extend(error.problems)
        finally:
            self._write(setbacks)
        found.unreached.extend(it for it in self.pending if it.label == batch.label)

    async def _send(self, name: str) -> None:
        assert self._checked
        model, access = self._checked.study.models[name], self._checked.run_settings.access[name]
        setbacks = read_setbacks(self._directory)
        async with linked(name, model, access, self._store) as link:
            await BatchSender(link, self._budget, setbacks).send(lambda: self._queued(name))
        self._write(setbacks)

    async def _is_running(self, batch: SentBatch) -> bool:
        try:
            async with linked(batch.name, batch.model, batch.access, self._store) as link:
                return {it.state for it in await link.look(batch)} == {"running"}
        except AttemptError as failure:
            return may_pass(failure)

    async def _cancel(self, batch: SentBatch) -> Problem | None:
        async with linked(batch.name, batch.model, batch.access, self._store) as link:
            try:
                running = [it for it in await link.look(batch) if it.state == "running"]
                if running and not running[0].certain:
                    cause = (
                        f"The provider never confirmed a batch for '{batch.name}'. It is probably "
                        f"{running[0].id}, which is left running: it could be somebody else's."
                    )
                    return Problem(cause, "Cancel it on the provider's website, or let it end.")
                if running:
                    await link.patiently(lambda: link.service.cancel(running[0].id))
            except AttemptError as failure:
                # With these it has just ended, or is being cancelled already.
                if failure.status not in (400, 409):
                    return link.problem(failure, f"cancelling the batch {batch.id}")
        return None

    def _queued(self, name: str) -> Iterator[QueuedCall]:
        """Under the lock, so that no call is in two batches, whoever else is running."""
        seen, decoder = self.pending.keys(), msgspec.json.Decoder(QueuedCall)
        for path in sorted((self._directory / OUTBOX).glob("*.jsonl")):
            # A run that started since has emptied the folder, and will queue the calls again.
            with suppress(FileNotFoundError), path.open("rb") as lines:
                for it in map(decoder.decode, lines):
                    if it.model == name and it.key not in seen and not self._store.has(it.call()):
                        seen.add(it.key)
                        yield it

    def _as_configured(self, batch: SentBatch) -> SentBatch:
        """The key's variable, or the server's address, may have changed since it was sent."""
        models = self._checked.study.models if self._checked else {}
        for name in sorted(models, key=batch.name.__ne__):
            if (
                self._checked
                and replace(models[name], settings=batch.model.settings) == batch.model
            ):
                access = self._checked.run_settings.access[name]
                return replace(batch, name=name, access=access)
        return batch

    async def _tasks(self, batch: SentBatch) -> dict[str, Task]:
        # A study that cannot be walked must not keep its replies from being stored.
        with suppress(RetoldError, OSError):
            if self._checked:
                return await tasks_of({*batch.keys}, self._checked, self._directory)
        return {}

    def _budget(self) -> Budget | None:
        if not self._checked or (settings := self._checked.run_settings).budget is None:
            return None
        return Budget(settings.budget, self._store, prices_of(self._checked.study.models, settings))

    def _write(self, setbacks: Setbacks) -> None:
        write_atomically(self._directory / SETBACKS, msgspec.json.encode(setbacks))


def read_setbacks(directory: Path) -> Setbacks:
    with suppress(OSError, msgspec.DecodeError):
        return read_json(directory / SETBACKS, Setbacks)
    return Setbacks()


def deletion_warnings(batches: Iterable[SentBatch]) -> Iterator[Problem]:
    now = datetime.now(UTC)
    for it in batches:
        if it.kept_until - WARNING < now:
            deletes = "will delete" if now < it.kept_until else "was due to delete"
            cause = (
                f"The provider {deletes} {len(it.keys):,} replies from '{it.name}' on "
                f"{local_time(it.kept_until)}. They are paid for, and not yet fetched."
            )
            yield Problem(cause, "Run `retold run` now.")


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%a %d %b %Y at %H:%M}"


def _out_of_reach(link: Link, batch: SentBatch, failure: AttemptError) -> Problem:
    problem = link.problem(failure, f"fetching the batch {batch.id}".rstrip())
    if failure.status not in (404, 410):
        return problem
    fix = (
        f"\nUse a key of the account that sent it, on {local_time(batch.sent)}. If the provider "
        "has deleted it, `retold cancel --forget` gives it up, and its calls are then bought again."
    )
    return Problem(problem.cause, fix)
