"""What all the calls of a job have in common: the store, the budget, and whether to go on."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from retold.calls.budget import Budget
from retold.calls.pending_writes import PendingWrites
from retold.calls.store import Store
from retold.errors import Problem, RetoldError

T = TypeVar("T")
POLL = 0.25
KEPT = "All finished calls are kept."


class CallsUnderWay:
    def __init__(self, store: Store) -> None:
        self.store, self.pending = store, PendingWrites(store)
        self.budget: Budget | None = None
        self.in_flight: set[asyncio.Task[Any]] = set()
        self.stopping = False
        # Why the job stops. It is kept here, since the call that found out may be cancelled.
        self.errors: list[RetoldError] = []
        self.cancel_units: Callable[[], object] = lambda: None

    def stop(self, *problems: Problem) -> RetoldError:
        if not self.stopping:
            self.cancel_units()
        self.stopping = True
        self.errors.append(RetoldError(*problems))
        return self.errors[-1]

    async def protect(self, work: Coroutine[Any, Any, T]) -> T:
        """A call that was sent is seen through to the store, even if its unit is cancelled."""
        task = asyncio.create_task(work)
        self.in_flight.add(task)
        task.add_done_callback(self.in_flight.discard)
        # Read the outcome, or asyncio prints it when its unit is no longer waiting.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([task])
        return task.result()

    async def clear_to_send(self, worst: float, seconds: float) -> str | None:
        """Waits until a call may be sent, and returns its ticket if it counts towards a budget."""
        while True:
            if self.stopping:
                # This call is about to be cancelled.
                await asyncio.Event().wait()
            if self.pending.unwritten:
                await asyncio.sleep(POLL)
                continue
            self.store.require_room()
            if self.budget is None or not worst:
                return None
            if ticket := self.budget.reserve(worst, seconds):
                return ticket
            if self.in_flight:
                await asyncio.wait(self.in_flight, return_when=asyncio.FIRST_COMPLETED)
            elif self.budget.may_free(worst):
                await asyncio.sleep(POLL)
            else:
                raise self.stop(self.budget.reached(worst))
