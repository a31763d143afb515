"""Paces one model's calls: how many at once, how many a minute, and slower after a 429."""

import asyncio
import time

from retold.study.records import Access


class Limiter:
    """Takes this job's share of the limits. The workflow caps the number of such jobs."""

    def __init__(self, access: Access) -> None:
        jobs = access.parallel_jobs
        self._most = access.concurrency // jobs
        self._window = float(self._most)
        self._request_gap = 60 * jobs / (access.requests_per_minute or float("inf"))
        self._token_gap = 60 * jobs / (access.tokens_per_minute or float("inf"))
        self._active = 0
        self._next_start = 0.0
        self._paused_until = 0.0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def acquire(self, tokens: int) -> None:
        async with self._queue:
            while True:
                delay = max(self._next_start, self._paused_until) - time.monotonic()
                if delay > 0:
                    await asyncio.sleep(delay)
                elif self._active >= int(self._window):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
            self._active += 1
            # Even spacing allows no burst, so a job that follows another stays in the limit too.
            self._next_start = time.monotonic() + max(self._request_gap, tokens * self._token_gap)

    def release(self) -> None:
        self._active -= 1
        self._freed.set()

    def succeeded(self, unexpected_tokens: int) -> None:
        self._window = min(self._most, self._window + 0.25)
        self._next_start += max(0, unexpected_tokens) * self._token_gap

    def slow_down(self, seconds: float) -> None:
        now = time.monotonic()
        # Calls in flight are refused together; that is one signal, not many.
        if now >= self._paused_until:
            self._window = max(1.0, self._window / 2)
        self._paused_until = max(self._paused_until, now + seconds)
