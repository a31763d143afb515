"""Packs a study's work into batches, one for each job, and unpacks a batch into units."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from retold.calls.backend import backend_of
from retold.calls.records import PlannedCall, ReplySource, StoredCall
from retold.calls.running import Unit
from retold.collecting.rows import Collected, SetAside
from retold.core.files import digest
from retold.migrations.replies import Upgrading
from retold.study.experiment import stage_of
from retold.study.records import Condition, Experiment, Model, Study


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
    # The cell that its units are in, unless they span several.
    cell: Condition | None = None
    # Anything else that its kind needs. A job gets this as plain JSON.
    material: Any = None


class Batch(Struct, frozen=True):
    """All that a batch's replies depend on, and nothing else."""

    seed: int
    draw_label: str
    models: dict[str, Model]
    work: tuple[Work, ...]
    exclusions: dict[str, str]


class CallsStage(Protocol):
    """A kind's `calls` module. It may also have `recorded_rows(design, model)`, if its design
    holds a recorded model's table."""

    def works(self, name: str, design: Any, study: Study) -> Iterable[Work]: ...

    def units(self, work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]: ...


def plan_batches(study: Study, draw_label: str, shard_size: int) -> dict[str, Batch]:
    groups: dict[str, list[Work]] = defaultdict(list)
    for name, design in study.experiments.items():
        for work in _calls(design).works(name, design, study):
            if work.cell and study.models[work.cell.relay[0]].recorded:
                # Its table says what units there are, so it cannot be split.
                work = replace(work, stop=1)
            # In even parts, since a small last job could not keep a provider busy.
            parts = ceil(work.stop / max(1, shard_size // work.calls_a_unit))
            at_once = ceil(work.stop / parts) if parts else 1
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
    async def run(
        unit: Unit[Collected], recordings: Mapping[str, ReplySource], drawn: ReplySource
    ) -> Collected:
        return await unit(UnitReplies(Upgrading(drawn), recordings, batch.exclusions))

    units: list[Unit[Collected]] = []
    for work in batch.work:
        stage, recordings = _calls(work.design), {}
        for name in work.design.called_models():
            if (model := batch.models[name]).recorded:
                own = getattr(stage, "recorded_rows", None)
                rows = own(work.design, name) if own else model.transcripts
                recordings[name] = backend_of(model).replay(model, rows)
        units += [partial(run, unit, recordings) for unit in stage.units(work, batch, directory)]
    return units


class UnitReplies(NamedTuple):
    """Where a unit of any kind gets its replies, with those that were set aside marked."""

    drawn: ReplySource
    # By the name of each recorded model.
    recordings: Mapping[str, ReplySource]
    # Why a reply was set aside, by its key.
    exclusions: Mapping[str, str]

    def has(self, ask: PlannedCall) -> bool:
        return self.recordings.get(ask.model, self.drawn).has(ask)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        stored = await self.recordings.get(ask.model, self.drawn).ask(ask)
        reason = self.exclusions.get(stored.key)
        return SetAside(**asdict(stored), reason=reason) if reason else stored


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
