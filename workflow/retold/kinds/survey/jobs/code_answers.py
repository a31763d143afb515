"""Codes one batch of a survey's replies."""

from functools import partial
from pathlib import Path

import msgspec

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.rows import Collected
from retold.core.files import read_json, write_atomically
from retold.kinds.survey.codebook.coder import Asked, code_of
from retold.kinds.survey.codebook.readings import to_read
from retold.kinds.survey.jobs import CodingSlice
from retold.paths import CALL_SETTINGS, RESPONSES
from retold.tables.kind_jobs import Result


def run(study_slice: Path, collected: Path, result: Path) -> None:
    given, batch = read_json(study_slice, CodingSlice), read_json(collected, Collected)
    found = coded(given, batch, read_json(CALL_SETTINGS, CallSettings), Store(RESPONSES))
    write_atomically(result, msgspec.json.encode(found))


def coded(given: CodingSlice, batch: Collected, settings: CallSettings, store: Store) -> Result:
    replies = dict(to_read(given.experiments, batch.responses))
    labels: dict[Asked, str | None] = {}
    keys: list[str] = []
    if asked := [it for it in dict.fromkeys(it.asked for it in replies.values()) if it]:
        dispatcher = Dispatcher(given.models, given.seed, given.draw_label, settings, store)
        units = [partial(code_of, given.coder, it) for it in asked]
        said = run_units(units, dispatcher, "coding answers", problem_of=_without_code)
        labels, keys = dict(zip(asked, said, strict=True)), sorted(dispatcher.keys)
    return Result(keys, {given.batch: {at: it.reading(labels) for at, it in replies.items()}})


def _without_code(label: str | None, _key: str) -> str | None:
    return None if label else "no code could be read"
