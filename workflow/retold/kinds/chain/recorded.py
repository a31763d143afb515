"""Chains that were run elsewhere, by people or by a model. They need no calls."""

from itertools import groupby

from retold.calls.records import ReplySource
from retold.collecting.rows import DOUBTFUL, Collected, Response
from retold.kinds.chain.recorded_reading import read_chain
from retold.kinds.chain.steps import ChainWork, unit_name
from retold.study.records import Model


async def replay(work: ChainWork, model: Model, _: ReplySource) -> Collected:
    return Collected(recorded_outputs(work, model))


def recorded_outputs(work: ChainWork, model: Model) -> list[Response]:
    """Every recorded output of the story, whatever `chains` and `steps` say."""
    own = [output for output in model.transcripts if output.story == work.story.name]
    own.sort(key=lambda output: (output.chain, output.step))
    chains = [list(outputs) for _, outputs in groupby(own, lambda output: output.chain)]
    return [
        Response(
            experiment=work.experiment,
            model=work.condition.model,
            role="retelling",
            status=reading.status,
            problem=reading.problem,
            warning=DOUBTFUL if reading.doubtful and not work.design.selects else None,
            text=reading.text,
            unit=unit_name(output.story, output.chain),
            speaker=work.condition.model,
            turn=output.step,
            place={"story": output.story, "chain": output.chain, "step": output.step},
            story=output.story,
            chain=output.chain,
            step=output.step,
            answered_by=model.model,
            decoding="recorded",
        )
        for chain in chains
        for output, reading in zip(
            chain, read_chain([output.text for output in chain], work.story.text), strict=True
        )
    ]
