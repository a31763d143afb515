"""A transmission chain: each step is a fresh conversation about the last step's output."""

from functools import partial
from pathlib import Path

from retold.calls.records import ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected
from retold.kinds.chain.network.calls import replay_populations, run_population
from retold.kinds.chain.recorded import replay
from retold.kinds.chain.steps import Chain, ChainWork, chain_work
from retold.kinds.chain.steps import works as works
from retold.kinds.chain.tasks import RetellingTask, as_retelling
from retold.study.templates import fill


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    chains = chain_work(work, batch)
    if (model := batch.models[chains.condition.relay[0]]).recorded:
        has_agents = any("agent" in row for row in model.transcripts)
        return [partial(replay_populations if has_agents else replay, chains, model)]
    run = (
        partial(run_population, chains, batch)
        if chains.design.population
        else partial(run_chain, chains)
    )
    return [partial(run, chain + 1) for chain in range(work.start, work.stop)]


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
