"""What a study has still to spend: it is walked through with stand-ins for the missing replies."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from retold.calls.budget import Budget
from retold.calls.keys import build_call
from retold.calls.prices import cost_of, listing, price_at_tier, price_of, prices_of
from retold.calls.records import Call, PlannedCall, StoredCall, Usage
from retold.calls.replies import prompt_tokens, token_limit
from retold.calls.rereading import read_anew, read_for
from retold.calls.store import Store
from retold.paths import RESPONSES
from retold.workflow.admission import CheckedStudy
from retold.workflow.slicing import call_settings, called_models
from retold.workflow.walking import ask_everything, stand_in_for

# Tokens of hidden reasoning in a reply, at the high end.
REASONING = 2000


@dataclass
class Tally:
    keys: set[str] = field(default_factory=set)
    spent: float | None = 0.0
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
            stored = read_anew(stored, price_of(model, access))
            tally.keys.add(stored.key)
            known = tally.spent is not None and stored.cost is not None
            tally.spent = (tally.spent or 0) + (stored.cost or 0) if known else None
            return read_for(ask.task, stored)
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


def describe_forecast(checked: CheckedStudy, directory: Path) -> str:
    study, run_settings = checked.study, checked.run_settings
    low, high = (forecast(checked, directory, high) for high in (False, True))
    rows: list[tuple[str, ...]] = [
        ("model", "stored", "spent", "calls to make", "tokens in", "tokens out", "cost")
    ]
    totals: list[float | None] = [0.0, 0.0]
    for name in called_models(study):
        ends = low[name], high[name]
        price = price_of(study.models[name], run_settings.access[name])
        price = price and price_at_tier(price, study.models[name])
        costs = [cost_of(Usage(t.read, t.written), price) if t.calls else 0.0 for t in ends]
        totals = [
            None if a is None or b is None else a + b for a, b in zip(totals, costs, strict=True)
        ]
        counts = [
            _span(*(f"{getattr(t, n):,}" for t in ends)) for n in ("calls", "read", "written")
        ]
        rows.append(
            (
                name,
                f"{len(ends[0].keys):,}",
                _dollars(ends[0].spent),
                *counts,
                _span(*map(_dollars, costs)),
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines += [
        "",
        f"Still to spend: {_span(*map(_dollars, totals))}. Tokens and costs are estimates.",
    ]
    if totals[1] is None:
        lines.append("Where a price is unknown, set models.NAME.price in the config.")
    store = Store(directory / RESPONSES)
    stored = set(store.keys())
    if unused := len(stored.difference(*(tally.keys for tally in low.values()))):
        lines.append(
            f"Stored replies that this study does not use: {unused:,}. They are a pilot's, or were "
            "drawn under other names, texts or settings."
        )
    if run_settings.budget is not None:
        prices = prices_of(study.models, run_settings)
        budget = Budget(run_settings.budget, store, prices) if store.root.is_dir() else None
        counted, note = (budget.total(), budget.unanswered_note()) if budget else (0.0, "")
        lines.append(
            f"A run stops before the study's total passes its budget of ${run_settings.budget:g}, "
            f"of which {_dollars(counted)} is used.{note}"
        )
    return "\n".join(lines)


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:.2g}" if 0 < amount < 0.01 else f"${amount:,.2f}"
