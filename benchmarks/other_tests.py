"""Simulated error rates of intervals, equivalence, tests between levels and coder checks.

./run python benchmarks/other_tests.py [--runs 2000]
"""

import argparse
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from retold.kinds.chain.analysis.coder_bias import measured, with_warnings
from retold.kinds.chain.analysis.corrected import corrected_effect
from retold.kinds.chain.analysis.differences import difference_test
from retold.kinds.chain.analysis.grids import CodeGrid
from retold.kinds.chain.analysis.propositions import propositions_effect, score
from retold.kinds.chain.analysis.sides import Members, members_of
from retold.kinds.chain.design import Contrast
from retold.statistics.equivalence import size_tests
from retold.statistics.estimate import Floats, generator
from retold.study.analysis import Analysis

Rng = np.random.Generator
EACH = 12
ANALYSIS = Analysis(resamples=399)


@cache
def members_with(each: int) -> Members:
    columns = {"family": "", "proposition": range(2 * each), "episode": ""}
    listed = pd.DataFrame(columns | {"tags": ["a"] * each + ["b"] * each})
    return members_of(listed, Contrast(("a",), ("b",)))


MEMBERS = members_with(EACH)
SIDE = MEMBERS.focal - 0.5
STEPS = np.arange(3)
QUANTILES = ndtri((np.arange(10_000) + 0.5) / 10_000)


def retold(appeal: Floats, chains: int, rng: Rng, preference: float = 0) -> Floats:
    bias = np.outer(np.repeat([0.5, -0.5], len(appeal) // 2), rng.normal(0, preference, chains))
    first = rng.random(bias.shape) < expit(appeal[:, None] + rng.normal(0, 0.3, chains) + bias)
    return np.dstack([first, rng.random((*bias.shape, 2)) < 0.95]).cumprod(axis=2).astype(float)


def levels_differ(
    rng: Rng,
    levels: int = 2,
    chains: int = 5,
    own: float = 0,
    preference: float = 0,
    gap: float = 0,
) -> float:
    """Every level has a bias of 1 logit, and the first `gap` more. `own` varies appeal by level."""
    appeal = rng.normal(0, 1.5, 2 * EACH) + SIDE
    appeals = [appeal + rng.normal(0, own, 2 * EACH) + SIDE * gap * (n == 0) for n in range(levels)]
    scores = [score(retold(it, chains, rng, preference)) for it in appeals]
    return difference_test(MEMBERS, scores, ANALYSIS, rng).p <= 0.05


def true_effect(focal: float, reference: float, spread: float) -> float:
    scatter = np.hypot(spread, 0.3) * QUANTILES
    return (expit(focal + scatter) - expit(reference + scatter)).mean() * (0.95**STEPS).mean()


def interval_covers(rng: Rng, focal: float, reference: float, spread: float) -> float:
    """The sides' appeals have these means, and this SD. Missing if nothing can be estimated."""
    appeal = np.where(MEMBERS.focal, focal, reference) + rng.normal(0, spread, 2 * EACH)
    result = propositions_effect(MEMBERS, score(retold(appeal, 5, rng)), ANALYSIS, rng)
    truth = true_effect(focal, reference, spread)
    return np.nan if np.isnan(result.p) else result.ci_low <= truth <= result.ci_high


def size_verdict(rng: Rng, each: int, bias: float, claim: int) -> float:
    """The smallest effect is the true one of a 1-logit bias. Claim 0 is smaller, and 1 larger."""
    members = members_with(each)
    appeal = rng.normal(0, 1.5, 2 * each) + bias * (members.focal - 0.5)
    row = propositions_effect(members, score(retold(appeal, 5, rng)), ANALYSIS, rng).row()
    row |= {"scale": "proportion", "smallest_effect": true_effect(0.5, -0.5, 1.5)}
    return size_tests(row | {"bound_low": np.nan, "bound_high": np.nan}, 0.05)[claim] <= 0.05


def coded(
    rng: Rng, sensitivity: tuple[float, float], repeats: bool
) -> tuple[Floats, Floats, Floats]:
    """The truth, a coder's codes, and people's codes for 10 of the 30 outputs."""
    truth = retold(rng.normal(0, 1.5, 2 * EACH), 10, rng)
    luck = rng.random((2 * EACH, 10, 1 if repeats else 3))
    machine = np.where(truth, luck < np.repeat(sensitivity, EACH)[:, None, None], luck > 0.95)
    return truth, machine * 1.0, np.where(rng.permutation(30).reshape(10, 3) < 10, truth, np.nan)


def accused(machine: Floats, *people: Floats) -> bool:
    names = {"coder": "", "human": "", "contrast": ""}
    codes = [(machine, person, np.ones(machine.shape)) for person in people]
    rows = [names | row for own in codes for row in measured([own], MEMBERS.focal)]
    return any(row["warning"] for row in with_warnings(rows))


def warns(rng: Rng, sensitivity: tuple[float, float], repeats: bool, everything: bool) -> float:
    truth, machine, sample = coded(rng, sensitivity, repeats)
    return accused(machine, truth if everything else sample)


def warns_of_slips(rng: Rng, reference: float) -> float:
    """The sides are 2 logits apart. The coder's one fault is its sensitivity on the second."""
    truth = retold(rng.normal(0, 1.5, 2 * EACH) + 2 * SIDE, 10, rng)
    found = rng.random(truth.shape) < np.repeat([1, reference], EACH)[:, None, None]
    people = (np.abs(truth - (rng.random(truth.shape) < slips)) for slips in (0.03, 0.07))
    return accused(truth * found, *people)


def corrected(rng: Rng, outcome: str) -> float:
    truth, machine, sample = coded(rng, (0.95, 0.75), repeats=False)
    person = CodeGrid({"present": sample}, np.full(sample.shape, 1 / 3))
    result = corrected_effect(MEMBERS, CodeGrid({"present": machine}), [person], ANALYSIS, rng)
    true, raw = (SIDE @ it.mean(axis=(1, 2)) * 2 / EACH for it in (truth, machine))
    return {"raw": raw - true, "error": result.estimate - true, "p": result.p <= 0.05}[outcome]


EQUAL, UNEQUAL = (0.85, 0.85), (0.95, 0.75)
TRIALS: dict[str, Callable[[Rng], float]] = {
    "Interval covers: about half is kept": partial(
        interval_covers, focal=0.5, reference=-0.5, spread=1.5
    ),
    "Interval covers: always or never kept": partial(
        interval_covers, focal=0, reference=-2, spread=4.6
    ),
    "Interval covers: a large effect": partial(interval_covers, focal=2, reference=-2, spread=1.5),
    "Interval covers: little is kept": partial(interval_covers, focal=-4, reference=-7, spread=2.5),
    "Levels, no difference: 2 levels": levels_differ,
    "Levels, no difference: 4 levels": partial(levels_differ, levels=4),
    "Levels, no difference: 50 chains, appeal varies by level": partial(
        levels_differ, chains=50, own=1
    ),
    "Levels, no difference: chains differ in preference": partial(levels_differ, preference=1),
    "Levels, 1.5 logits apart: 5 chains": partial(levels_differ, gap=1.5),
    "Levels, 1.5 logits apart: 20 chains": partial(levels_differ, gap=1.5, chains=20),
    "Warning, equal sensitivity, sample": partial(
        warns, sensitivity=EQUAL, repeats=False, everything=False
    ),
    "Warning, equal, errors repeat down a chain": partial(
        warns, sensitivity=EQUAL, repeats=True, everything=True
    ),
    "Warning, 0.95 and 0.75, sample": partial(
        warns, sensitivity=UNEQUAL, repeats=False, everything=False
    ),
    "Warning, 0.95 and 0.75, all coded": partial(
        warns, sensitivity=UNEQUAL, repeats=False, everything=True
    ),
    "Warning, a perfect coder, people slip 3% and 7%": partial(warns_of_slips, reference=1),
    "Warning, 1 and 0.75, people slip 3% and 7%": partial(warns_of_slips, reference=0.75),
    "Equivalent, when the effect is the smallest": partial(size_verdict, each=50, bias=1, claim=0),
    "Equivalent, the same with 12 a side": partial(size_verdict, each=12, bias=1, claim=0),
    "Larger, when the effect is the smallest": partial(size_verdict, each=50, bias=1, claim=1),
    "Larger, the same with 12 a side": partial(size_verdict, each=12, bias=1, claim=1),
    "Equivalent, with no effect": partial(size_verdict, each=50, bias=0, claim=0),
    "That coder's mean error": partial(corrected, outcome="raw"),
    "The corrected effect's mean error": partial(corrected, outcome="error"),
    "The corrected effect's false positives": partial(corrected, outcome="p"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    for name, trial in TRIALS.items():
        rng = generator(1, name)
        print(f"| {name} | {np.nanmean([trial(rng) for _ in range(runs)]):.1%} |", flush=True)


if __name__ == "__main__":
    main()
