"""One point on a power curve, the table of them, and what every kind makes them from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import softmax

from retold.errors import Problem, RetoldError
from retold.statistics.estimate import TOLERANCE, Estimate, Floats, Integers
from retold.study.reach import family_of, planned_tests
from retold.study.records import Hypothesis, Study
from retold.tables.columns import Column, TableRow

DEFAULT_EFFECT = 0.15
# The effect's SD over pooled cells, as a share of its SD over items, or of the default effect.
BETWEEN_CELLS = 1 / 3
AS_DESIGNED = "nothing"
TIMES = (2, 4, 8)
WITHOUT_PILOT = "State an effect with --effect, and leave out --pilot."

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
    "units": Column("Int64", "Independent units in each cell, in any other kind"),
    "decisions": Column("Int64", "People's decisions in the whole study, to check the coder"),
    "decisions_needed": Column("Int64", "How many of those this contrast needs, as designed"),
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


def described(
    study: Study, name: str, contrast: str, method: str, effect: float, assumptions: str
) -> TableRow:
    """The columns that all of a contrast's scenarios share."""
    return {
        "experiment": name,
        "contrast": contrast,
        "method": method,
        "effect": effect,
        "tests": family_size(study, name, contrast),
        "assumptions": assumptions,
    }


def family_size(study: Study, name: str, contrast: str) -> int:
    return len(family_of(contrast, planned_tests(name, study), study.experiments[name]))


def enlarged(
    row: TableRow,
    sizes: dict[str, int],
    trial: Callable[..., Estimate],
    cost: Callable[..., float],
    fixed: Iterable[str] = (),
) -> Iterator[Scenario]:
    """The design as it stands, and with each size that is not `fixed` raised in turn.

    `trial` takes a random generator. It and `cost` take the sizes by name, such as `items=8`.
    """
    larger = [(what, times) for what in sizes if what not in fixed for times in TIMES]
    for raised, times in [(AS_DESIGNED, 1), *larger]:
        own = {what: size * (times if what == raised else 1) for what, size in sizes.items()}
        change = {"raised": raised, "times": times}
        yield Scenario(row | own | change, partial(trial, **own), cost(**own))


def stated_effect(effect: float | None, hypothesis: Hypothesis) -> float | None:
    """The effect on the command line, or else the hypothesis's smallest effect, if it has one."""
    if effect is None and hypothesis.smallest_effect:
        return as_predicted(hypothesis.smallest_effect, hypothesis)
    return effect


def as_predicted(size: float, hypothesis: Hypothesis) -> float:
    return -size if hypothesis.direction == "less" else size


def thin_pilot(what: str, name: str, contrast: str) -> RetoldError:
    cause = f"The pilot has too few {what} for '{contrast}' in '{name}'."
    return RetoldError(Problem(cause, WITHOUT_PILOT))


def resampling(
    totals: Floats, shares: Floats, effect: float | None, name: str, contrast: str
) -> Callable[[np.random.Generator, int], Integers]:
    """A way to draw from these units, by chances as near to equal as can give the `effect`.

    A unit's value is its total over its share, which is 0 if it has none. For units of independent
    choices, unequal chances are the same as a shift in their log odds.
    """
    chances: Floats = np.full(len(shares), 1 / len(shares))
    if effect is not None:
        known = totals[shares > 0] / shares[shares > 0]
        if not known.min() - TOLERANCE <= effect <= known.max() + TOLERANCE:
            cause = f"The simulation cannot give '{contrast}' in '{name}' an effect of {effect:g}."
            raise RetoldError(Problem(cause, f"Its units give {known.min():g} to {known.max():g}."))
        # Ratings and points are brought to the size of differences between proportions.
        excess = (totals - effect * shares) / max(1, np.abs(known).max() / 2)
        tilt = solve(lambda it: float(softmax(it / 100 * excess) @ excess), 0, -20_000, 20_000)
        chances = softmax(tilt / 100 * excess)
    running = np.cumsum(chances)
    return lambda rng, count: np.searchsorted(running, rng.random(count) * running[-1])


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
