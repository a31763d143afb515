"""Codes one batch of retellings with the automatic coder."""

import csv
from collections import defaultdict
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from retold.calls.dispatcher import CallSettings
from retold.collecting.rows import Collected, stored_retellings
from retold.core.files import read_json, write_atomically
from retold.kinds.chain.coding.automatic import code_all
from retold.kinds.chain.coding.records import BlindStory
from retold.paths import CALL_SETTINGS
from retold.tables.columns import OUTPUT
from retold.workflow.jobs.slices import CodingSlice

# A row must fit in one block.
BLOCK_BYTES = 2**27
TEXT = pa.dictionary(pa.int32(), pa.string())
NOT_TEXT = {
    "chain": pa.int64(),
    "step": pa.int64(),
    "present": pa.bool_(),
    "score": pa.float64(),
    "probability": pa.float64(),
}


def run(study_slice: Path, collected: Path, coded: Path, call_keys: Path) -> None:
    given = read_json(study_slice, CodingSlice)
    outputs = [
        (given.sheets[str(response.story)], response)
        for response in read_json(collected, Collected).responses
        if response.experiment in given.experiments and not response.problem
    ]
    texts: dict[BlindStory, list[str]] = defaultdict(list)
    for sheet, response in outputs:
        texts[sheet].append(response.text)
    stored = stored_retellings(response for _, response in outputs)
    result = code_all(given.setup, texts, read_json(CALL_SETTINGS, CallSettings), Path(), stored)

    codes = [code for sheet, response in outputs for code in result.codes[sheet, response.text]]
    columns = {
        **{
            name: [getattr(r, name) for sheet, r in outputs for _ in sheet.claims]
            for name in OUTPUT
        },
        "proposition": [claim.id for sheet, _ in outputs for claim in sheet.claims],
        "present": [code.present for code in codes],
        "score": [code.score for code in codes],
        "probability": [code.probability for code in codes],
        "resolution": [code.resolution for code in codes],
        "evidence": [code.evidence or None for code in codes],
    }
    pyarrow.parquet.write_table(table_of(columns), coded)
    write_atomically(call_keys, msgspec.json.encode(result.call_keys))


def table_of(columns: dict[str, list[Any]]) -> pa.Table:
    """By way of CSV, since `pa.array` imports pandas, which takes longer than a small job."""
    csv.writer(text := StringIO()).writerows(chain([columns], zip(*columns.values(), strict=True)))
    return pyarrow.csv.read_csv(
        pa.BufferReader(text.getvalue().encode()),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types={name: NOT_TEXT.get(name, TEXT) for name in columns},
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
