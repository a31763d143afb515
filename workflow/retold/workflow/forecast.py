"""Counts a study's calls by model, going through it with made-up replies for the missing ones."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from retold.calls.backend import backend_of
from retold.calls.batching.pending import BatchPendingError, PendingBatches
from retold.calls.keys import build_call
from retold.calls.prices import listing, price_of
from retold.calls.reading import read_for
from retold.calls.records import Call, PlannedCall, StoredCall, Task
from retold.calls.replies import prompt_tokens, token_limit
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.paths import RESPONSES
from retold.study.records import Model
from retold.workflow.admission import CheckedStudy
from retold.workflow.slicing import call_settings
from retold.workflow.walking import ask_everything, stand_in_for

# Tokens of hidden reasoning in a reply, at the high end.
REASONING = 2000


@dataclass
class Tally:
    """One model's calls: the cost of each stored reply by its key, and those still to make."""

    costs: dict[str, float | None] = field(default_factory=dict)
    missing: list[Call] = field(default_factory=list)
    calls: int = 0
    read: int = 0
    written: int = 0
    # The most calls that must be answered one after another, up to and with one of this model's.
    rounds: int = 0
    # How many of the missing calls are waiting in a batch.
    pending: int = 0


class StandIn:
    """Answers from the store where it can, and counts what it cannot."""

    def __init__(self, checked: CheckedStudy, store: Store, high: bool) -> None:
        self._checked, self._store, self._high = checked, store, high
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self._pending = PendingBatches(store).keys()
        self._rounds: dict[str, int] = {}
        self._rounds_collecting = 0

    def has(self, ask: PlannedCall) -> bool:
        return self._store.has(self._call(ask))

    def _call(self, ask: PlannedCall) -> Call:
        study = self._checked.study
        return build_call(ask, study.models[ask.model], study.seed, self._checked.draw_label)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        model, tally = self._checked.study.models[ask.model], self.tallies[ask.model]
        call = self._call(ask)
        if stored := self._store.reply_to(call):
            access = self._checked.run_settings.access[ask.model]
            stored = read_for(ask.task, stored, price_of(model, access))
            tally.costs[stored.key] = stored.cost
            return stored
        tokens = ask.task.forecast(self._high)[1]
        entry = listing(model) if model.hosted else {}
        if model.hosted and (not entry or entry.get("supports_reasoning")):
            tokens += REASONING * self._high
        tally.calls += 1
        tally.missing.append(call)
        tally.pending += call.key in self._pending
        tally.rounds = max(tally.rounds, self._round_of(call, model))
        tally.read += prompt_tokens(call.request)
        tally.written += min(tokens, token_limit(call.request) or tokens)
        return stand_in_for(call, self._high)

    def _round_of(self, call: Call, model: Model) -> int:
        """Only a model that can take batches is waited for. Coders start when all else is in."""
        if "probe" in call.identity:
            return 0
        own = bool(backend_of(model).batch_terms(model))
        if "coding" in call.identity or "experiment" not in call.identity:
            return self._rounds_collecting + own
        before = max((self._rounds.get(it, 0) for it in call.parents), default=0)
        self._rounds[call.key] = before + own
        self._rounds_collecting = max(self._rounds_collecting, before + own)
        return before + own


class TaskFinder(StandIn):
    """Notes the tasks of some calls, and keeps nothing else."""

    def __init__(self, keys: set[str], checked: CheckedStudy, store: Store) -> None:
        super().__init__(checked, store, high=False)
        self._keys = keys
        self.tasks: dict[str, Task] = {}

    async def ask(self, ask: PlannedCall) -> StoredCall:
        call = self._call(ask)
        if call.key in self._keys:
            self.tasks[call.key] = ask.task
        elif stored := self._store.reply_to(call):
            return read_for(ask.task, stored)
        # No call that follows it can have been sent.
        raise BatchPendingError


async def tasks_of(keys: set[str], checked: CheckedStudy, directory: Path) -> dict[str, Task]:
    """The tasks of those calls that are turns of the study. Only turns pass anything on."""
    finder = TaskFinder(keys, checked, Store(directory / RESPONSES))
    batches = plan_batches(checked.study, checked.draw_label, checked.run_settings.shard_size)
    for batch in batches.values():
        for unit in units_of(batch, directory):
            with suppress(BatchPendingError):
                await unit(finder)
    return finder.tasks


def forecast(checked: CheckedStudy, directory: Path, high: bool) -> dict[str, Tally]:
    stand_in = StandIn(checked, Store(directory / RESPONSES), high)

    async def walk() -> None:
        await ask_everything(checked, directory, stand_in)
        drawing = any(tally.calls for tally in stand_in.tallies.values())
        for probe in call_settings(checked.study, checked.run_settings).probes:
            if drawing or stand_in.has(probe.ask()):
                await stand_in.ask(probe.ask())

    asyncio.run(walk())
    return stand_in.tallies
