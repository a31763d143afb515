"""Packs a study's work into batches, one for each job, and unpacks a batch into units."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, cast

from msgspec import Struct
from msgspec.structs import replace

from retold.calls.records import ReplySource
from retold.calls.running import Unit
from retold.collecting.exclusions import Excluding
from retold.collecting.rows import Collected
from retold.core.files import digest
from retold.migrations.first_readings import Lineage
from retold.study.experiment import stage_of
from retold.study.records import Condition, Experiment, Model, Story, Study


class Work(Struct, frozen=True):
    """A run of units, such as chains or questions, which advance apart from each other."""

    # Work with one name shares its jobs.
    group: str
    experiment: str
    # Cut down to what its replies depend on.
    design: Experiment
    calls_a_unit: int
    stop: int
    start: int = 0
    cell: Condition | None = None
    story: Story | None = None


class Batch(Struct, frozen=True):
    """All that a batch's replies depend on, and nothing else."""

    seed: int
    draw_label: str
    models: dict[str, Model]
    work: tuple[Work, ...]
    exclusions: dict[str, str]


class CallsStage(Protocol):
    """A kind's `calls` module."""

    def works(self, name: str, design: Any, study: Study) -> Iterable[Work]: ...

    def units(self, work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]: ...


def plan_batches(study: Study, draw_label: str, shard_size: int) -> dict[str, Batch]:
    groups: dict[str, list[Work]] = defaultdict(list)
    for name, design in study.experiments.items():
        for work in _calls(design).works(name, design, study):
            at_once = max(1, shard_size // work.calls_a_unit)
            groups[work.group] += [
                replace(work, start=start, stop=min(work.stop, start + at_once))
                for start in range(0, work.stop, at_once)
            ]
    batches = {}
    for group, works in groups.items():
        for number, shard in enumerate(_shards(works, shard_size), 1):
            models = {name: study.models[name] for w in shard for name in w.design.called_models()}
            batches[f"{_file_name(group)}-{number}"] = Batch(
                study.seed, draw_label, models, shard, study.exclusions
            )
    return batches


def units_of(batch: Batch, directory: Path) -> list[Unit[Collected]]:
    async def excluding(unit: Unit[Collected], replies: ReplySource) -> Collected:
        return await unit(Excluding(Lineage(replies), batch.exclusions))

    units = (unit for w in batch.work for unit in _calls(w.design).units(w, batch, directory))
    return [partial(excluding, unit) for unit in units]


def _calls(design: Experiment) -> CallsStage:
    return cast(CallsStage, stage_of(type(design), "calls"))


def _shards(works: Sequence[Work], shard_size: int) -> Iterator[tuple[Work, ...]]:
    start = calls = 0
    for index, work in enumerate(works):
        size = (work.stop - work.start) * work.calls_a_unit
        if calls and calls + size > shard_size:
            yield tuple(works[start:index])
            start, calls = index, 0
        calls += size
    yield tuple(works[start:])


def _file_name(group: str) -> str:
    """Distinct on file systems that ignore case, too."""
    safe = re.sub(r"[^a-z0-9_-]", "_", group.lower())[:80]
    return safe if safe == group else f"{safe}-{digest(group)[:6]}"
