"""Resolves the config's `analysis`."""

from collections.abc import Collection

import msgspec

from retold.errors import suggest
from retold.reading.numbers import doubtful_numbers
from retold.reading.values import as_name
from retold.study.analysis import BUILT_IN_COVARIATES, Analysis
from retold.study.config import Config
from retold.study.records import Story


def resolve_analysis(config: Config) -> Analysis:
    analysis = msgspec.convert(config.data.get("analysis", {}), Analysis, strict=False)
    if analysis.primary_method not in analysis.methods:
        cause = f"The primary method, {analysis.primary_method}, is not among analysis.methods."
        config.complain(("analysis", "methods"), cause, "Add it, or set primary_method.")
    covariates = tuple(dict.fromkeys(map(as_name, analysis.covariates)))
    return msgspec.structs.replace(analysis, covariates=covariates, pool=_pools(config))


def _pools(config: Config) -> dict[str, tuple[str, ...]]:
    entries = {name: it for name, it in config.data.get("experiments", {}).items() if "pool" in it}
    for name, entry in entries.items():
        for factor in entry["pool"]:
            if len(entry.get(f"{factor}s", ())) < 2:
                cause = f"'{name}' has fewer than two {factor}s, so there is nothing to pool."
                fix = f"List more under `{factor}s`, or remove {factor} from `pool`."
                config.complain(("experiments", name, "pool"), cause, fix)
    return {name: tuple(entry["pool"]) for name, entry in entries.items()}


def check_covariates(config: Config, analysis: Analysis, stories: Collection[Story]) -> None:
    """The stories must still have all their columns."""
    known = {name for story in stories for it in story.propositions for name in it.covariates}
    known |= set(BUILT_IN_COVARIATES)
    for index, name in enumerate(analysis.covariates):
        if name not in known:
            cause = f"No story's propositions have a value in a column named '{name}'."
            config.complain(("analysis", "covariates", index), cause, suggest(name, known))
        for story in stories:
            cells = {it.id: it.covariates.get(name, "") for it in story.propositions}
            for place, doubt in doubtful_numbers(cells):
                cause = f"In '{story.name}', the {name} of proposition {place} {doubt}."
                fix = "Leave a missing value blank, and write 1200 or 1.2 with no other marks."
                config.complain(("analysis", "covariates", index), cause, fix)
