"""One cell's codes as arrays of propositions by chains by steps, where NaN is not coded.

In a population, each step has a place on the last axis for every agent. So whatever is averaged
over steps is averaged over agents too, and only whole populations count as independent.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.sides import PRESENT, Members, text
from retold.kinds.chain.analysis.states import expected_outcomes
from retold.statistics.estimate import Booleans, Floats, Integers
from retold.statistics.frames import Cell, flags, split
from retold.study.records import RESOLUTION_TAGS
from retold.tables.files import joined

PAIR_COLUMNS = (
    *("weight", "since", "wave", "position"),
    *("inclusion_probability", "draw_weight", "owed"),
)
GRID_COLUMNS = ["place", "present", "resolution", "inclusion_probability", "weight"]
UNKNOWN = np.float32("nan")
Shape = tuple[int, int, int]


@dataclass(frozen=True)
class CodeGrid:
    """What one coder saw. All the sheets of a cell have the same axes."""

    # `present`, and each resolution tag if the coder resolved any detail.
    outcomes: dict[str, Floats]
    # The chance that each code was asked for; None unless the coder got a sample.
    inclusion: Floats | None = None
    # How many pairs each code stands for; None unless that sample was of single pairs.
    weights: Floats | None = None
    # All people's single pairs in this cell, if there are any and this coder got a sample.
    pairs: "PairSample | None" = None
    # The number of each step on the last axis; None if they count up from 1.
    steps: Integers | None = None

    @property
    def present(self) -> Floats:
        return self.outcomes[PRESENT]

    @property
    def has_agents(self) -> bool:
        return self.steps is not None and len(set(self.steps)) < len(self.steps)

    def kept(self, members: Members) -> Floats:
        """Members by chains by steps."""
        kept = np.full((len(members), *self.present.shape[1:]), np.nan, dtype=np.float32)
        for outcome, values in self.outcomes.items():
            chosen = members.outcome == outcome
            kept[chosen] = values[members.row[chosen]]
        return kept

    def between(self, first: int, last: int) -> Booleans:
        """Which places on the last axis are these steps, or lie between them."""
        steps = np.arange(self.present.shape[2]) + 1 if self.steps is None else self.steps
        return (steps >= first) & (steps <= last)

    def weights_with(self, other: "CodeGrid") -> Floats:
        """For counting where two coders agree. Pairs were drawn most where they were hard."""
        given = [grid.weights for grid in (self, other) if grid.weights is not None]
        return np.nan_to_num(np.max(given, axis=0)) if given else np.ones_like(self.present)


@dataclass(frozen=True)
class PairSample:
    """One cell's part of the `decisions` table, on the axes of its grids."""

    expected: CodeGrid
    decided: CodeGrid
    # By the table's columns: PAIR_COLUMNS.
    design: dict[str, Floats]
    # Over all cells, since one export serves them all.
    decided_in_study: int
    left_in_study: int


def grids_by_coder(
    parts: Sequence[pd.DataFrame], propositions: pd.DataFrame, decisions: pd.DataFrame | None = None
) -> dict[str, CodeGrid]:
    """From the codes of one cell, the propositions of its experiment, and all the decisions."""
    if not (parts := [part for part in parts if len(part)]):
        return {}
    chains, steps, agents = (
        pd.Index(np.unique(np.hstack([pd.unique(_numbers(part, it)) for part in parts])))
        for it in ("chain", "step", "agent")
    )
    shape = (len(propositions), len(chains), len(steps) * len(agents))

    def placed(rows: pd.DataFrame) -> pd.DataFrame:
        row = positions(rows, propositions)
        place, known = row, row >= 0
        for name, axis in (("chain", chains), ("step", steps), ("agent", agents)):
            index = axis.get_indexer(pd.Index(_numbers(rows, name)))
            place, known = place * len(axis) + index, known & (index >= 0)
        found: pd.DataFrame = rows.assign(place=place.astype(narrowest))[known]
        return found

    narrowest, coded = np.min_scalar_type(np.prod(shape)), defaultdict(list)
    for part in parts:
        for (coder,), codes in split(placed(part[part["present"].notna()]), "coder"):
            coded[coder].append(codes.filter(GRID_COLUMNS).reset_index(drop=True))
    pairs = None
    if decisions is not None and len(decisions):
        own = np.logical_and.reduce([decisions[it] == parts[0][it].iloc[0] for it in Cell._fields])
        if own.any():
            pairs = pair_sample(placed(decisions[own]), decisions, shape)
    numbers = steps.to_numpy().repeat(len(agents))
    return {
        coder: replace(grid_of(joined(coded.pop(coder)), shape, pairs), steps=numbers)
        for coder in list(coded)
    }


def _numbers(rows: pd.DataFrame, column: str) -> Integers:
    """A plain chain has no agent, which counts as 0."""
    return (
        rows[column].fillna(0).to_numpy(dtype=int) if column in rows else np.zeros(len(rows), int)
    )


def positions(codes: pd.DataFrame, propositions: pd.DataFrame) -> Integers:
    """Each code's row in the list of propositions, or -1."""
    story, proposition = (codes[name].astype("category").cat for name in ("story", "proposition"))
    # The spare row and column take the propositions that have no codes.
    lookup = np.full((len(story.categories) + 1, len(proposition.categories) + 1), -1)
    lookup[
        story.categories.get_indexer(pd.Index(text(propositions["story"]))),
        proposition.categories.get_indexer(pd.Index(text(propositions["proposition"]))),
    ] = np.arange(len(propositions))
    rows: Integers = lookup[story.codes.to_numpy(), proposition.codes.to_numpy()]
    return rows


def grid_of(codes: pd.DataFrame, shape: Shape, pairs: PairSample | None = None) -> CodeGrid:
    """A person's whole outputs, if they coded any here; else their single pairs."""
    if "weight" not in codes and "inclusion_probability" not in codes:
        return CodeGrid(outcomes_of(codes, shape))
    codes = codes.reindex(columns=GRID_COLUMNS)
    single = flags(codes["weight"].notna())
    codes = codes if single.all() else codes[~single]
    inclusion = codes["inclusion_probability"].to_numpy(dtype=float, na_value=1.0)
    if not single.all() and not (inclusion < 1).any():
        return CodeGrid(outcomes_of(codes, shape))
    weights = spread(codes, codes["weight"].to_numpy(dtype=float), shape) if single.all() else None
    return CodeGrid(outcomes_of(codes, shape), spread(codes, inclusion, shape), weights, pairs)


def outcomes_of(codes: pd.DataFrame, shape: Shape) -> dict[str, Floats]:
    present = flags(codes["present"])
    outcomes = {PRESENT: spread(codes, present, shape)}
    if codes["resolution"].notna().any():
        unresolved = present & flags(codes["resolution"].isna())
        for tag, resolution in RESOLUTION_TAGS.items():
            matches = flags(codes["resolution"] == resolution)
            outcomes[tag] = spread(codes, np.where(unresolved, UNKNOWN, matches), shape)
    return outcomes


def pair_sample(own: pd.DataFrame, decisions: pd.DataFrame, shape: Shape) -> PairSample:
    expected = {name: spread(own, it, shape) for name, it in expected_outcomes(own).items()}
    design = {
        name: spread(own, own[name].to_numpy(dtype=float, na_value=np.nan), shape)
        for name in PAIR_COLUMNS
    }
    decided = outcomes_of(own[own["present"].notna()], shape)
    done = int(decisions["present"].notna().sum())
    return PairSample(CodeGrid(expected), CodeGrid(decided), design, done, len(decisions) - done)


def spread(rows: pd.DataFrame, values: Floats | Booleans, shape: Shape) -> Floats:
    array = np.full(shape, np.nan, dtype=np.float32)
    array.flat[rows["place"].to_numpy()] = values
    return array
