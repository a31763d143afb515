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
from retold.calls.records import Call, Message, PlannedCall, RawReply, StoredCall, Task
from retold.calls.replies import completion, is_completion, read_reply
from retold.calls.store import FORMAT
from retold.calls.under_way import POLL, CallsUnderWay
from retold.study.records import Access, Model

PROBE = (Message("user", "Reply with the word OK."),)
OUTCOMES = {"refused": "content_filter", "truncated": "length"}


class ProbeTask(Task, frozen=True):
    role: ClassVar[str] = "probe"

    def forecast(self, high: bool) -> tuple[str | None, int]:
        return "OK", 50 if high else 2


class Sender:
    def __init__(self, name: str, model: Model, access: Access, shared: CallsUnderWay) -> None:
        self.name, self.model, self.access, self.shared = name, model, access, shared
        self._price = price_of(model, access)
        # The most by which a reply has cost more than its tokens at the expected price.
        self._surcharge = 1.0
        moved = replace(model, base_url=access.moved_to.rstrip("/")) if access.moved_to else model
        self.connection = backend_of(model).connect(name, moved, access)

    def worst_cost(self, call: Call) -> float:
        if not self._price or not self.shared.budget:
            return 0.0
        return self._surcharge * worst_cost(call.request, self._price)

    async def send(self, call: Call, ticket: str | None) -> StoredCall:
        started = time.monotonic()
        try:
            drawn = self.record(call, await self._complete(call), started)
        except AttemptError as failure:
            cost = billed({}, failure.usage, call.request, self._price)
            unknown = self.worst_cost(call) if failure.may_be_billed else 0.0
            self._settle(ticket, unknown if cost is None else cost * self._surcharge)
            raise
        if expected := billed({}, drawn.reply.usage, call.request, self._price):
            self._surcharge = max(self._surcharge, (drawn.cost or 0) / expected)
        self._settle(ticket, value_of(drawn, self._price), call.key)
        return drawn

    async def probe(self, like: Call) -> StoredCall:
        """A harmless prompt with the same settings. It is sent while stopping, too, since a reply
        that has arrived may be waiting for its answer."""
        identity = {"probe": secrets.token_hex(8)}
        temperature = like.request.settings.get("temperature")
        ask = PlannedCall(self.name, PROBE, dict(identity), ProbeTask(), temperature)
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
            cost=billed(raw, reply.usage, call.request, self._price),
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            seconds=round(time.monotonic() - started, 3),
            parents=call.parents,
            passed_on=read_once(call.task, reply),
        )

    async def _complete(self, call: Call) -> RawReply:
        try:
            raw = await self.connection.complete(call)
            if not is_completion(raw):
                raise failure_in(raw)
        except AttemptError as failure:
            if (outcome := remedy(failure)) not in OUTCOMES:
                raise
            return completion("", "", OUTCOMES[outcome], failure.usage, error=str(failure))
        return raw

    def _settle(self, ticket: str | None, amount: float, *key: str) -> None:
        # If the journal cannot be written, the reservation stands, and it is the greater.
        with suppress(OSError):
            if self.shared.budget and ticket:
                self.shared.budget.settle(ticket, amount, *key)
