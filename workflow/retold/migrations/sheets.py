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
    """Where a registered study did not know who gave its replies, their column is no change."""

    def as_registered(now: Any, before: Any, field: str) -> Any:
        if type(before) is not type(now) or not (rows := getattr(now, field, None)):
            return now
        unnamed = _unnamed(rows)
        return replace(now, **{field: unnamed}) if unnamed == getattr(before, field) else now

    experiments = {
        name: as_registered(it, registered.experiments.get(name), "recorded")
        for name, it in study.experiments.items()
    }
    models = {
        name: as_registered(it, registered.models.get(name), "transcripts")
        for name, it in study.models.items()
    }
    return replace(study, experiments=experiments, models=models)


def without_keys_or_scales(study: Study, registered: Study) -> Study:
    """A survey's sheet may have had such columns when no release read them. While its items and
    contrasts are otherwise as they were registered, they stay unread."""

    def as_registered(now: Any, before: Any) -> Any:
        if type(now) is not type(before) or not hasattr(now, "wordings"):
            return now
        bare = tuple(replace(it, key="", scale="", reversed=False) for it in now.wordings)
        is_same = (bare, now.contrasts) == (before.wordings, before.contrasts)
        return replace(now, wordings=bare) if is_same else now

    known = registered.experiments
    experiments = {n: as_registered(it, known.get(n)) for n, it in study.experiments.items()}
    return replace(study, experiments=experiments)


def _unnamed(rows: Any) -> Any:
    if isinstance(rows, dict):
        return {key: _unnamed(it) for key, it in rows.items() if key != "participant"}
    if isinstance(rows, tuple):
        return tuple(map(_unnamed, rows))
    return replace(rows, participant="") if hasattr(rows, "participant") else rows
