"""A changed default never redraws a study: what is unset stays as it was drawn or locked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.migrations.stored import stored_by_release
from retold.study.records import Model, Study
from retold.study.seeds import SEED_PER_CALL, shares_one_seed

# The fields of a design whose default has changed, with what they were up to retold 0.2.0.
EARLIER_DEFAULTS = {"strip_wrappers": False, "counterbalance": False, "pins_options": False}


def with_earlier_defaults(
    study: Study, config: Mapping[str, Any], directory: Path, registered: Study | None = None
) -> Study:
    """`registered` is the study as a lock or an archived run has it, which is followed first."""
    stored = stored_by_release(directory)

    def design_as_drawn(name: str, design: Any) -> Any:
        given = config.get("experiments", {}).get(name, {})
        unset = [key for key in EARLIER_DEFAULTS if hasattr(design, key) and key not in given]
        before: Any = registered.experiments.get(name) if registered else None
        if type(before) is type(design):
            return replace(design, **{key: getattr(before, key) for key in unset})
        if name in stored.experiments:
            return replace(design, **{key: EARLIER_DEFAULTS[key] for key in unset})
        return design

    def model_as_drawn(name: str, model: Model) -> Model:
        before = registered.models.get(name) if registered else None
        one_seed = shares_one_seed(before) if before else model.model in stored.seeded_models
        given = SEED_PER_CALL in config.get("models", {}).get(name, {})
        return with_one_seed(model) if one_seed and not given else model

    return replace(
        study,
        experiments={name: design_as_drawn(name, it) for name, it in study.experiments.items()},
        models={name: model_as_drawn(name, it) for name, it in study.models.items()},
    )


def with_one_seed(model: Model) -> Model:
    """The model as it was called up to retold 0.2.0, with the config's seed in every call."""
    return replace(model, settings={k: v for k, v in model.settings.items() if k != SEED_PER_CALL})
