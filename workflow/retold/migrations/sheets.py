"""A study of an earlier release goes on with its sheets as that release read them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.migrations.stored import stored_by_release
from retold.reading.tables import AS_RELEASED
from retold.study.records import Study


@contextmanager
def sheets_as_drawn(experiment: str, directory: Path) -> Iterator[None]:
    """Stored replies are to 0.1, so reading that cell as 10% would pay for them again."""
    before = AS_RELEASED.set(experiment in stored_by_release(directory).experiments)
    try:
        yield
    finally:
        AS_RELEASED.reset(before)


def without_participants(study: Study, registered: Study) -> Study:
    """Where a registered survey did not know who gave its answers, their column is no change."""

    def as_registered(design: Any, before: Any) -> Any:
        if type(before) is not type(design) or not hasattr(design, "wordings"):
            return design
        unnamed = {
            model: tuple(replace(it, participant="") for it in answers)
            for model, answers in design.recorded.items()
        }
        return replace(design, recorded=unnamed) if unnamed == before.recorded else design

    experiments = {
        name: as_registered(design, registered.experiments.get(name))
        for name, design in study.experiments.items()
    }
    return replace(study, experiments=experiments)
