"""A hosted model's `seed`, from which each call gets one of its own."""

import re
from typing import Any

from retold.core.files import digest
from retold.study.records import Model

# In a model's settings only if it has a seed, so that no other model's record changes.
SEED_PER_CALL = "seed_per_call"
SEED_NAME = re.compile(r"(\w+_)?seed")
# Every provider takes a seed below this.
SEEDS = 2**31 - 1


def with_seeds_for(call: object, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, with each seed in them replaced by one that is derived for this call."""

    def derived(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return with_seeds_for(call, value)
        if SEED_NAME.fullmatch(name) and str(value).isdecimal():
            return type(value)(int(digest([value, call]), 16) % SEEDS)
        return value

    return {name: derived(name, value) for name, value in settings.items()}


def holds_seed(settings: dict[str, Any]) -> bool:
    return with_seeds_for("", settings) != settings


def shares_one_seed(model: Model) -> bool:
    """Whether every call is sent the config's seed, so that equal prompts get equal replies."""
    return holds_seed(model.settings.get("parameters", {})) and SEED_PER_CALL not in model.settings
