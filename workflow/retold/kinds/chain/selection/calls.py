"""A selection chain: each step picks all but one of the statements that the last step kept."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from retold.calls.records import ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response
from retold.core.files import digest
from retold.kinds.chain.recorded import replay
from retold.kinds.chain.selection.matching import Match, match_statements
from retold.kinds.chain.selection.tasks import SelectionTask
from retold.kinds.chain.steps import Chain, ChainWork, chain_work
from retold.kinds.chain.steps import works as works
from retold.study.records import Model, Proposition
from retold.study.templates import fill


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    chains = chain_work(work, batch)
    if (model := batch.models[chains.condition.relay[0]]).recorded:
        return [partial(replay_selections, chains, model)]
    return [partial(run_selection, chains, n + 1, batch.seed) for n in range(work.start, work.stop)]


async def replay_selections(work: ChainWork, model: Model, replies: ReplySource) -> Collected:
    statements, collected = work.story.propositions, Collected()
    for row in (await replay(work, model, replies)).responses:
        if not row.problem:
            count = len(statements) - row.turn
            match = match_statements(row.text, [it.text for it in statements], count)
            row = _with_match(row, statements, match)
        collected.responses.append(replace(row, role=SelectionTask.role))
    return collected


async def run_selection(work: ChainWork, chain: int, seed: int, replies: ReplySource) -> Collected:
    offered, collected = first_order(work, chain, seed), Collected()
    steps = Chain(work, chain, replies)
    for step in range(1, work.design.steps + 1):
        texts, count = tuple(p.text for p in offered), len(offered) - 1
        name, template = work.turn(step)
        prompt = fill(template, story=work.story.text, count=count, statements="\n".join(texts))
        task = SelectionTask(name, tuple(offered))
        response = await steps.step(step, prompt, task)
        if not response.problem:
            response = _with_match(response, offered, Match(**response.details))
        collected.responses.append(response)
        if response.problem:
            break
        by_id = {p.id: p for p in offered}
        offered = [by_id[chosen] for chosen in response.details["selected"]]
    return collected


def first_order(work: ChainWork, chain: int, seed: int) -> list[Proposition]:
    # Python keeps `random()` the same between versions, but makes no such promise for `shuffle`.
    rng = random.Random(digest([seed, work.experiment, work.story.name, chain]))
    return sorted(work.story.propositions, key=lambda _: rng.random())


def _with_match(response: Response, offered: Sequence[Proposition], match: Match) -> Response:
    if match.problem:
        return replace(response, problem=match.problem)
    return replace(response, details={"selected": [offered[index].id for index in match.chosen]})
