"""Finds a kind's module for a stage. A kind that lacks one has that of the kind it extends."""

import inspect
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from retold.study.records import Experiment


def stage_of(kind: type[Experiment], stage: str) -> Any:
    """None if the kind takes no part in this stage."""
    names = (f"{own.__module__.rpartition('.')[0]}.{stage}" for own in _lineage(kind))
    return next((import_module(name) for name in names if find_spec(name)), None)


def by_stage(experiments: Mapping[str, Experiment], stage: str) -> dict[Any, dict[str, Any]]:
    """Each module for this stage, with the experiments that it serves."""
    served: dict[Any, dict[str, Any]] = {}
    for name, design in experiments.items():
        if module := stage_of(type(design), stage):
            served.setdefault(module, {})[name] = design
    return served


def kind_files(kind: type[Experiment], name: str) -> list[Path]:
    """The files or folders of this name that the kind has, its own first."""
    paths = (Path(inspect.getfile(own)).parent / name for own in _lineage(kind))
    return [path for path in paths if path.exists()]


def _lineage(kind: type[Experiment]) -> list[type]:
    """The kind and those that it extends, without the bases that all kinds share."""
    designs = (own for own in kind.__mro__ if issubclass(own, Experiment))
    return [own for own in designs if own.__module__ != Experiment.__module__]
