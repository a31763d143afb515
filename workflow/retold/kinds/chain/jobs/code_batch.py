"""Codes one batch of retellings with the automatic coder."""

from collections import defaultdict
from pathlib import Path

import msgspec

from retold.calls.dispatcher import CallSettings
from retold.collecting.rows import Collected
from retold.core.files import read_json, write_atomically
from retold.kinds.chain.coding.automatic import code_all
from retold.kinds.chain.coding.records import BlindStory, CodedBatch
from retold.kinds.chain.jobs import CodingSlice
from retold.kinds.chain.steps import output_of, stored_retellings
from retold.paths import CALL_SETTINGS
from retold.tables.columns import AGENT_OUTPUT


def run(study_slice: Path, collected: Path, result: Path) -> None:
    given = read_json(study_slice, CodingSlice)
    outputs = [
        (given.sheets[str(response.place["story"])], response)
        for response in read_json(collected, Collected).responses
        if response.experiment in given.experiments and not response.problem
    ]
    texts: dict[BlindStory, list[str]] = defaultdict(list)
    for sheet, response in outputs:
        texts[sheet].append(response.text)
    stored = stored_retellings(response for _, response in outputs)
    found = code_all(given.setup, texts, read_json(CALL_SETTINGS, CallSettings), Path(), stored)

    codes = [code for sheet, response in outputs for code in found.codes[sheet, response.text]]
    places = [output_of(response) for _, response in outputs]
    coded = CodedBatch(
        outputs={name: [place[name] for place in places] for name in AGENT_OUTPUT},
        counts=[len(sheet.claims) for sheet, _ in outputs],
        codes={
            "proposition": [claim.id for sheet, _ in outputs for claim in sheet.claims],
            "present": [code.present for code in codes],
            "score": [code.score for code in codes],
            "probability": [code.probability for code in codes],
            "resolution": [code.resolution for code in codes],
            "evidence": [code.evidence or None for code in codes],
        },
        call_keys=found.call_keys,
    )
    write_atomically(result, msgspec.json.encode(coded))
