"""A population's turns. Each waits only for the neighbours that it reads."""

import asyncio
import random
from collections import Counter
from typing import Any

from msgspec.structs import replace

from retold.calls.records import Call, ReplySource
from retold.calls.replies import estimated_tokens
from retold.collecting.batches import Batch
from retold.collecting.rows import DOUBTFUL, Collected, Response
from retold.collecting.turns import Turns, relay_digest, side_by_side
from retold.core.files import digest
from retold.kinds.chain.recorded_reading import read_chain
from retold.kinds.chain.steps import ChainWork
from retold.kinds.chain.tasks import NOTHING_KEPT, RetellingTask, as_retelling
from retold.study.records import Model
from retold.study.templates import fill

# A simulated agent with no story tells some of so many events.
EVENTS = 30
# The low and the high forecast for a text that is written from a prompt alone.
INVENTED_TOKENS = 200, 1000


class CombiningTask(RetellingTask, frozen=True):
    """Its `text` is all that it `heard`, joined. At step 1 it has heard nothing."""

    heard: tuple[str, ...] = ()

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        """A line is kept as often as the neighbours have it, so a planted bias lasts."""
        if self.text and not self.heard:
            return super().simulation(settings)
        lines = Counter(line for text in self.heard for line in dict.fromkeys(text.split("\n")))
        del lines[NOTHING_KEPT]
        chances = [[line, settings["survival"] * n / len(self.heard)] for line, n in lines.items()]
        invented = [[f"Event {n} happened.", settings["retention"]] for n in range(1, EVENTS + 1)]
        return {"chances": chances if self.heard else invented}

    def simulate(self, call: Call, rng: random.Random) -> str:
        if (chances := call.request.settings.get("chances")) is None:
            return super().simulate(call, rng)
        return "\n".join(line for line, chance in chances if rng.random() < chance) or NOTHING_KEPT

    def forecast(self, high: bool) -> tuple[str | None, int]:
        """Several texts are combined into one of about their own length."""
        if not self.text:
            return None, INVENTED_TOKENS[high]
        longest = max(self.heard or [self.text], key=estimated_tokens)
        return RetellingTask(self.story, self.prompt, longest).forecast(high)


async def run_population(
    work: ChainWork, batch: Batch, chain: int, replies: ReplySource
) -> Collected:
    """A reply that is cut, refused or set aside is not passed on, and an agent whose neighbours
    left it nothing is silent at that step. One that reads nobody keeps its first text."""
    population, story = work.design.population, work.story
    assert population
    network = population.networks[work.condition.network]
    cells = [agent.in_cell(work.condition) for agent in population.agents]
    turns = Turns(
        replies, work.experiment, work.condition, _unit(work, chain), _cell_digest(work, batch)
    )
    taken: dict[tuple[int, int], asyncio.Task[Response | None]] = {}

    async def neighbours(step: int, agent: int) -> list[Response]:
        # A digest, unlike a shuffle, gives the same order in every version of Python.
        lot = [batch.seed, story.name, chain, step, agent]
        order = sorted(network.reads[agent - 1], key=lambda other: digest([lot, other]))
        rows = [await taken[step - 1 if network.reads[it - 1] else 1, it] for it in order]
        return [row for row in rows if row and not row.problem]

    async def take(step: int, agent: int) -> Response | None:
        name, template = work.turn(step)
        parents = await neighbours(step, agent) if step > 1 else []
        if step > 1 and not parents:
            return None
        if step == 1 and population.first_prompt:
            name, template = population.first_prompt, population.first_template
        heard = tuple(row.text for row in parents)
        text = population.separator.join(heard) or story.text
        task, cell = CombiningTask(story, name, text, heard), cells[agent - 1]
        row = await turns.take(
            fill(template, story=text),
            speaker=f"agent {network.names[agent - 1]}",
            parents=parents,
            task=task,
            model=cell.relay[(step - 1) % len(cell.relay)],
            place={"story": story.name, "chain": chain, "step": step, "agent": agent},
            cell=cell,
            number=(step - 1) * len(cells) + agent,
        )
        return as_retelling(row, task, work.design.strip_wrappers)

    for step in range(1, work.design.steps + 1):
        for agent in range(1, len(cells) + 1):
            taken[step, agent] = asyncio.create_task(take(step, agent))
    return Collected([row for row in await side_by_side(taken.values()) if row])


async def replay_populations(work: ChainWork, model: Model, replies: ReplySource) -> Collected:
    """Every recorded text of the story. Each is read alone, since what it was sent is unknown."""
    own = [row for row in model.transcripts if row["story"] == work.story.name]
    chains: dict[int, Turns] = {}
    collected = Collected()
    for chain, step, agent in sorted((it["chain"], it["step"], it["agent"]) for it in own):
        if chain not in chains:
            chains[chain] = Turns(replies, work.experiment, work.condition, _unit(work, chain))
        place = {"story": work.story.name, "chain": chain, "step": step, "agent": agent}
        row = await chains[chain].take("", speaker=f"agent {agent}", place=place)
        (read,) = read_chain([row.text], work.story.text)
        row = replace(row, role=RetellingTask.role, status=read.status, text=read.text)
        warning = DOUBTFUL if read.doubtful else None
        collected.responses.append(replace(row, problem=read.problem, warning=warning))
    return collected


def _unit(work: ChainWork, chain: int) -> str:
    return f"{work.story.name}, chain {chain}"


def _cell_digest(work: ChainWork, batch: Batch) -> str:
    """Cells whose first prompts are alike must not share draws: they are compared as independent.

    No name enters it, so that renaming a model, a persona or a table redraws nothing.
    """
    population, cell = work.design.population, work.condition
    assert population
    own = dict.fromkeys(it.model for it in population.agents if it.model)
    models = relay_digest(replace(cell, relay=(*cell.relay, *own)), batch.models)
    reads = population.networks[cell.network].reads
    return digest([models, reads, cell.template, cell.system_message])[:16]
