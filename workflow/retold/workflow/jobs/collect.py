"""Makes or replays one batch of calls."""

from pathlib import Path

import msgspec

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import Batch, units_of
from retold.collecting.rows import Collected, combined
from retold.core.files import read_json, write_atomically
from retold.core.progress import is_displayed
from retold.paths import CALL_SETTINGS, RESPONSES


def run(study_slice: Path, collected: Path) -> None:
    batch, settings = read_json(study_slice, Batch), read_json(CALL_SETTINGS, CallSettings)
    dispatcher = Dispatcher(batch.models, batch.seed, batch.draw_label, settings, Store(RESPONSES))
    for key in batch.exclusions:
        dispatcher.shared.store.accept_failure(key)
    units = units_of(batch, Path())
    calls = [work.calls_a_unit for work in batch.work for _ in range(work.start, work.stop)]
    counted = calls if len(calls) == len(units) else ()
    parts = run_units(units, dispatcher, collected.stem, counted, Collected.problem_of)
    write_atomically(collected, msgspec.json.encode(combined(parts)))
    if not is_displayed():
        print(f"{collected.stem}: {dispatcher.drawn} calls made, {dispatcher.reused} reused.")
