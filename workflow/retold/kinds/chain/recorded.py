"""Chains that were run elsewhere, by people or by a model."""

from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from retold.calls.records import ReplySource
from retold.collecting.rows import DOUBTFUL, Collected
from retold.kinds.chain.materials import load_recorded
from retold.kinds.chain.recorded_reading import read_chain
from retold.kinds.chain.recorded_tables import read_transcripts
from retold.kinds.chain.steps import Chain, ChainWork
from retold.kinds.chain.tasks import RetellingTask
from retold.reading.transcripts import RecordedRow
from retold.study.materials import Materials
from retold.study.records import Model


def read_model_table(model: str, materials: Materials) -> tuple[RecordedRow, ...]:
    given = materials.config.data["models"][model]["transcripts"]
    at = ("models", model, "transcripts")
    return load_recorded(materials, model, given, at, read_transcripts)


async def replay(work: ChainWork, model: Model, replies: ReplySource) -> Collected:
    """Every recorded output of the story, whatever `chains` and `steps` say."""
    given = [it for it in model.transcripts if it["story"] == work.story.name]
    ids = {it["chain"]: it["chain_id"] for it in given if "chain_id" in it}
    collected = Collected()
    for number, places in groupby(sorted(map(itemgetter("chain", "step"), given)), itemgetter(0)):
        chain = Chain(work, number, replies)
        rows = [await chain.step(step, "") for _, step in places]
        readings = read_chain([row.text for row in rows], work.story.text)
        collected.responses += [
            replace(
                row,
                unit=f"{work.story.name}, chain {ids[number]}" if ids else row.unit,
                role=RetellingTask.role,
                status=read.status,
                text=read.text,
                problem=read.problem,
                warning=DOUBTFUL if read.doubtful and not work.design.selects else None,
            )
            for row, read in zip(rows, readings, strict=True)
        ]
    return collected
