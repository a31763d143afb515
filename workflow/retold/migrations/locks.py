"""A study that an earlier release locked or archived keeps the rules that it registered."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from retold import __version__
from retold.migrations.sheets import without_keys_or_scales, without_participants
from retold.paths import SCORES
from retold.registration.records import EarlierResult
from retold.study.records import Study

# What a stored analysis meant by lacking these: a survey's numbers were averaged and not ranked,
# and each prompt had a verdict of its own.
EARLIER_ANALYSIS = {"ranks_by_default": False, "pools_by_default": False}
# The only kind of experiment that those releases gave to a coder.
CODED_KIND = "chain"
# The offline coder of retold 0.1.0. It cannot be run, but this finds its stored scores.
FIRST_CODER = {
    "version": "1",
    "embedder": "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "entailer": "cross-encoder/nli-MiniLM2-L6-H768@b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "weights": "f3d25c5eee149c8c2f8d61a562d211bf84f2c31e50c3601a93eafbc010879197",
}
# That of retold 0.2.0, likewise.
SECOND_CODER = FIRST_CODER | {
    "version": "2",
    "weights": "68d53497f6cdfbd16ab62aba687ca63a40b0c89f4811fdd0562400c8b4db8f4a",
}
# The offline coders that can have coded a study since each release locked it, the oldest first.
CODERS_SINCE = {"0.1.0": (FIRST_CODER, SECOND_CODER), "0.2.0": (SECOND_CODER,)}


def release_number(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def all_earlier(versions: Iterable[Mapping[str, str]]) -> bool:
    """Whether each of these lists of software names a release of retold before this one."""
    now = release_number(__version__)
    return all(release_number(it.get("retold", __version__)) < now for it in versions)


def upgraded_study(stored: dict[str, Any]) -> dict[str, Any]:
    """The JSON of a study, from a lock, an amendment or provenance.json, in today's form."""
    analysis = EARLIER_ANALYSIS | stored["analysis"]
    # In 0.1.0, which had no covariates, the automatic coder decided unless another was named.
    people_decide = analysis.pop("people_decide", "covariates" in analysis)
    is_coded = any(it["kind"] == CODED_KIND for it in stored["experiments"].values())
    if is_coded and not people_decide and not analysis["primary_coder"]:
        analysis["primary_coder"] = stored["coder"]["kind"]
    return stored | {"analysis": analysis}


def with_releases(results: Iterable[EarlierResult]) -> tuple[EarlierResult, ...]:
    """Results that name no release are 0.2.0's, or 0.1.0's if they lack `provisional` too."""
    return tuple(
        replace(it, release=it.release or ("0.2.0" if it.provisional else "0.1.0"))
        for it in results
    )


def with_rules_of(earlier: Study, study: Study, config: Mapping[str, Any]) -> Study:
    """What the config leaves unset in `analysis` stays as it was, whatever today's default is."""
    # Experiments give `pool` themselves.
    given = (*config.get("analysis", {}), "engine", "pool")
    unset = {key: value for key, value in asdict(earlier.analysis).items() if key not in given}
    if unset.get("primary_coder") == earlier.coder.kind:
        unset["primary_coder"] = study.coder.kind
    analysis = replace(study.analysis, **unset)
    methods = tuple(dict.fromkeys((*analysis.methods, analysis.primary_method)))
    study = replace(study, analysis=replace(analysis, methods=methods))
    return without_keys_or_scales(without_participants(study, earlier), earlier)


def locked_coder(
    today: dict[str, str], plans: Sequence[Mapping[str, Any]], directory: Path
) -> dict[str, str]:
    """The identity of a locked study's coder: an earlier offline coder's, while it has its scores.

    `plans` are the lock's and each amendment's, as they were written. In those of 0.2.0,
    `coder.version` could choose a coder.
    """
    named = [it["study"]["coder"]["version"] for it in plans if "version" in it["study"]["coder"]]
    chosen = named[-1] if named else None
    possible = CODERS_SINCE.get(plans[0]["software"].get("retold"), ())
    if chosen:
        possible = (FIRST_CODER if chosen == 1 else SECOND_CODER,)
    # A folder holds the scores of one coder.
    firsts = (next(it.glob("[!.]*.json"), None) for it in (directory / SCORES).glob("*/"))
    stored = b"".join(it.read_bytes() for it in firsts if it)
    return next((it for it in possible if today and it["weights"].encode() in stored), today)
