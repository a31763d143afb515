"""Simulated chains, an unevenly wrong coder, and people's samples of them, all as arrays."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.kinds.chain.analysis.grids import CodeGrid, PairSample
from retold.kinds.chain.analysis.sides import PRESENT, Members, members_of
from retold.kinds.chain.analysis.states import expected_outcomes
from retold.kinds.chain.design import Contrast
from retold.kinds.chain.sheets.allocation import pair_sizes
from retold.kinds.chain.sheets.pair_sampling import (
    PairDraw,
    chances_in_proportion,
    combine,
    draw_along,
    importance,
)

CHAINS, STEPS = 5, 3


@cache
def members_for(stories: int, each: int) -> Members:
    tags = (["focal"] * each + ["reference"] * each) * stories
    columns = {"family": np.repeat(range(stories), 2 * each), "proposition": range(len(tags))}
    listed = pd.DataFrame({**columns, "episode": "", "tags": tags})
    return members_of(listed, Contrast(("focal",), ("reference",)))


def retold(members: Members, rng, effect=0.0, spread=1.0, chains=CHAINS) -> np.ndarray:
    """`effect` is in logits. A survivor lasts each later step with probability 0.95."""
    appeal = rng.normal(0, spread, len(members)) + effect * (members.focal - 0.5)
    chain = rng.normal(0, 0.3, (members.family.max() + 1, chains))[members.family]
    first = rng.random(chain.shape) < expit(appeal[:, None] + chain)
    later = rng.random((*chain.shape, STEPS - 1)) < 0.95
    return np.dstack([first, later]).cumprod(axis=2).astype(float)


def uneven_coder(members: Members, truth, rng, confident=False) -> np.ndarray:
    """Probabilities whose sensitivity is 0.90 on one side and 0.65 on the other.

    Errors cluster within propositions. A `confident` coder says 0.02 or 0.98, right or wrong.
    """
    present = np.where(members.focal, 1.28, 0.385)[:, None, None]
    noise = 0.6 * rng.normal(size=(len(members), 1, 1)) + 0.8 * rng.normal(size=truth.shape)
    signal = np.where(truth, present, -1.645) + noise
    return np.where(signal > 0, 0.98, 0.02) if confident else expit(2.5 * signal).clip(0.01, 0.99)


@dataclass
class PairCoding:
    """A person who codes wave after wave of pairs, without error."""

    members: Members
    truth: np.ndarray
    probability: np.ndarray

    def __post_init__(self) -> None:
        self.rows = np.indices(self.truth.shape)[0].ravel()
        pairs = pd.DataFrame({"probability": self.probability.ravel(), "guess": None})
        self.sizes = pair_sizes(self.members, self.rows, expected_outcomes(pairs))
        self.samples: list[PairDraw] = []
        self.known = np.zeros(len(self.rows), dtype=bool)
        names = ("wave", "position", "inclusion_probability", "owed")
        self.design = {name: np.full(len(self.rows), np.nan) for name in names}

    def code(self, count: int, rng) -> CodeGrid:
        chances = chances_in_proportion(np.where(self.known, 0, self.sizes), count)
        drawn = draw_along(chances, self.rows, rng, self.probability.ravel())
        answered = np.full(len(chances), np.nan)
        answered[drawn] = self.design["inclusion_probability"][drawn] = chances[drawn]
        self.design["wave"][drawn] = len(self.samples)
        self.design["position"][drawn] = range(len(drawn))
        size = importance(len(chances), self.known.sum(), len(drawn))
        self.samples.append(PairDraw(size, self.sizes > 0, self.known.copy(), answered))
        self.known[drawn] = True
        weight, by_luck = combine(self.samples)
        columns = self.design | {
            "since": np.ones(len(weight)),
            "weight": weight,
            "draw_weight": by_luck,
        }
        design = {name: values.reshape(self.truth.shape).copy() for name, values in columns.items()}
        decided = {PRESENT: np.where(self.known.reshape(self.truth.shape), self.truth, np.nan)}
        counts = int(self.known.sum()), int((~self.known).sum())
        sample = PairSample(
            CodeGrid({PRESENT: self.probability}), CodeGrid(decided), design, *counts
        )
        return CodeGrid(decided, design["inclusion_probability"], design["weight"], sample)


def leaning_coder(members: Members, truth, rng) -> np.ndarray:
    """Codes whose errors lean one way within an output, and neither way on average."""
    lean = rng.choice([True, False], (members.family.max() + 1, *truth.shape[1:]))[members.family]
    missed = (lean == members.focal[:, None, None]) & (rng.random(truth.shape) < 0.5)
    return truth * ~missed


def whole_outputs(members: Members, truth, count: int, rng) -> CodeGrid:
    """A person's codes for `count` outputs of each story."""
    outputs = truth[0].size
    order = rng.random((members.family.max() + 1, outputs)).argsort(axis=1)
    drawn = (order < count)[members.family].reshape(truth.shape)
    return CodeGrid(
        {PRESENT: np.where(drawn, truth, np.nan)}, np.full(truth.shape, count / outputs)
    )
