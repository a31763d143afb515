"""The paper's contrasts from any coder's codes.

The design is balanced, so the paper's model estimates the difference between mean proportions.
"""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

import numpy as np
from ruamel.yaml import YAML

from retold.study.records import AMBIGUOUS, RESOLUTION_TAGS
from sheets import CodedStory

SIDES = ("focal", "reference")


def estimates(sheets: Sequence[CodedStory]) -> dict[str, float]:
    return {name: each["focal"] - each["reference"] for name, each in _proportions(sheets).items()}


def side_errors(
    people: Sequence[CodedStory], coder: Sequence[CodedStory]
) -> dict[str, dict[str, float]]:
    """The coder's sensitivity and specificity on each side of each contrast."""
    agreed = [
        replace(
            theirs,
            present=theirs.present & its.present,
            resolutions=np.where(theirs.resolutions == its.resolutions, theirs.resolutions, ""),
        )
        for theirs, its in zip(people, coder, strict=True)
    ]
    theirs, its = _proportions(people), _proportions(coder)
    errors: dict[str, dict[str, float]] = {}
    for name, both in _proportions(agreed).items():
        errors[name] = {f"sensitivity, {side}": both[side] / theirs[name][side] for side in SIDES}
        for side in SIDES:
            invented = its[name][side] - both[side]
            errors[name][f"specificity, {side}"] = 1 - invented / (1 - theirs[name][side])
    return errors


def _proportions(sheets: Sequence[CodedStory]) -> dict[str, dict[str, float]]:
    config = YAML(typ="safe").load((files("retold.kinds.chain.osf") / "config.yaml").read_text())
    found = {}
    for experiment in config["experiments"].values():
        used = [sheet for sheet in sheets if f"stories/{sheet.name}" in experiment["stories"]]
        for name, contrast in experiment["contrasts"].items() if used else ():
            found[name] = {side: _proportion(used, contrast[side]) for side in SIDES}
    return found


def _proportion(sheets: Sequence[CodedStory], tags: Sequence[str]) -> float:
    """A proposition counts once for each of its tags."""
    kept = []
    for sheet in sheets:
        for tag in tags:
            resolution = RESOLUTION_TAGS.get(tag)
            codes = sheet.resolutions == resolution if resolution else sheet.present
            times = [each.count(AMBIGUOUS if resolution else tag) for each in sheet.tags]
            kept += np.repeat(codes.mean(0), times).tolist()
    return float(np.mean(kept))
