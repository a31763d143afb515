"""From a folder to a resolved study, or to every problem that stands in the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from retold.core import registry
from retold.errors import Problem, RetoldError
from retold.study.analysis_config import resolve_analysis
from retold.study.config import Config, read_config
from retold.study.exclusions import resolve_exclusions
from retold.study.experiment import stage_of
from retold.study.materials import Materials
from retold.study.models import resolve_model
from retold.study.reach import hopeless_tests
from retold.study.records import (
    Experiment,
    RunSettings,
    Study,
)
from retold.study.sources import Sources


@dataclass(frozen=True)
class LoadedStudy:
    study: Study
    run_settings: RunSettings
    config: Config
    sources: Sources


def load_study(
    directory: Path,
    config_files: Sequence[Path] = (),
    overrides: Mapping[str, Any] | None = None,
    confined: bool = False,
) -> LoadedStudy:
    config = read_config(directory, config_files, overrides)
    data = config.data
    materials = Materials(config, Sources(directory, confined))
    experiments: dict[str, Experiment] = {
        name: stage_of(registry.kind(entry["kind"]), "config").resolve(name, entry, materials)
        for name, entry in data.get("experiments", {}).items()
    }
    models = {
        name: resolve_model(name, entry, materials, experiments)
        for name, entry in data.get("models", {}).items()
    }
    study = Study(
        name=data.get("name", "study"),
        seed=int(data.get("seed", 1)),
        models={name: model for name, (model, _) in models.items()},
        stories={},
        experiments=experiments,
        analysis=resolve_analysis(config),
        description=data.get("description", ""),
        third_party=data.get("third_party", ""),
        exclusions=resolve_exclusions(materials),
    )
    # A kind with keys of its own at the top of a config reads them, whether or not it is in use.
    for stage in dict.fromkeys(stage_of(registry.kind(name), "config") for name in registry.KINDS):
        if hasattr(stage, "complete"):
            study = stage.complete(study, materials)
    _check_distinct_models(study, config)
    if config.problems:
        unique = dict.fromkeys(config.problems)
        raise RetoldError(*sorted(unique, key=lambda p: (str(p.file), p.line or 0)))
    run_settings = RunSettings(
        access={name: access for name, (_, access) in models.items()},
        tour=data.get("tour", False),
        **{
            key: data[key]
            for key in ("budget", "offline", "shard_size", "labels", "draw_anew", "keep_replies")
            if key in data
        },
    )
    return LoadedStudy(study, run_settings, config, materials.sources)


def weaknesses(loaded: LoadedStudy) -> list[Problem]:
    """Designs that run, but cannot answer their question well."""
    of_models = [
        loaded.config.problem(("models", name, setting), cause, fix)
        for name, model in loaded.study.models.items()
        for setting, cause, fix in registry.backend(model.backend).weaknesses(model)
    ]
    of_experiments = []
    for name, design in loaded.study.experiments.items():
        stage = stage_of(type(design), "weaknesses")
        own = stage.weaknesses_of(name, design, loaded.study) if stage else ()
        of_experiments += [
            loaded.config.problem(("experiments", name, *at), cause, fix)
            for at, cause, fix in (*hopeless_tests(name, loaded.study), *own)
        ]
    return of_models + of_experiments


def _check_distinct_models(study: Study, config: Config) -> None:
    """Refuses two names for one model: they would share their keys, so count one draw twice."""
    groups: list[list[tuple[str, ...]]] = [[(name,) for name in study.coder.models]]
    overridden: list[bool] = [False]
    for experiment in study.experiments.values():
        groups.append(list(dict.fromkeys(cell.relay for cell in experiment.cells())))
        overridden.append(any(cell.temperature is not None for cell in experiment.cells()))

    def identity(relay: tuple[str, ...], without_temperature: bool) -> list[object]:
        blank = {"temperature": None} if without_temperature else {}
        models = [study.models[name] for name in relay]
        entries = config.data["models"]
        tables = [entries[n].get("transcripts", n) for n in relay if study.models[n].recorded]
        return [*tables, *(msgspec.structs.replace(m, settings=m.settings | blank) for m in models)]

    for relays, without_temperature in zip(groups, overridden, strict=True):
        identities = [identity(relay, without_temperature) for relay in relays]
        for other, own in zip(relays, identities, strict=True):
            if (one := relays[identities.index(own)]) != other:
                cause = (
                    f"'{'>'.join(one)}' and '{'>'.join(other)}' are the same model with the same "
                    "settings, so they would share their replies."
                )
                config.complain(("models", other[0]), cause, "Remove one, or add chains instead.")
