"""Sends one model's queued calls, in as few batches as its provider's limits allow."""

import secrets
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import count
from tempfile import TemporaryFile
from typing import IO

import msgspec
from msgspec.structs import replace

from retold.calls.backend import backend_of
from retold.calls.batching.link import QUEUE_FULL, Link, Setbacks
from retold.calls.batching.pending import QueuedCall, SentBatch
from retold.calls.budget import Budget
from retold.calls.failures import AttemptError
from retold.calls.prices import worst_cost
from retold.calls.reading import NO_PROBABILITIES, read_for
from retold.calls.sending import ProbeTask
from retold.core.files import write_atomically
from retold.errors import Problem, RetoldError

# With these, whatever stands in front of the provider gave up, and the provider may have gone on.
UNANSWERED = (None, 408, 502, 504, 524)


class Draft:
    """A batch that is being filled. Its lines are on the disk, since they can take 200 MB."""

    def __init__(self, link: Link) -> None:
        self.lines = TemporaryFile(dir=link.pending.folder)  # noqa: SIM115
        self.calls = bytearray()
        self.keys: list[str] = []
        self.worst = 0.0
        self.draw_label = ""


class BatchSender:
    """Use it under the lock of the pending batches."""

    def __init__(self, link: Link, budget: Callable[[], Budget | None], setbacks: Setbacks) -> None:
        """`budget` counts it afresh."""
        self._link, self._budget, self._room = link, budget, setbacks.room
        self._sender = link.sender
        self._top_tokens: int | None = None

    async def send(self, calls: Callable[[], Iterable[QueuedCall]]) -> None:
        """Calls that there is no room for are left for a later run."""
        link, terms = self._link, backend_of(self._sender.model).batch_terms(self._sender.model)
        assert terms
        draft, queued = Draft(link), sum(it.size for it in self._own())
        room = self._room.get(self._sender.name)
        try:
            for it in calls():
                await self._try_probabilities(it)
                line = await link.service.line(it.call())
                if queued and room and queued + len(line) > room:
                    break
                queued += len(line)
                full = len(draft.keys) >= terms.calls or draft.lines.tell() + len(line) > terms.size
                if full and draft.keys:
                    if not await self._submit(draft, terms.kept_days):
                        return
                    draft.lines.close()
                    draft = Draft(link)
                self._add(draft, it, line)
            if draft.keys:
                await self._submit(draft, terms.kept_days)
        except AttemptError as failure:
            if not QUEUE_FULL.search(failure.message) or not (self._own() or draft.keys[1:]):
                raise RetoldError(self._problem(failure)) from None
            if not self._own():
                self._room[self._sender.name] = queued // 2
                await self.send(calls)
        finally:
            draft.lines.close()

    def _own(self) -> list[SentBatch]:
        return [it for it in self._link.pending if it.name == self._sender.name]

    def _add(self, draft: Draft, queued: QueuedCall, line: bytes) -> None:
        draft.lines.write(line)
        draft.calls += msgspec.json.encode(queued) + b"\n"
        draft.keys.append(queued.key)
        draft.draw_label = str(queued.identity.get("draws", ""))
        if price := self._sender.price:
            draft.worst += worst_cost(queued.request, price, in_batch=True)

    async def _try_probabilities(self, queued: QueuedCall) -> None:
        """One ordinary call finds how many tokens the server lists, or a day would be lost."""
        if self._top_tokens or not queued.request.settings.get("top_logprobs"):
            return
        self._sender.shared.budget, task = self._budget(), ProbeTask(("OK",))
        probe = await self._link.patiently(lambda: self._sender.probe(queued.call(), task))
        if read_for(task, probe).reply.doubt == NO_PROBABILITIES:
            raise RetoldError(Problem(f"models.{self._sender.name}: {NO_PROBABILITIES}"))
        sent = backend_of(self._sender.model).settings_sent(probe)
        self._top_tokens = sent.get("top_logprobs") or queued.request.settings["top_logprobs"]

    async def _submit(self, draft: Draft, kept_days: int) -> bool:
        """False if the budget has no room for it until other batches are in."""
        link, sender, budget = self._link, self._sender, self._budget()
        if budget and budget.total() + draft.worst > budget.limit:
            if budget.total() - budget.in_batches + draft.worst <= budget.limit:
                return False
            what = f"a batch of {len(draft.keys):,} calls to '{sender.name}'"
            raise RetoldError(budget.reached(draft.worst, what))
        link.store.require_room()
        batch = SentBatch(
            label=secrets.token_hex(8),
            name=sender.name,
            model=sender.model,
            access=sender.access,
            draw_label=draft.draw_label,
            sent=datetime.now(UTC),
            kept_days=kept_days,
            reserved=draft.worst if sender.price else None,
            size=draft.lines.tell(),
            top_tokens=self._top_tokens,
            keys=tuple(draft.keys),
        )
        prepared = await link.patiently(lambda: link.service.prepare(batch, draft.lines))
        write_atomically(link.pending.calls_file(batch.label), bytes(draft.calls))
        draft.calls.clear()
        await self._create(prepared, draft.lines)
        return True

    async def _create(self, batch: SentBatch, lines: IO[bytes]) -> None:
        """Providers have no way to make this safe to repeat. So the intent is stored first, and
        it is repeated only once the provider's list shows that it had no effect."""
        link = self._link
        for attempts in count(1):
            batch = link.pending.save(replace(batch, sent=datetime.now(UTC)))
            try:
                link.pending.save(replace(batch, id=await link.service.create(batch, lines)))
                return
            except AttemptError as error:
                failure = error
            unanswered = failure.status in UNANSWERED and not failure.unreached
            unsure = unanswered or (failure.status or 0) >= 500 or failure.status == 409
            # Should the list fail as well, the record stays, and the next run looks again.
            found = (
                await link.find(batch, datetime.now(UTC) if unanswered else None) if unsure else []
            )
            if found:
                link.pending.save(replace(batch, id=found[0].id if found[0].certain else ""))
                return
            try:
                await link.pause_or_raise(failure, attempts)
            except AttemptError:
                link.pending.remove(batch)
                raise
            if unsure and await link.find(batch, None):
                return

    def _problem(self, failure: AttemptError) -> Problem:
        problem = self._link.problem(failure, "sending a batch")
        if failure.status not in (400, 404, 405, 501):
            return problem
        fix = f"If the provider has no batches for it, remove models.{self._sender.name}.batch."
        return Problem(problem.cause, f"{problem.fix} {fix}")
