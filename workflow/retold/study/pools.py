"""Which of an experiment's cells are tested together, as one."""

from collections import defaultdict
from typing import NamedTuple

from retold.study.analysis import Analysis
from retold.study.records import Condition, Experiment

# From this many levels up, the variance between wordings or personas enters the test's error.
CROSSED = 3
# From this many up, the claim reaches to others like them.
SAMPLE = 5


class Pool(NamedTuple):
    model: str
    # Its `condition` in the tables, such as "all prompts, temperature 1".
    name: str
    cells: tuple[Condition, ...]
    # How many levels each pooled factor has.
    levels: dict[str, int]


def pools_of(name: str, design: Experiment, analysis: Analysis) -> list[Pool]:
    """Without `pool`, five or more prompts are taken for wordings of one task, and are pooled."""
    cells = [cell for cell in design.cells() if cell.prompt]
    counts = {
        factor: len({getattr(cell, factor) for cell in cells})
        for factor in ("prompt", "temperature", "persona", "network")
    }
    by_default = ("prompt",) if analysis.pools_by_default and counts["prompt"] >= SAMPLE else ()
    asked = analysis.pool.get(name, by_default)
    pooled = {factor: count for factor, count in counts.items() if factor in asked and count > 1}
    kept = [factor for factor, count in counts.items() if count > 1 and factor not in pooled]
    groups = defaultdict(list)
    for cell in cells if pooled else ():
        whole = "all " + " and ".join(f"{factor}s" for factor in pooled)
        groups[cell.model, ", ".join([whole, *(cell_level(cell, it) for it in kept)])].append(cell)
    return [Pool(*place, tuple(own), pooled) for place, own in groups.items() if own[1:]]


def cell_level(cell: Condition, factor: str) -> str:
    if factor == "temperature":
        return f"temperature {cell.temperature:g}"
    return cell.prompt if factor == "prompt" else f"{factor} {getattr(cell, factor)}"


def places_tested(name: str, design: Experiment, analysis: Analysis) -> int:
    """How many verdicts each contrast gets."""
    merged = sum(len(pool.cells) - 1 for pool in pools_of(name, design, analysis))
    return len(design.cells()) - merged
