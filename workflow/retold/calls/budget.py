"""One budget for a whole study, shared by its jobs through a journal beside the replies.

A call reserves the most that it could cost before it is sent, and settles once it is stored.
A reservation that is never settled (a time-out, a killed job) stays counted: it may have been
billed. The journal is rebuilt from the store if it is deleted. A batch's reservation is in its own
record, and so lasts exactly as long as the batch is pending.
"""

import os
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from retold.calls.batching.pending import PendingBatches
from retold.calls.prices import FREE, billed, price_of, worst_cost
from retold.calls.reading import read_anew
from retold.calls.records import StoredCall
from retold.calls.store import Store
from retold.calls.usage import mapping
from retold.errors import Problem
from retold.study.records import Model, Price, RunSettings

JOURNAL = "budget-1.log"
NO_REPLY = "-"
# In a journal whose replies have all been valued with their hidden reasoning.
REVALUED = "revalued"


def budget_problems(models: Mapping[str, Model], run_settings: RunSettings) -> list[Problem]:
    problems = []
    for name, model in models.items() if run_settings.budget is not None else ():
        price = price_of(model, run_settings.access[name])
        if price is None:
            cause = f"The budget cannot be kept, since the price of '{name}' is unknown."
            fix = f"Set models.{name}.price: {{input: ..., output: ...}}, in dollars a million."
            problems.append(Problem(cause, fix))
        if price != FREE and "max_tokens" not in model.settings:
            cause = f"The budget cannot be kept, since a reply from '{name}' has no length limit."
            problems.append(Problem(cause, f"Set models.{name}.max_tokens."))
    return problems


class Budget:
    def __init__(self, limit: float, store: Store, prices: Mapping[str, Price | None]) -> None:
        """`prices`, by the provider's model name, values replies that were stored unpriced."""
        self.limit = limit
        # Read before the replies are, so that a batch being stored is never missed.
        self.in_batches = sum(it.reserved or 0.0 for it in PendingBatches(store))
        self.committed = self.in_batches
        self._amounts: dict[str, float] = {}
        self._settled_keys: set[str] = set()
        # When each reservation that is still open must have ended.
        self._deadlines: dict[str, float] = {}
        self._unanswered: set[str] = set()
        self._offset = 0
        self._path: Path = store.root / JOURNAL
        self._lock = FileLock(store.root / ".budget.lock")
        store.root.mkdir(parents=True, exist_ok=True)
        with self._journal() as lines:
            revalued = REVALUED in self._amounts
            for key in store.keys():  # noqa: SIM118
                settled = key in self._settled_keys
                if not (settled and revalued) and (stored := store.get(key)):
                    price = prices.get(stored.request.model)
                    amount = value_of(read_anew(stored, price), price)
                    if not settled:
                        lines.append(f"{key} {key} {amount}")
                    elif (missed := amount - value_of(stored, price)) > 0:
                        lines.append(f"{key}+ {key} {missed}")
            for at, spare in enumerate(() if self._amounts else store.spares()):
                amount = value_of(spare, prices.get(spare.request.model))
                lines.append(f"spare-{at} spare {amount}")
            if not revalued:
                lines.append(f"{REVALUED} {REVALUED} 0")

    def reached(self, next_cost: float, what: str = "the next call") -> Problem:
        cause = (
            f"The budget of ${self.limit:g} is reached: ${self.total():.4f} is spent or reserved, "
            f"and {what} could cost ${next_cost:.4f}."
        )
        fix = "Raise `budget`, and run the same command."
        return Problem(cause, f"{fix} {self.unanswered_note()}".strip())

    def unanswered_note(self) -> str:
        now = time.time()
        ended = [it for it in self._unanswered if self._deadlines.get(it, 0) <= now]
        if not ended:
            return ""
        return (
            f"\nOf that, ${sum(self._amounts[it] for it in ended):.4f} is for {len(ended):,} "
            "attempts that timed out, broke off or were killed. They gave no reply but may have "
            "been billed, so each counts as the most that it could cost. If calls timed out, "
            "raise the model's `timeout`. If the provider's invoice shows that they were not "
            f"billed, delete {self._path}: the budget then counts only the stored replies."
        )

    def total(self) -> float:
        with self._journal():
            return self.committed

    def may_free(self, amount: float) -> bool:
        """Whether the amount could fit once the calls that other jobs are making have settled."""
        now = time.time()
        live = sum(self._amounts[ticket] for ticket, end in self._deadlines.items() if end > now)
        return live > 0 and self.committed - live + amount <= self.limit

    def reserve(self, amount: float, seconds: float) -> str | None:
        """A ticket for a call that takes at most `seconds`, or None if the amount does not fit."""
        with self._journal() as lines:
            if self.committed + amount > self.limit:
                return None
            ticket = f"{secrets.token_hex(8)}@{time.time() + seconds:.0f}"
            lines.append(f"{ticket} {NO_REPLY} {amount}")
            return ticket

    def settle(self, ticket: str, amount: float = 0.0, key: str = NO_REPLY) -> None:
        with self._journal() as lines:
            lines.append(f"{ticket} {key} {amount}")

    @contextmanager
    def _journal(self) -> Iterator[list[str]]:
        """Under a lock: take in what other jobs wrote, then append the lines given."""
        with self._lock, self._path.open("a+b") as journal:
            journal.seek(self._offset)
            for line in journal:
                if not line.endswith(b"\n"):
                    os.ftruncate(journal.fileno(), self._offset)
                    break
                self._offset += len(line)
                self._count(line.decode(errors="replace"))
            lines: list[str] = []
            yield lines
            journal.write("".join(f"{line}\n" for line in lines).encode())
            journal.flush()

    def _count(self, line: str) -> None:
        try:
            ticket, key, written = line.split()
            amount, deadline = float(written), float(ticket.partition("@")[2] or 0)
        except ValueError:
            # The reply that this line stood for is counted again from the store.
            return
        if deadline and ticket not in self._amounts:
            self._deadlines[ticket] = deadline
        else:
            self._deadlines.pop(ticket, None)
        self.committed += amount - self._amounts.get(ticket, 0.0)
        self._amounts[ticket] = amount
        self._settled_keys.add(key)
        if key == NO_REPLY and amount:
            self._unanswered.add(ticket)
        else:
            self._unanswered.discard(ticket)


def value_of(stored: StoredCall, price: Price | None) -> float:
    """A reply that came without a count of its tokens is taken at its worst."""
    cost = stored.cost
    if cost is None:
        cost = billed(stored.raw, stored.reply.usage, stored.request, price)
    if cost is None:
        in_batch = "batch" in mapping(stored.raw.get("retold"))
        return worst_cost(stored.request, price, in_batch) if price else 0.0
    return cost
