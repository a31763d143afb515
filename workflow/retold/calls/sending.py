"""Makes one attempt at a call: sends it, reads the reply, and counts it against the budget."""

import asyncio
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import ClassVar

from msgspec.structs import replace

from retold.calls.backend import backend_of
from retold.calls.budget import value_of
from retold.calls.failures import AttemptError, failure_in, remedy
from retold.calls.keys import build_call
from retold.calls.prices import billed, price_of, worst_cost
from retold.calls.reading import read_once
from retold.calls.records import (
    Call,
    Message,
    OneLabel,
    PlannedCall,
    RawReply,
    StoredCall,
    Task,
    Usage,
)
from retold.calls.replies import completion, is_completion, read_reply
from retold.calls.store import FORMAT
from retold.calls.under_way import POLL, CallsUnderWay
from retold.errors import Problem
from retold.study.records import Access, Model

PROBE = (Message("user", "Reply with the word OK."),)
OUTCOMES = {"refused": "content_filter", "truncated": "length"}


class ProbeTask(Task, frozen=True):
    role: ClassVar[str] = "probe"

    # With these, it asks for token probabilities wherever the model's settings do.
    labels: tuple[str, ...] = ()

    @property
    def answer_format(self) -> OneLabel | None:
        return OneLabel(self.labels) if self.labels else None

    def forecast(self, high: bool) -> tuple[str | None, int]:
        return "OK", 50 if high else 2


def outcome_of(result: RawReply | AttemptError) -> RawReply:
    """The reply to store, which for a block or a cut is made here. Raises any other failure."""
    if not isinstance(result, AttemptError) and is_completion(result):
        return result
    failure = result if isinstance(result, AttemptError) else failure_in(result)
    if (outcome := remedy(failure)) not in OUTCOMES:
        raise failure
    return completion("", "", OUTCOMES[outcome], failure.usage, error=str(failure))


class Sender:
    def __init__(self, name: str, model: Model, access: Access, shared: CallsUnderWay) -> None:
        self.name, self.model, self.access, self.shared = name, model, access, shared
        self.price = price_of(model, access)
        # The most by which a reply has cost more than its tokens at the expected price.
        self._surcharge = 1.0
        moved = replace(model, base_url=access.moved_to.rstrip("/")) if access.moved_to else model
        self.connection = backend_of(model).connect(name, moved, access)

    def worst_cost(self, call: Call) -> float:
        if not self.price or not self.shared.budget:
            return 0.0
        return self._surcharge * worst_cost(call.request, self.price)

    async def send(self, call: Call, ticket: str | None) -> StoredCall:
        started = time.monotonic()
        try:
            drawn = self.record(call, await self._complete(call), started)
        except AttemptError as failure:
            cost = billed({}, failure.usage, call.request, self.price)
            unknown = self.worst_cost(call) if failure.may_be_billed else 0.0
            self._settle(ticket, unknown if cost is None else cost * self._surcharge)
            raise
        if expected := billed({}, drawn.reply.usage, call.request, self.price):
            self._surcharge = max(self._surcharge, (drawn.cost or 0) / expected)
        self._settle(ticket, value_of(drawn, self.price), call.key)
        return drawn

    async def probe(self, like: Call, task: ProbeTask | None = None) -> StoredCall:
        """A harmless prompt with the same settings. It is sent while stopping, too, since a reply
        that has arrived may be waiting for its answer."""
        identity = {"probe": secrets.token_hex(8)}
        temperature = like.request.settings.get("temperature")
        ask = PlannedCall(self.name, PROBE, dict(identity), task or ProbeTask(), temperature)
        call, budget, ticket = build_call(ask, self.model, 0, ""), self.shared.budget, None
        worst = self.worst_cost(call)
        while budget and worst and not (ticket := budget.reserve(worst, self.access.timeout)):
            if not budget.may_free(worst):
                raise self.shared.stop(budget.reached(worst))
            await asyncio.sleep(POLL)
        drawn = await self.send(call, ticket)
        with suppress(OSError):
            self.shared.store.put_spare(drawn)
        return drawn

    def record(self, call: Call, raw: RawReply, started: float) -> StoredCall:
        reply = read_reply(raw)
        return StoredCall(
            format=FORMAT,
            key=call.key,
            identity=call.identity,
            request=call.request,
            reply=reply,
            raw=raw,
            cost=billed(raw, reply.usage, call.request, self.price),
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            seconds=round(time.monotonic() - started, 3),
            parents=call.parents,
            passed_on=read_once(call.task, reply),
        )

    def note_failure(self, call: Call, problem: Problem, failed_at: float) -> None:
        """So that the researcher can set the call aside."""
        with suppress(OSError):
            raw = completion("", "", "stop", Usage(), error=problem.cause)
            self.shared.store.note_failure(self.record(call, raw, failed_at))

    async def _complete(self, call: Call) -> RawReply:
        try:
            raw = await self.connection.complete(call)
        except AttemptError as failure:
            return outcome_of(failure)
        return outcome_of(raw)

    def _settle(self, ticket: str | None, amount: float, *key: str) -> None:
        # If the journal cannot be written, the reservation stands, and it is the greater.
        with suppress(OSError):
            if self.shared.budget and ticket:
                self.shared.budget.settle(ticket, amount, *key)
