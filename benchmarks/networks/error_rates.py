"""False positives and planted effects where agents copy their neighbours.

./run python benchmarks/networks/error_rates.py [RUNS]
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from retold.kinds.chain.analysis.measures.comparing import change, difference
from retold.kinds.chain.analysis.measures.courses import Course
from retold.statistics.estimate import generator
from support import populations
from support.deciding import compared, decided, halves, places, sides_of

ALPHA, AGENTS, STEPS, EACH = 0.05, 10, 10, 12
RING, COMPLETE = (populations.copying(shape, AGENTS) for shape in ("ring", "complete"))
SIDES = sides_of(halves(1, EACH), places(np.arange(2 * EACH)[None] % EACH))
# Building tables would take most of the time, so new values are put into those built once.
LAYOUT = populations.course(np.zeros((5, STEPS, AGENTS))).values


def course(values):
    frame = LAYOUT.copy()
    frame[:] = values.transpose(0, 2, 1).reshape(len(frame), -1)
    return Course(frame)


def networks(rng, effect=0.0, lost=0.0):
    one = populations.drifting(rng, COMPLETE, drift=effect)
    other = populations.drifting(rng, RING)
    one[rng.random(one.shape) < lost] = np.nan
    return difference(course(one), course(other), None, STEPS, ALPHA).row()


def agents_counted(rng):
    ends = (populations.drifting(rng, it)[:, -1].ravel() for it in (COMPLETE, RING))
    test = stats.ttest_ind(*ends, equal_var=False)
    low, high = test.confidence_interval()
    return {"p": test.pvalue, "estimate": (low + high) / 2, "ci_low": low, "ci_high": high}


def changes(rng, effect=0.0):
    return change(course(populations.drifting(rng, COMPLETE, drift=effect)), 1, STEPS, ALPHA).row()


def grid(rng, weights, appeal, preference=0.0):
    held = populations.kept(rng, weights, appeal, preference=preference)
    return held.reshape(*held.shape[:2], -1)


def content(rng, bias=0.0, preference=0.0):
    appeal = rng.normal(0, 1, 2 * EACH) + np.repeat([bias / 2, -bias / 2], EACH)
    return decided(SIDES, rng, grid(rng, RING, appeal, preference))


def content_between(rng):
    appeal = rng.normal(0, 1, 2 * EACH) + np.repeat([0.5, -0.5], EACH)
    return compared(SIDES, rng, grid(rng, COMPLETE, appeal), grid(rng, RING, appeal))


def true_bias(bias):
    """The effect of so many logits, from one very large story."""
    rng = np.random.default_rng(0)
    appeal = rng.normal(0, 1, 100_000) + np.repeat([bias / 2, -bias / 2], 50_000)
    means = populations.kept(rng, RING, appeal, chains=1).mean(axis=(1, 2, 3))
    return means[:50_000].mean() - means[50_000:].mean()


def main(runs):
    scenarios = [
        ("Two networks, by a measure", networks, 0),
        ("The same, if agents were counted", agents_counted, 0),
        ("The same, with 10% of one's replies lost", partial(networks, lost=0.1), 0),
        ("A measure's change", changes, 0),
        ("Content", content, 0),
        ("Content, where populations have biases of their own", partial(content, preference=1), 0),
        ("Content, between networks", content_between, 0),
        ("Two networks, planted", partial(networks, effect=2), 2),
        ("Content, planted", partial(content, bias=1.5), true_bias(1.5)),
    ]
    print("| Test | Truth | Mean estimate | p < .05 | Coverage |\n|---|--:|--:|--:|--:|")
    for title, trial, truth in scenarios:
        rng = generator(1, title)
        rows = [trial(rng) for _ in range(runs)]
        p, estimate, low, high = (
            np.array([row[it] for row in rows], dtype=float)
            for it in ("p", "estimate", "ci_low", "ci_high")
        )
        covered = np.mean((low <= truth) & (truth <= high))
        figures = f"{estimate.mean():.3f} | {np.mean(p <= ALPHA):.1%} | {covered:.1%}"
        print(f"| {title} | {truth:.3f} | {figures} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
