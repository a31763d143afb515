"""A transmission chain: each step is a fresh conversation about the last step's output."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from retold.answers.refusals import assess_retelling
from retold.calls.records import ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import DOUBTFUL, Collected, Response
from retold.kinds.chain.recorded import replay
from retold.kinds.chain.steps import Chain, ChainWork, chain_work
from retold.kinds.chain.steps import works as works
from retold.kinds.chain.tasks import RetellingTask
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
        response = await steps.step(step, fill(template, story=text), task)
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
    text, read = response.text, response.details
    assessment = assess_retelling(text, task.text)
    if assessment == "refusal" or read.get("refusal"):
        return replace(response, problem="refused in words")
    bare = read.get("unwrapped", text)
    wrapped = bare != text and not strip_wrappers
    return replace(
        response,
        text=bare if strip_wrappers else text,
        # `for_coders` is blank if they are to be sent the whole text.
        details={"wrapped": wrapped, "for_coders": read.get("for_coders", bare if wrapped else "")},
        warning=response.warning or (DOUBTFUL if assessment == "doubtful" else None),
    )
