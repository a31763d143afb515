"""Gets each call to one model answered. Every retry is made here or in `health`."""

import asyncio
import time
from contextlib import suppress

from retold.calls import health
from retold.calls.backend import problems_at
from retold.calls.failures import (
    AttemptError,
    UnfitPromptError,
    rejected_setting,
    remedy,
    wait_asked,
)
from retold.calls.health import Health, backoff, is_blocked
from retold.calls.limits import Limiter
from retold.calls.records import Call, StoredCall
from retold.calls.replies import prompt_tokens, token_limit
from retold.calls.sending import ProbeTask, Sender
from retold.calls.under_way import CallsUnderWay
from retold.calls.watch import Watch
from retold.errors import Problem, RetoldError
from retold.study.records import Access, Model

# Unless `retries` is set. From ASK_AFTER on, a retry waits until the service is seen to work.
RETRIES = 7
ASK_AFTER = 5
# Failures in a row, over all calls, that look like an outage.
OUTAGE_AFTER = 10
# A rate limit is routine, so it uses up less of a call's retries than an error does.
RATE_LIMIT_WEIGHT = 0.25
USUAL_REPLY_TOKENS = 500


class CallFailedError(RetoldError):
    """One call cannot be answered, though its model works. Other calls go on."""

    def __init__(self, problem: Problem, call: Call) -> None:
        super().__init__(problem)
        self.call = call


class ModelCaller:
    def __init__(self, name: str, model: Model, access: Access, shared: CallsUnderWay) -> None:
        self._access, self._shared = access, shared
        self.sender = Sender(name, model, access, shared)
        self._limiter, self._health = Limiter(access), Health(self.sender)
        self._watch = Watch(name, shared, access.stop_early)
        self._first_call: asyncio.Event | None = None
        # The temperatures at which the model has been found fit for new calls.
        self._fit: set[float | None] = set()
        self._failures_in_a_row, self._failed_at = 0, 0.0

    async def draw(self, call: Call) -> StoredCall:
        self._require_fit(call.request.settings.get("temperature"))
        if not self.sender.model.hosted:
            return await self._draw_in_process(call)
        # The first call goes alone, so that a bad key or setting costs one call.
        while self._first_call and not self._health.proven:
            await self._first_call.wait()
        if self._health.proven:
            return await self._draw_with_retries(call)
        self._first_call = asyncio.Event()
        try:
            return await self._draw_with_retries(call)
        finally:
            self._end_first_call()

    def _require_fit(self, temperature: float | None) -> None:
        if temperature not in self._fit:
            sender = self.sender
            for setting, cause, fix in problems_at(sender.model, temperature):
                raise self._shared.stop(Problem(f"models.{sender.name}.{setting}: {cause}", fix))
            self._fit.add(temperature)

    async def _draw_in_process(self, call: Call) -> StoredCall:
        started = time.monotonic()
        try:
            drawn = self.sender.record(call, await self.sender.connection.complete(call), started)
        except UnfitPromptError as error:
            raise self._failed(call, error.problems[0], started) from None
        with suppress(OSError):
            return self._shared.store.put(drawn)
        return await self._shared.protect(self._keep(drawn))

    def _end_first_call(self) -> None:
        if self._first_call:
            self._first_call.set()
        self._first_call = None

    async def _draw_with_retries(self, call: Call) -> StoredCall:
        used, attempts, given = 0.0, 0, self._access.retries
        while True:
            try:
                return await self._attempt(call)
            except AttemptError as error:
                failure, failed_at = error, time.monotonic()
            attempts += 1
            action, asked = remedy(failure), wait_asked(failure)
            used += RATE_LIMIT_WEIGHT if action == "wait" else 1
            how_long = f" after {attempts} attempts" if attempts > 1 else ""
            if action == "reject" or used > (RETRIES if given is None else given):
                raise await self._given_up(call, failure, failed_at, how_long)
            delay = backoff(attempts) if asked is None else asked
            if action == "wait":
                self._limiter.slow_down(delay)
            if delay > health.LONGEST_DELAY:
                self._health.say_waiting(failure)
            await health.pause(delay)
            if given is None and used >= ASK_AFTER:
                await self._wait_out_outage(failed_at, call)

    async def _wait_out_outage(self, since: float, call: Call) -> None:
        await self._health.require_working(since, call)
        self._failures_in_a_row = 0
        self._watch.probed()
        self._end_first_call()

    def _ends_the_job(self, failure: AttemptError, call: Call) -> bool:
        action = remedy(failure)
        if action == "reject":
            named = rejected_setting(failure) and not self._health.proven
            return bool(named) or isinstance(call.task, ProbeTask)
        too_long = (wait_asked(failure) or 0) > health.PATIENCE
        return action == "stop" or too_long or self._watch.only_bills

    async def _given_up(
        self, call: Call, failure: AttemptError, failed_at: float, how_long: str
    ) -> RetoldError:
        problem = self._health.problem(failure, how_long)
        if isinstance(call.task, ProbeTask):
            return self._shared.stop(problem)
        if remedy(failure) == "reject":
            await self._health.require_working(failed_at, call)
        elif self._access.retries is not None:
            await self._health.require_working(failed_at, call, how_long)
        return self._failed(call, problem, failed_at)

    def _failed(self, call: Call, problem: Problem, failed_at: float) -> CallFailedError:
        self.sender.note_failure(call, problem, failed_at)
        return CallFailedError(problem, call)

    async def _attempt(self, call: Call) -> StoredCall:
        expected = prompt_tokens(call.request) + (token_limit(call.request) or USUAL_REPLY_TOKENS)
        await self._limiter.acquire(expected)
        try:
            if self._failures_in_a_row >= OUTAGE_AFTER and self._access.retries is None:
                await self._wait_out_outage(self._failed_at, call)
            await self._health.no_outage()
            # Another process may have drawn it while this call waited for its turn.
            stored = self._shared.store.get(call.key)
            worst, seconds = self.sender.worst_cost(call), self._access.timeout
            ticket = None if stored else await self._shared.clear_to_send(worst, seconds)
        except BaseException:
            self._limiter.release()
            raise
        if stored:
            self._limiter.release()
            return stored
        return await self._shared.protect(self._send(call, expected, ticket))

    async def _send(self, call: Call, expected: int, ticket: str | None) -> StoredCall:
        started = time.monotonic()
        try:
            drawn = await self.sender.send(call, ticket)
            self._failures_in_a_row = 0
            if is_blocked(drawn):
                await self._require_own_fault(call, drawn)
            else:
                self._health.worked(started)
            usage = drawn.reply.usage
            used = (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
            self._limiter.succeeded(used - expected)
            alarm = self._watch.answered(call, drawn)
            stored = await self._keep(drawn)
        except AttemptError as failure:
            self._failures_in_a_row += remedy(failure) == "retry"
            self._watch.failed(failure, started)
            self._failed_at = time.monotonic()
            if self._ends_the_job(failure, call):
                raise self._shared.stop(self._health.problem(failure)) from None
            raise
        finally:
            self._limiter.release()
        if alarm:
            raise alarm
        return stored

    async def _require_own_fault(self, call: Call, blocked: StoredCall) -> None:
        """A block is stored as the prompt's outcome, unless a harmless prompt is blocked too."""
        if isinstance(call.task, ProbeTask):
            raise self._shared.stop(self._health.barred(blocked))
        try:
            await self._health.require_working(time.monotonic(), call)
        except RetoldError:
            # With no answer to the probe, an account that worked a moment ago is believed.
            if self._health.is_barred or not self._health.proven:
                raise

    async def _keep(self, drawn: StoredCall) -> StoredCall:
        try:
            return await self._shared.pending.keep(drawn)
        except RetoldError as error:
            raise self._shared.stop(*error.problems) from None
