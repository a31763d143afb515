"""Fits the offline coder's weights. Its settings are fixed here, and are not tuned in a fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from measuring import entailments
from scipy.optimize import minimize
from scipy.special import expit

from retold.kinds.chain.coders.offline.places import ALIGNMENT
from retold.kinds.chain.coders.offline.signals import EMBEDDINGS, ENTAILMENT, STEMS
from retold.kinds.chain.coders.offline.weights import Cascade, Logistic, Weights

ALL_SIGNALS = STEMS + EMBEDDINGS + ALIGNMENT + ENTAILMENT
SCREEN_PENALTY, FINAL_PENALTY = 0.01, 0.02
# Set for speed: without a story, far more pairs get past the screen.
SCREEN_WITH_STORY, SCREEN_WITHOUT_STORY = 0.12, 0.25
THRESHOLD = 0.45
# The principal components of the entailment network's last layer that are given a slope.
COMPONENTS = 24


def fit_weights(table: pd.DataFrame) -> Weights:
    return Weights(2, fit_cascade(table, with_story=True), fit_cascade(table, with_story=False))


def fit_cascade(
    table: pd.DataFrame, with_story: bool, signals: Sequence[str] = ALL_SIGNALS
) -> Cascade:
    table = table[table["share"].notna() if with_story else ~table["with_story"]]
    signals = [name for name in signals if with_story or name not in ALIGNMENT]
    table = table.assign(weight=sheet_weights(table))
    cheap = [name for name in signals if name not in ENTAILMENT]
    screen = Logistic(*_named(cheap, logistic(table[cheap].to_numpy(), table, SCREEN_PENALTY)))
    screen_from = SCREEN_WITH_STORY if with_story else SCREEN_WITHOUT_STORY
    if len(cheap) == len(signals):
        return Cascade(screen, 1.0, screen, THRESHOLD, [])
    passed, states = entailments.read(table[_chances(screen, table) >= screen_from])
    axes = np.linalg.eigh(np.cov(states.T))[1][:, -COMPONENTS:]
    values = np.column_stack([passed[signals], states @ axes])
    fitted = logistic(values, passed, FINAL_PENALTY, free=COMPONENTS)
    intercept, slopes = _named(signals, fitted[:-COMPONENTS])
    gist = (axes @ fitted[-COMPONENTS:]).round(4).tolist()
    final = Logistic(intercept, slopes | {"gist": 1.0})
    return Cascade(screen, screen_from, final, THRESHOLD, gist)


def scores(cascade: Cascade, table: pd.DataFrame) -> np.ndarray:
    """By the arithmetic of the coder itself."""
    found = _chances(cascade.screen, table)
    if (read := found >= cascade.screen_from).any():
        passed, states = entailments.read(table[read])
        passed["gist"] = states @ cascade.gist_slopes
        found[read] = [cascade.score(row) for row in passed.to_dict("records")]
    return found.round(3)


def sheet_weights(table: pd.DataFrame) -> pd.Series:
    """Each sheet counts the same, however many pairs it has."""
    return 1 / table.groupby("sheet")["present"].transform("size")


def logistic(values: np.ndarray, table: pd.DataFrame, penalty: float, free: int = 0) -> np.ndarray:
    """The intercept and slopes of a ridge logistic regression on standardised values.

    Only the last `free` slopes may be below zero.
    """
    present = table["present"].to_numpy(float)
    weight = table["weight"].to_numpy() / table["weight"].sum()
    mean = weight @ values
    spread = np.maximum(np.sqrt(weight @ (values - mean) ** 2), 0.03)
    design = np.column_stack([np.ones(len(table)), (values - mean) / spread])
    ridge = np.array([0, *[penalty] * len(mean)])

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ beta
        value = weight @ (np.logaddexp(0, odds) - present * odds) + ridge @ beta**2 / 2
        return value, design.T @ (weight * (expit(odds) - present)) + ridge * beta

    bounds = [(None, None), *[(0, None)] * (len(mean) - free), *[(None, None)] * free]
    beta = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    slopes = beta[1:] / spread
    return np.array([beta[0] - slopes @ mean, *slopes])


def _named(signals: Sequence[str], fitted: np.ndarray) -> tuple[float, dict[str, float]]:
    intercept, *slopes = fitted.round(4).tolist()
    return intercept, dict(zip(signals, slopes, strict=True))


def _chances(model: Logistic, table: pd.DataFrame) -> np.ndarray:
    values = table[list(model.slopes)].to_numpy()
    return expit(model.intercept + values @ list(model.slopes.values()))
