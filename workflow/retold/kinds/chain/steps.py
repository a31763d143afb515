"""The chains of one story in one condition, and a single step of one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from retold.calls.records import Identity, Message, PlannedCall, ReplySource, StoredCall, Task
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Response, response_to
from retold.core.files import digest
from retold.kinds.chain.design import ChainExperiment
from retold.study.records import Condition, Model, Proposition, Story, Study


class ChainWork(NamedTuple):
    experiment: str
    design: ChainExperiment
    condition: Condition
    story: Story
    # Tells apart turns of models or prompts that begin alike, or they would share first draws.
    relay_digest: str

    def turn(self, step: int) -> tuple[str, str]:
        """The name and template of this step's prompt."""
        turns = self.condition.turns
        return turns[(step - 1) % len(turns)]


def works(name: str, design: ChainExperiment, study: Study) -> Iterator[Work]:
    """Chains on one model share a job, whatever their experiment, and so share its batches."""
    for condition in design.conditions:
        models = [study.models[model] for model in condition.relay]
        own = replace(design.with_tests({}), conditions=(condition,), stories=(), families={})
        own = replace(own, measures={}, coded=True, people=())
        chains = 1 if models[0].recorded else design.chains
        for story in design.stories:
            seen = _as_models_see_it(study.stories[story], models, design.selects)
            yield Work(f"chains-{condition.model}", name, own, design.steps, chains, story=seen)


def chain_work(work: Work, batch: Batch) -> ChainWork:
    assert isinstance(work.design, ChainExperiment) and work.story
    (condition,) = work.design.conditions
    models = [batch.models[name] for name in condition.relay]
    relay = _relay_digest(models) if len(models) > 1 else ""
    if condition.later_templates:
        relay = digest([relay, condition.template, *condition.later_templates])[:16]
    return ChainWork(work.experiment, work.design, condition, work.story, relay)


async def take_step(
    work: ChainWork,
    chain: int,
    earlier: Sequence[Response],
    prompt: str,
    task: Task,
    replies: ReplySource,
) -> tuple[Response, StoredCall]:
    """The step that follows the chain's `earlier` ones: its row, and its stored reply."""
    condition, step = work.condition, len(earlier) + 1
    model = condition.relay[(step - 1) % len(condition.relay)]
    place: Identity = {
        "experiment": work.experiment,
        "story": work.story.name,
        "chain": chain,
        "step": step,
    }
    identity = place | ({"relay": work.relay_digest} if work.relay_digest else {})
    system = (Message("system", condition.system_message),) if condition.system_message else ()
    messages = (*system, Message("user", prompt))
    parents = tuple(it.key for it in earlier[-1:] if it.key)
    ask = PlannedCall(model, messages, identity, task, condition.temperature, parents)
    stored = await replies.ask(ask)
    response = response_to(
        stored, model, model=condition.model, condition=condition.name, role=task.role, **place
    )
    return response, stored


def _relay_digest(models: Sequence[Model]) -> str:
    return digest([[m.backend, m.model, m.revision, m.base_url, m.settings] for m in models])[:16]


def _as_models_see_it(story: Story, models: Sequence[Model], selection: bool) -> Story:
    """Only a simulated model reads tags, so only then can a new tag rerun the collecting."""
    if any(model.simulated for model in models):
        return story
    offered = tuple(Proposition(p.id, p.text) for p in story.propositions if selection)
    return replace(story, propositions=offered)
