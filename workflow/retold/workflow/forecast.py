"""Counts a study's calls by model, going through it with made-up replies for the missing ones."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from retold.calls.keys import build_call
from retold.calls.prices import listing, price_of
from retold.calls.reading import read_for
from retold.calls.records import Call, PlannedCall, StoredCall
from retold.calls.replies import prompt_tokens, token_limit
from retold.calls.store import Store
from retold.paths import RESPONSES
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


class StandIn:
    """Answers from the store where it can, and counts what it cannot."""

    def __init__(self, checked: CheckedStudy, store: Store, high: bool) -> None:
        self._checked, self._store, self._high = checked, store, high
        self.tallies: dict[str, Tally] = defaultdict(Tally)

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
        tally.read += prompt_tokens(call.request)
        tally.written += min(tokens, token_limit(call.request) or tokens)
        return stand_in_for(call, self._high)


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
