"""Fits the offline coder's weights. Its settings are fixed here, and are not tuned in a fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from measuring import entailments
from scipy.optimize import minimize
from scipy.special import expit

from retold.kinds.chain.coders.offline.signals import ENTAILMENT, TRACING, WORDING
from retold.kinds.chain.coders.offline.weights import Cascade, Logistic, Weights

ALL_SIGNALS = WORDING + TRACING + ENTAILMENT
SCREEN_PENALTY, FINAL_PENALTY = 0.01, 0.05
# Set for speed: without a story, far more pairs get past the screen.
SCREEN_WITH_STORY, SCREEN_WITHOUT_STORY = 0.12, 0.25
THRESHOLD = 0.5


def fit_weights(table: pd.DataFrame) -> Weights:
    return Weights(3, fit_cascade(table, with_story=True), fit_cascade(table, with_story=False))


def fit_cascade(
    table: pd.DataFrame, with_story: bool, signals: Sequence[str] = ALL_SIGNALS
) -> Cascade:
    table = table[table["share"].notna() if with_story else ~table["with_story"]]
    signals = [name for name in signals if with_story or name not in TRACING]
    # Each source counts the same, however many stories it has.
    sheets = table.groupby("source")["sheet"].transform("nunique")
    table = table.assign(weight=sheet_weights(table) / sheets)
    cheap = [name for name in signals if name not in ENTAILMENT]
    screen = _fitted(table, cheap, SCREEN_PENALTY)
    if len(cheap) == len(signals):
        return Cascade(screen, 1.0, screen, THRESHOLD)
    screen_from = SCREEN_WITH_STORY if with_story else SCREEN_WITHOUT_STORY
    passed = entailments.read(table[_chances(screen, table) >= screen_from])
    return Cascade(screen, screen_from, _fitted(passed, signals, FINAL_PENALTY), THRESHOLD)


def scores(cascade: Cascade, table: pd.DataFrame) -> np.ndarray:
    """By the arithmetic of the coder itself."""
    found = _chances(cascade.screen, table)
    if (read := found >= cascade.screen_from).any():
        passed = entailments.read(table[read])
        found[read] = [cascade.score(row) for row in passed.to_dict("records")]
    return found.round(3)


def sheet_weights(table: pd.DataFrame) -> pd.Series:
    """Each sheet counts the same, however many pairs it has."""
    return 1 / table.groupby("sheet")["present"].transform("size")


def logistic(values: np.ndarray, table: pd.DataFrame, penalty: float) -> np.ndarray:
    """The intercept and slopes of a ridge logistic regression on standardised values.

    No slope may be below zero.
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

    bounds = [(None, None), *[(0, None)] * len(mean)]
    beta = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    slopes = beta[1:] / spread
    return np.array([beta[0] - slopes @ mean, *slopes])


def _fitted(table: pd.DataFrame, signals: list[str], penalty: float) -> Logistic:
    intercept, *slopes = logistic(table[signals].to_numpy(), table, penalty).round(4).tolist()
    return Logistic(intercept, dict(zip(signals, slopes, strict=True)))


def _chances(model: Logistic, table: pd.DataFrame) -> np.ndarray:
    values = table[list(model.slopes)].to_numpy()
    return expit(model.intercept + values @ list(model.slopes.values()))
