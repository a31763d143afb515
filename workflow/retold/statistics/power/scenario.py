"""One point on a power curve, and the table of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.optimize import brentq

from retold.statistics.estimate import TOLERANCE, Estimate, Integers
from retold.tables.columns import Column, TableRow

DEFAULT_EFFECT = 0.15
AS_DESIGNED = "nothing"

POWER = {
    "experiment": Column("category", "The experiment's name in the config"),
    "contrast": Column("category", "The contrast's name"),
    "method": Column("category", "The test that was run on each simulated data set"),
    "effect": Column("float64", "The true effect, as a difference of proportions"),
    "raised": Column("category", "`nothing`, or what is raised, such as `chains` or `versions`"),
    "remedy": Column("str", "That design in words, where a count alone does not say it"),
    "how": Column("str", "How to get there from your own materials"),
    "times": Column("Int64", "How many times as many as in the design"),
    "chains": Column("Int64", "Chains for each story"),
    "propositions": Column("Int64", "Propositions in the contrast, on both sides"),
    "questions": Column("Int64", "Questions, in a judge experiment"),
    "items": Column("Int64", "Items, in a survey"),
    "repeats": Column("Int64", "Askings of each version of an item, in a survey"),
    "runs": Column("Int64", "Simulated data sets"),
    "power": Column("float64", "The share with p at most alpha, and the true effect's sign"),
    "power_low": Column("float64", "Lower end of its 95% interval, for that many runs"),
    "power_high": Column("float64", "Upper end"),
    "tests": Column("Int64", "Tests in the same Holm family"),
    "power_holm": Column("float64", "Power at alpha / tests, the strictest that Holm can be"),
    "power_holm_low": Column("float64", "Lower end of its 95% interval"),
    "power_holm_high": Column("float64", "Upper end"),
    "assumptions": Column("str", "What the simulation took as true"),
    "simulated": Column("boolean", "Always true"),
}


@dataclass(frozen=True)
class Scenario:
    # The columns that describe it.
    row: TableRow
    # Draws one data set, and tests it.
    trial: Callable[[np.random.Generator], Estimate]
    # Roughly the microseconds that a trial takes.
    cost: float

    @property
    def identity(self) -> tuple[str, str]:
        return self.row["experiment"], self.row["contrast"]


def power_row(scenario: Scenario, seeds: Integers, alpha: float) -> TableRow:
    trials, runs = [scenario.trial(np.random.default_rng(seed)) for seed in seeds], len(seeds)
    p = np.array([it.p for it in trials if it.estimate * scenario.row["effect"] >= 0])
    row = {**scenario.row, "runs": runs, "simulated": True}
    for name, level in (("power", alpha), ("power_holm", alpha / scenario.row["tests"])):
        found = int((p <= level + TOLERANCE).sum())
        low, high = stats.binomtest(found, runs).proportion_ci(method="wilson")
        row |= {name: found / runs, f"{name}_low": low, f"{name}_high": high}
    return row


def solve(rising: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Where a rising function reaches the target, or the nearer end if it never does."""
    if rising(low) >= target:
        return low
    if rising(high) <= target:
        return high
    return float(brentq(lambda x: rising(x) - target, low, high, xtol=0.01))
