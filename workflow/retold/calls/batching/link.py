"""One model's link to its provider's batches, which sending and receiving both use."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import TypeVar

from msgspec import Struct

from retold.calls import health
from retold.calls.backend import backend_of
from retold.calls.batching.pending import PendingBatches, SentBatch
from retold.calls.batching.service import RemoteBatch
from retold.calls.failures import AttemptError, remedy, wait_asked
from retold.calls.sending import Sender
from retold.calls.store import Store
from retold.calls.under_way import CallsUnderWay
from retold.errors import Problem
from retold.study.records import Access, Model

T = TypeVar("T")
RETRIES = 5
# How long a provider may take to list a batch whose creation got no answer: this many seconds, and
# one more for each megabyte.
GRACE = 30.0
LOOK_EVERY = 2.0
QUEUE_FULL = re.compile(r"token_limit_exceeded|enqueued token", re.IGNORECASE)


class Setbacks(Struct):
    """What went wrong in earlier batches. Losing this only means that calls are tried again."""

    # By key: how many batches a call has failed in, and why it is tried no more for now.
    attempts: dict[str, int] = {}
    given_up: dict[str, tuple[str, str]] = {}
    # By model: how many bytes of calls its provider was found to queue at once.
    room: dict[str, int] = {}


class Link:
    def __init__(self, name: str, model: Model, access: Access, store: Store) -> None:
        self.store, self.pending = store, PendingBatches(store)
        self.sender = Sender(name, model, access, CallsUnderWay(store))
        self.health = health.Health(self.sender)
        self.service = backend_of(model).batch_service(self.sender.connection)

    async def patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """For a step that is free, and so safe to repeat."""
        for attempts in count(1):
            try:
                return await attempt()
            except AttemptError as failure:
                await self.pause_or_raise(failure, attempts)
        raise AssertionError

    async def pause_or_raise(self, failure: AttemptError, attempts: int) -> None:
        given, delay = self.sender.access.retries, wait_asked(failure) or health.backoff(attempts)
        used_up = attempts > (RETRIES if given is None else given) or delay > health.PATIENCE
        if used_up or not may_pass(failure):
            raise failure
        await health.pause(delay)

    async def look(self, batch: SentBatch) -> list[RemoteBatch]:
        """The batch, or those that could be it. None means that the provider never got it."""
        if batch.id:
            return [await self.patiently(lambda: self.service.look(batch.id))]
        return await self.find(batch, batch.sent)

    async def find(self, batch: SentBatch, since: datetime | None) -> list[RemoteBatch]:
        """`since` is when the provider may have begun to create it, if it may still be at that."""
        grace, now = timedelta(seconds=GRACE + batch.size / 1e6), datetime.now(UTC)
        # The clock of the machine that sent it may be ahead of this one's.
        deadline = min(since, now) + grace if since else now
        while True:
            late = datetime.now(UTC) >= deadline
            found = await self.patiently(lambda: self.service.find(batch))
            known = {*batch.others, *(it.id for it in self.pending)}
            if (found := [it for it in found if it.id not in known]) or late:
                return found
            await asyncio.sleep(LOOK_EVERY)

    def problem(self, failure: AttemptError, doing: str) -> Problem:
        return self.health.problem(failure, f" while retold was {doing}")


@asynccontextmanager
async def linked(name: str, model: Model, access: Access, store: Store) -> AsyncIterator[Link]:
    link = Link(name, model, access, store)
    try:
        yield link
    finally:
        await link.service.close()
        await link.sender.connection.close()


def may_pass(failure: AttemptError) -> bool:
    return remedy(failure) in ("retry", "wait")
