"""Writes the prompts that depend on no reply, so that they can be read before any is paid for."""

import asyncio
import csv
import re
from collections import Counter
from contextlib import suppress
from io import StringIO
from pathlib import Path

from retold.calls.keys import build_call
from retold.calls.records import Identity, PlannedCall, StoredCall
from retold.collecting.batches import Batch, units_of
from retold.collecting.rows import prompt_columns
from retold.core.files import read_json, write_atomically
from retold.tables.columns import FORMULA

COLUMNS = ("experiment", "model", "place", "calls", "key", "system", "user", "conversation")


class NotAskedError(Exception):
    """Ends a unit at its first call."""


class Listener:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        # For each prompt, the first call that sends it, and how many do.
        self.first: dict[tuple[object, ...], tuple[PlannedCall, Batch]] = {}
        self.calls: Counter[tuple[object, ...]] = Counter()

    async def walk(self, batch: Batch) -> None:
        self._batch = batch
        for unit in units_of(batch, self._directory):
            with suppress(NotAskedError):
                await unit(self)

    def has(self, ask: PlannedCall) -> bool:
        return False

    async def ask(self, ask: PlannedCall) -> StoredCall:
        prompt = ask.identity.get("experiment"), ask.model, ask.temperature, ask.messages
        self.first.setdefault(prompt, (ask, self._batch))
        self.calls[prompt] += 1
        raise NotAskedError


def place_of(identity: Identity) -> str:
    """A call's place in its experiment, such as "story ferry, chain 2, step 1"."""
    return ", ".join(f"{name} {it}" for name, it in identity.items() if name != "experiment" and it)


def run(out: Path, slices: list[Path]) -> None:
    listener, text = Listener(Path()), StringIO()
    for path in slices:
        asyncio.run(listener.walk(read_json(path, Batch)))
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for prompt, (ask, batch) in listener.first.items():
        call = build_call(ask, batch.models[ask.model], batch.seed, batch.draw_label)
        sent = [it or "" for it in prompt_columns(ask.messages).values()]
        row = (*prompt[:2], place_of(ask.identity), listener.calls[prompt], call.key, *sent)
        writer.writerow(re.sub(FORMULA, r"'\1", str(cell)) for cell in row)
    write_atomically(out, text.getvalue().encode())
