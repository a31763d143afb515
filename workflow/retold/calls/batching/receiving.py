"""Stores the replies of a batch that has ended, and sorts its failures as any call's are."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec
from msgspec.structs import replace

from retold.calls import health
from retold.calls.batching.link import QUEUE_FULL, Link, Setbacks, may_pass
from retold.calls.batching.pending import QueuedCall, SentBatch, damaged
from retold.calls.batching.service import RemoteBatch, Result
from retold.calls.budget import Budget
from retold.calls.caller import RETRIES
from retold.calls.failures import AttemptError, remedy
from retold.calls.prices import worst_cost
from retold.calls.records import Call, RawReply, StoredCall, Task
from retold.calls.replies import json_in
from retold.calls.sending import outcome_of
from retold.calls.under_way import KEPT
from retold.calls.usage import mapping
from retold.calls.watch import Watch
from retold.errors import Problem, RetoldError

# Results that lack a line are fetched this many times, in case it was lost on the way.
DOWNLOADS = 3


class BatchReceiver:
    """Use it under the lock of the pending batches. All of it is safe to repeat after a kill."""

    def __init__(
        self,
        link: Link,
        batch: SentBatch,
        tasks: Callable[[SentBatch], Awaitable[Mapping[str, Task]]],
        budget: Callable[[], Budget | None],
        setbacks: Setbacks,
    ) -> None:
        """`tasks` gives each call's task by its key, from which its reply's children are built."""
        self._link, self._batch, self._find_tasks = link, batch, tasks
        self._tasks: Mapping[str, Task] = {}
        self._budget, self._setbacks = budget, setbacks
        self._sender, self._store = link.sender, link.store
        self._watch = Watch(batch.name, self._sender.shared, batch.access.stop_early)
        # Where each call is in the batch's file of calls.
        self._places: dict[str, int] = {}
        # By key. A block or a failure is held back, since another line may have the reply.
        self._answered: set[str] = set()
        self._blocked: dict[str, StoredCall] = {}
        self._failed: dict[str, AttemptError | None] = {}

    async def receive(self) -> int | None:
        """The number of calls that were answered, or None while the batch is pending."""
        link, batch = self._link, self._batch
        for remote in (found := await link.look(batch)):
            if remote.certain:
                batch = replace(batch, id=remote.id, answered=remote.answered)
                self._batch = link.pending.save(batch)
            if remote.state != "running":
                with TemporaryFile(dir=link.pending.folder) as results:
                    if await self._fetch(remote, results):
                        return await self._finish(remote)
                batch = link.pending.save(replace(batch, others=(*batch.others, remote.id)))
        if all(it.id in batch.others for it in found):
            link.pending.remove(batch)
            return 0
        return None

    async def _fetch(self, remote: RemoteBatch, results: IO[bytes]) -> bool:
        """False if the results show that this is somebody else's batch."""
        link, keys, certain = self._link, set(self._batch.keys), remote.certain

        async def download() -> None:
            results.seek(0)
            results.truncate()
            for file in remote.files:
                await link.service.download(file, results)
                results.write(b"\n")

        for downloads in range(1, DOWNLOADS + 1):
            await link.patiently(download)
            named = {key for key, _ in self._lines(results)}
            if not certain and not named & keys and (named or not remote.answered):
                return False
            await self._take(remote, results)
            if keys <= named or (remote.state != "completed" and not self._lacks(remote)):
                break
            if downloads < DOWNLOADS:
                await health.pause(health.backoff(downloads))
                remote = await link.patiently(lambda: link.service.look(remote.id))  # noqa: B023
        if remote.answered and not named and remote.state != "failed":
            raise AttemptError(f"It has {remote.answered:,} replies, but sent none of them.", 404)
        return True

    def _lacks(self, remote: RemoteBatch) -> bool:
        return remote.answered > len(self._answered) + len(self._blocked)

    def _lines(self, results: IO[bytes]) -> Iterator[tuple[str, Result]]:
        results.seek(0)
        for text in results:
            try:
                line = mapping(json_in(text))
            except (ValueError, RecursionError):
                continue
            if key := line.get("custom_id"):
                yield str(key), self._link.service.result(line)

    async def _take(self, remote: RemoteBatch, results: IO[bytes]) -> None:
        self._sender.shared.budget = self._budget()
        self._tasks = self._tasks or await self._find_tasks(self._batch)
        path = self._link.pending.calls_file(self._batch.label)
        try:
            self._places = self._places or dict(zip(self._batch.keys, _starts(path), strict=True))
        except (FileNotFoundError, ValueError):
            raise damaged(path, "it lacks some of the batch's calls") from None
        for key, result in self._lines(results):
            if key not in self._places:
                continue
            try:
                if result is not None:
                    await self._keep(self._call(key), result, remote.id)
                else:
                    self._failed.setdefault(key, None)
            except AttemptError as failure:
                self._failed[key] = failure
            # A library's own tasks, and signals, need a turn of the loop.
            await asyncio.sleep(0)

    async def _keep(self, call: Call, result: RawReply | AttemptError, batch_id: str) -> None:
        if not isinstance(result, AttemptError):
            result = await self._link.service.read(self._batch, call, result)
        drawn = self._record(call, outcome_of(result), batch_id)
        if health.is_blocked(drawn):
            self._blocked[call.key] = drawn
            return
        self._put(drawn)
        self._watch.answered(call, drawn)

    def _record(self, call: Call, raw: RawReply, batch_id: str) -> StoredCall:
        raw = raw | {"retold": mapping(raw.get("retold")) | {"batch": batch_id}}
        # A reply could be read at the provider from then on, which matters to a later amendment.
        sent = self._batch.sent.isoformat(timespec="milliseconds")
        return replace(self._sender.record(call, raw, time.monotonic()), created=sent, seconds=0)

    def _put(self, drawn: StoredCall) -> None:
        """Of two different replies to one call the first is used, and the other is a spare."""
        earlier = self._store.get(drawn.key)
        if not earlier or _said(earlier) != _said(drawn):
            self._store.put(drawn)
        self._answered.add(drawn.key)

    def _call(self, key: str) -> Call:
        path = self._link.pending.calls_file(self._batch.label)
        with path.open("rb") as calls:
            calls.seek(self._places[key])
            try:
                queued = msgspec.json.decode(calls.readline(), type=QueuedCall)
            except msgspec.DecodeError as error:
                raise damaged(path, error) from None
        if not queued.has_key(key):
            raise damaged(path, "a call in it was edited")
        return queued.call(self._tasks.get(key))

    async def _finish(self, remote: RemoteBatch) -> int:
        problems = await self._keep_blocked()
        unanswered = [key for key in self._batch.keys if key not in self._answered]
        self._count_unknown(remote, unanswered)
        for key in unanswered:
            failure = self._failed.get(key)
            if key not in self._failed and key not in self._blocked and remote.state == "completed":
                failure = AttemptError("The batch's results have no line for this call.")
            if failure and remedy(failure) == "stop":
                problems.append(self._link.health.problem(failure, " in a batch"))
            elif failure:
                self._note(key, failure)
        if remote.state == "failed" and not self._make_room(remote):
            name = self._batch.name
            cause = f"The provider turned down the batch {remote.id} for '{name}'. {remote.errors}"
            fix = f"Mend that, or remove models.{name}.batch, and run the same command. {KEPT}"
            problems.append(Problem(cause, f"\n{fix}"))
        self._link.pending.remove(self._batch)
        problems += [it for error in self._sender.shared.errors for it in error.problems]
        if problems:
            raise RetoldError(problems[0])
        return len(self._answered)

    async def _keep_blocked(self) -> list[Problem]:
        """A block is the prompt's outcome, unless a harmless prompt is blocked too."""
        blocked = [it for key, it in self._blocked.items() if key not in self._answered]
        if blocked and not self._answered:
            try:
                await self._link.health.require_working(0, self._call(blocked[0].key))
            except RetoldError as error:
                if not self._link.health.is_barred:
                    raise
                return list(error.problems)
        for drawn in blocked:
            self._put(drawn)
        return []

    def _count_unknown(self, remote: RemoteBatch, unanswered: list[str]) -> None:
        """What the provider counts as answered was billed, even if its reply is lost or broken."""
        budget, price = self._sender.shared.budget, self._sender.price
        lost = remote.answered - len(self._answered)
        if remote.state == "completed":
            lost = max(lost, sum(key not in self._failed for key in unanswered))
        if budget and price and lost > 0:
            worst = [worst_cost(self._call(key).request, price, True) for key in unanswered]
            budget.settle(f"batch-{self._batch.label}", sum(sorted(worst)[-lost:]))

    def _note(self, key: str, failure: AttemptError) -> None:
        setbacks, given = self._setbacks, self._batch.access.retries
        attempts = setbacks.attempts[key] = setbacks.attempts.get(key, 0) + 1
        if may_pass(failure) and attempts <= (RETRIES if given is None else given):
            return
        how_long = f" in {attempts} batches" if attempts > 1 else " in a batch"
        problem = self._link.health.problem(failure, how_long)
        setbacks.given_up[key] = problem.cause, problem.fix
        self._sender.note_failure(self._call(key), problem, time.monotonic())

    def _make_room(self, remote: RemoteBatch) -> bool:
        """An account may queue only so many tokens. Half as many are then sent at a time."""
        if not QUEUE_FULL.search(remote.errors):
            return False
        own = [it for it in self._link.pending if it.name == self._batch.name]
        room = sum(it.size for it in own) // 2
        self._setbacks.room[self._batch.name] = room
        return sum(len(it.keys) for it in own) > 1


def _said(stored: StoredCall) -> tuple[object, ...]:
    """litellm gives each reading of a reply a new id and time."""
    return stored.reply.status, stored.reply.text, stored.raw.get("retold")


def _starts(path: Path) -> Iterator[int]:
    start = 0
    with path.open("rb") as calls:
        for line in calls:
            yield start
            start += len(line)
