"""The jobs that a kind adds between collecting replies and tabulating them, such as coding."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from retold.calls.running import Unit
from retold.collecting.batches import Batch
from retold.collecting.rows import Response
from retold.study.experiment import by_stage
from retold.study.records import Study


class Job(NamedTuple):
    rule: str
    # Unique within its rule, and safe as a file's name.
    name: str
    # All that it may read beside the replies. The job reruns when this changes.
    slice: Struct
    # The names of the batches whose replies it reads.
    batches: Sequence[str]
    # The configured models that it calls.
    models: Sequence[str] = ()
    # Whether it takes this machine's cores and memory.
    in_process: bool = False


class Reading(Struct, frozen=True, omit_defaults=True):
    """What a job read in a reply. In every table it takes the place of what the rules read."""

    # As in a Response. The details are added to its own.
    answer: str | None = None
    problem: str | None = None
    options: str | None = None
    details: dict[str, Any] = {}
    # What people read in it elsewhere, by name. The first of them counts.
    people: dict[str, str] = {}


class Result(Struct):
    """What every job's JSON file holds, beside what is its own."""

    call_keys: list[str] = []
    # By the batch's name, and the reply's place in it.
    readings: dict[str, dict[int, Reading]] = {}


class Tool(Protocol):
    """Something that jobs run on this machine, such as a coder."""

    def require_ready(self) -> None: ...

    def download(self) -> None: ...


class Needs(NamedTuple):
    # The configured models that the jobs call.
    models: Sequence[str] = ()
    # The libraries whose versions a lock freezes.
    libraries: Sequence[str] = ()
    tools: Sequence[Tool] = ()


class JobsStage(Protocol):
    """A kind's `jobs` package.

    Each rule is a module in it, with `run(study_slice, collected, result)`. The kind's `tables`
    finds the results in `Gathered.results`.
    """

    __name__: str
    RULES: tuple[str, ...]

    def needs(self, study: Study) -> Needs: ...

    def jobs(
        self, study: Study, batches: Mapping[str, Batch], draw_label: str, identity: dict[str, str]
    ) -> Iterable[Job]: ...

    def calls(self, study: Study, responses: Sequence[Response]) -> Iterable[Unit[object]]:
        """What the jobs would ask models about these replies, for a forecast."""
        ...

    def identity(self, study: Study) -> dict[str, str]:
        """What decides the scores that its jobs store."""
        ...


def job_stages(study: Study) -> list[JobsStage]:
    return list(by_stage(study.experiments, "jobs"))


def identity_of(study: Study) -> dict[str, str]:
    parts = (stage.identity(study) for stage in job_stages(study))
    return {name: value for part in parts for name, value in part.items()}
