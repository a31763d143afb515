"""Counts a job's calls, and their cost, as they are answered."""

import asyncio
from collections.abc import Sequence
from typing import Any

from retold.calls.dispatcher import Dispatcher
from retold.core.progress import SECONDS_BETWEEN_FILES, reporter


class CallProgress:
    """Where the calls of each unit are not known beforehand, it counts the units."""

    def __init__(self, dispatcher: Dispatcher, units: int, calls: Sequence[int]) -> None:
        self._dispatcher, self._calls = dispatcher, calls
        self._total = sum(calls) or units
        self._units_ended = 0

    def unit_ended(self, index: int, answered: int) -> None:
        self._units_ended += 1
        if self._calls:
            # A unit that ends early leaves calls that will never be made.
            self._total += answered - self._calls[index]

    async def show(self, label: str, work: asyncio.Task[Any]) -> None:
        with reporter.counting(label, self._total):
            while not work.done():
                await asyncio.wait([work], timeout=SECONDS_BETWEEN_FILES)
                self._count()

    def _count(self) -> None:
        dispatcher, job = self._dispatcher, reporter.job
        answered = dispatcher.drawn + dispatcher.reused
        new = min(self._total, answered if self._calls else self._units_ended) - job.done
        made = max(0, min(new, dispatcher.drawn - job.made))
        job.total, job.calls, job.spent = self._total, dispatcher.drawn, dispatcher.spent
        reporter.add(made, new - made)
