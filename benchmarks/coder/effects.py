"""The paper's contrasts from any coder's codes.

The design is balanced, so the paper's model estimates the difference between mean proportions.
"""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np
from ruamel.yaml import YAML

from retold.study.records import AMBIGUOUS, RESOLUTION_TAGS
from sheets import Sheet


def estimates(sheets: Sequence[Sheet]) -> dict[str, float]:
    config = YAML(typ="safe").load((files("retold.osf") / "config.yaml").read_text())
    found = {}
    for experiment in config["experiments"].values():
        used = [sheet for sheet in sheets if f"stories/{sheet.name}" in experiment["stories"]]
        for name, contrast in experiment["contrasts"].items() if used else ():
            focal, reference = (
                _proportion(used, contrast[side]) for side in ("focal", "reference")
            )
            found[name] = focal - reference
    return found


def _proportion(sheets: Sequence[Sheet], tags: Sequence[str]) -> float:
    """A proposition counts once for each of its tags."""
    kept = []
    for sheet in sheets:
        for tag in tags:
            resolution = RESOLUTION_TAGS.get(tag)
            codes = sheet.resolutions == resolution if resolution else sheet.present
            times = [each.count(AMBIGUOUS if resolution else tag) for each in sheet.tags]
            kept += np.repeat(codes.mean(0), times).tolist()
    return float(np.mean(kept))
