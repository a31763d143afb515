"""Takes one measure of all the retellings in the experiments that list it."""

from collections import Counter
from pathlib import Path

import msgspec

from retold.calls.dispatcher import CallSettings
from retold.collecting.rows import Collected
from retold.core.files import read_json, write_atomically
from retold.kinds.chain.measures.measuring import measure_all, texts_of
from retold.kinds.chain.measures.records import MeasuringSlice
from retold.paths import CALL_SETTINGS


def run(study_slice: Path, collected: list[Path], result: Path) -> None:
    given = read_json(study_slice, MeasuringSlice)
    texts = texts_of(
        given, (it for path in collected for it in read_json(path, Collected).responses)
    )
    measured = measure_all(given, texts, read_json(CALL_SETTINGS, CallSettings), Path())
    write_atomically(result, msgspec.json.encode(measured))
    for note, count in Counter(it.note for it in measured.values if it.note).items():
        print(f"warning: '{given.name}' has no value for {count:,} of {len(texts):,} texts. {note}")
