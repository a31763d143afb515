"""The chains of one story in one condition, and a single step of one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from retold.calls.records import Identity, ReplySource
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Response
from retold.collecting.turns import FREE_TEXT, Turns, TurnTask, relay_digest
from retold.kinds.chain.design import ChainExperiment
from retold.study.records import Condition, Model, Proposition, Story, Study
from retold.tables.columns import CELL


class ChainWork(NamedTuple):
    experiment: str
    design: ChainExperiment
    condition: Condition
    story: Story
    relay_digest: str

    def turn(self, step: int) -> tuple[str, str]:
        """The name and template of this step's prompt."""
        turns = self.condition.turns
        return turns[(step - 1) % len(turns)]


def works(name: str, design: ChainExperiment, study: Study) -> Iterator[Work]:
    """Chains on one model share a job, whatever their experiment, and so share its batches."""
    for condition in design.conditions:
        own = replace(design.with_tests({}), conditions=(condition,), stories=(), families={})
        own = replace(own, measures={}, coded=True, people=())
        population = design.population and design.population.only(condition.network)
        own = replace(own, population=population)
        models = [study.models[model] for model in own.called_models()]
        for story in design.stories:
            seen = _as_models_see_it(study.stories[story], models, design.selects)
            yield Work(
                f"chains-{condition.model}",
                name,
                own,
                design.steps * design.agents,
                design.chains,
                0,
                condition,
                seen,
            )


def story_of(work: Work) -> Story:
    return msgspec.convert(work.material, Story)


def output_of(response: Response) -> dict[str, Any]:
    """The columns that name a step: its cell, story, chain, number and any agent."""
    cell = {name: getattr(response, name) for name in CELL}
    return cell | {name: response.place.get(name) for name in ("story", "chain", "step", "agent")}


def stored_retellings(responses: Iterable[Response]) -> dict[str, str]:
    """For each text, the retelling that was stored with it. A model that codes or rates it is
    sent that, so that a new rule for wrappers pays for no code or rating twice."""
    inner = ((it.text, it.details.get("for_coders")) for it in responses)
    return {text: bare or text for text, bare in inner if bare is not None}


def chain_work(work: Work, batch: Batch) -> ChainWork:
    assert isinstance(work.design, ChainExperiment)
    (condition,) = work.design.conditions
    relay = relay_digest(condition, batch.models)
    return ChainWork(work.experiment, work.design, condition, story_of(work), relay)


class Chain:
    """The steps of one chain, each of which is sent the one before."""

    def __init__(self, work: ChainWork, number: int, replies: ReplySource) -> None:
        self._place: Identity = {"story": work.story.name, "chain": number}
        unit = f"{work.story.name}, chain {number}"
        self._turns = Turns(replies, work.experiment, work.condition, unit, work.relay_digest)
        self._last: list[Response] = []

    async def step(self, number: int, prompt: str, task: TurnTask = FREE_TEXT) -> Response:
        place = self._place | {"step": number}
        row = await self._turns.take(
            prompt, parents=self._last, task=task, place=place, number=number
        )
        self._last = [row]
        return row


def _as_models_see_it(story: Story, models: Sequence[Model], selection: bool) -> Story:
    """Only a simulated model reads tags, so only then can a new tag rerun the collecting."""
    if any(model.simulated for model in models):
        return story
    offered = tuple(Proposition(p.id, p.text) for p in story.propositions if selection)
    return replace(story, propositions=offered)
