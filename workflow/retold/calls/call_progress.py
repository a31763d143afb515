"""Progress through a job's calls, with a time left that rests only on calls that were made."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from retold.calls.dispatcher import Dispatcher
from retold.core.progress import progress_bar

# The share of the calls that must be made before their pace is believed.
ENOUGH = 0.05


class CallProgress:
    def __init__(self, dispatcher: Dispatcher, units: int, calls: Sequence[int]) -> None:
        self._dispatcher, self._calls = dispatcher, calls
        self._total = sum(calls) or units
        self._units_ended = 0
        self._started = time.monotonic()

    def unit_ended(self, index: int, answered: int) -> None:
        self._units_ended += 1
        if self._calls:
            # A unit that ends early leaves calls that will never be made.
            self._total += answered - self._calls[index]

    async def show(self, label: str, work: asyncio.Task[Any]) -> None:
        dispatcher, drawn, seconds = self._dispatcher, 0, 0.0
        with progress_bar(label, self._total, "calls" if self._calls else "") as bar:
            while not work.done():
                await asyncio.wait([work], timeout=1)
                elapsed = time.monotonic() - self._started
                if dispatcher.drawn > drawn:
                    drawn, seconds = dispatcher.drawn, elapsed
                done = min(
                    self._total, drawn + dispatcher.reused if self._calls else self._units_ended
                )
                made = min(drawn, done)
                left = time_left(made, self._total - done, seconds, elapsed - seconds)
                bar.total = self._total
                bar.set_postfix_str(f"{drawn} made, {dispatcher.reused} reused{left}", False)
                bar.update(done - bar.n)


def time_left(made: int, to_make: int, seconds: float, since: float) -> str:
    """The pace is taken up to the latest reply, since a local model's come in batches."""
    if not to_make or made < max(2, min(100, ENOUGH * (made + to_make))):
        return ""
    left = to_make * seconds / made - since
    if left <= 0:
        return ""
    if left < 60:
        return ", under a minute left"
    return (
        f", about {left / 60:.0f} min left" if left < 5400 else f", about {left / 3600:.1f} h left"
    )
