"""Splits each configured model into what can change a reply, and how it is reached."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from retold.core import registry
from retold.reading.transcripts import RecordedRow, read_turns
from retold.study.experiment import stage_of
from retold.study.materials import Materials
from retold.study.records import Access, Experiment, Model
from retold.study.seeds import SEED_PER_CALL, holds_seed

IDENTITY = ("backend", "model", "revision", "base_url", "transcripts")
# A call at the flex tier waits until the provider has room for it.
FLEX_TIMEOUT = 900


def resolve_model(
    name: str,
    entry: dict[str, Any],
    materials: Materials,
    experiments: Mapping[str, Experiment],
) -> tuple[Model, Access]:
    known = registry.backend(entry["backend"]).schema().get("properties", {})
    defaults = {
        key: it["default"] for key, it in known.items() if it is not True and "default" in it
    }
    access = {key: entry[key] for key in Access.__struct_fields__ if key in entry}
    settings = defaults | {
        key: value for key, value in entry.items() if key not in access and key not in IDENTITY
    }
    # 1 and 1.0 are one setting, and must give one key.
    settings |= {key: float(settings[key]) for key in ("temperature", "top_p") if key in settings}
    if settings.pop(SEED_PER_CALL, True) and holds_seed(settings.get("parameters", {})):
        settings[SEED_PER_CALL] = True
    if access.get("parallel_jobs", 1) > access.get("concurrency", Access().concurrency):
        cause = f"'{name}' has more parallel_jobs than its concurrency can be shared between."
        materials.config.complain(("models", name, "parallel_jobs"), cause, "Lower it.")
    coders = materials.config.data.get("recorded_coders", {}).values()
    counted = any(coder["model"] == name and "counts" in coder for coder in coders)
    if materials.is_recorded(name) and "transcripts" not in entry and not counted:
        fix = "Add `transcripts`. If only counts are known, give those under `recorded_coders`."
        materials.config.complain(("models", name), f"'{name}' has no transcripts.", fix)
    for key in ("missing", "decimal", "recode", "blanks"):
        if key in entry and name not in materials.replayed:
            cause = f"`{key}` is for a survey's answers, and does nothing for '{name}'."
            materials.config.complain(("models", name, key), cause, "Remove it.")
    model = Model(
        backend=entry["backend"],
        model=entry.get("model", entry["backend"]),
        revision=entry.get("revision"),
        base_url=entry["base_url"].rstrip("/") if "base_url" in entry else None,
        settings=settings,
        transcripts=_transcripts(name, materials, experiments)
        if "transcripts" in entry and name not in materials.replayed
        else (),
    )
    for key, cause, fix in _tier_problems(name, model, access):
        materials.config.complain(("models", name, key), cause, fix)
    if access.get("flex") or entry.get("parameters", {}).get("service_tier") == "flex":
        access.setdefault("timeout", FLEX_TIMEOUT)
    return model, msgspec.convert(access, Access)


def _tier_problems(
    name: str, model: Model, access: dict[str, Any]
) -> Iterator[tuple[str, str, str]]:
    """The setting, the cause and the fix, where `batch` or `flex` cannot be had."""
    backend = registry.backend(model.backend)
    batch, flex = access.get("batch"), access.get("flex")
    if batch and flex:
        yield "flex", f"'{name}' has both `batch` and `flex`.", "Keep one of them."
    elif batch and not backend.batch_terms(model):
        other = ", or try `flex: true`" if backend.has_flex(model) else ""
        cause = f"retold cannot send batches to the provider of {model.model}."
        yield "batch", cause, f"Remove it{other}."
    elif flex and not backend.has_flex(model):
        other = ", or use `batch: true`" if backend.batch_terms(model) else ""
        yield "flex", f"The provider of {model.model} has no flex tier.", f"Remove it{other}."


def _transcripts(
    name: str, materials: Materials, experiments: Mapping[str, Experiment]
) -> tuple[RecordedRow, ...]:
    """A recorded model's table has units and turns, unless its kind has `read_model_table`."""
    users = [type(it) for it in experiments.values() if name in it.called_models()]
    # The table of a model that no experiment names is still checked.
    for kind in users or map(type, experiments.values()):
        if read := getattr(stage_of(kind, "recorded"), "read_model_table", None):
            return tuple(read(name, materials))
    return materials.transcripts(name, read_turns) or ()
