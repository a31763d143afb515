"""Resolves the config's `analysis`."""

import msgspec

from retold.reading.values import as_name
from retold.study.analysis import Analysis
from retold.study.config import Config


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
