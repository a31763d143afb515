"""A transmission chain: each step is a fresh conversation about the last step's output."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from retold.answers.refusals import assess_retelling
from retold.calls.records import ReplySource
from retold.calls.running import Unit
from retold.calls.store import FORMAT_OF_TURNS
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import DOUBTFUL, Collected, Response
from retold.kinds.chain.recorded import replay
from retold.kinds.chain.steps import Chain, ChainWork, chain_work
from retold.kinds.chain.steps import works as works
from retold.kinds.chain.tasks import RetellingTask
from retold.migrations.first_readings import ENDED_AT_FIRST, NO_LONGER_WHOLE, declined_at_first
from retold.migrations.first_wrappers import unwrapped_at_first
from retold.study.templates import fill


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    chains = chain_work(work, batch)
    if (model := batch.models[chains.condition.relay[0]]).recorded:
        return [partial(replay, chains, model)]
    return [partial(run_chain, chains, chain + 1) for chain in range(work.start, work.stop)]


async def run_chain(work: ChainWork, chain: int, replies: ReplySource) -> Collected:
    text, collected, steps = work.story.text, Collected(), Chain(work, chain, replies)
    for step in range(1, work.design.steps + 1):
        name, template = work.turn(step)
        task = RetellingTask(work.story, name, text)
        response = await steps.step(fill(template, story=text), task)
        response = as_retelling(response, task, work.design.strip_wrappers)
        collected.responses.append(response)
        # A cut or refused reply is an outcome: it is neither redrawn nor passed on.
        if response.problem:
            break
        text = response.text
    return collected


def as_retelling(response: Response, task: RetellingTask, strip_wrappers: bool) -> Response:
    """The row, with the text that is passed on. A chain ends where any reading has ended it."""
    if response.problem:
        return response
    source, text = task.text, response.text
    assessment = assess_retelling(text, source)
    if assessment == "refusal" or response.details.get("refusal"):
        warning = NO_LONGER_WHOLE if response.declined_at_first is False else response.warning
        return replace(response, problem="refused in words", warning=warning)
    if response.declined_at_first and not declined_at_first(source):
        return replace(response, problem=ENDED_AT_FIRST)
    if response.format < FORMAT_OF_TURNS:
        bare = unwrapped_at_first(text, source)
    else:
        bare = response.details.get("unwrapped", text)
        response = replace(response, unwrapped="" if strip_wrappers or bare == text else bare)
    return replace(
        response,
        text=bare if strip_wrappers else text,
        wrapped=bare != text and not strip_wrappers,
        warning=response.warning or (DOUBTFUL if assessment == "doubtful" else None),
    )
