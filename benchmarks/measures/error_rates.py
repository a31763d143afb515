"""False positives, coverage and power of the tests of measures, and of attractors.

./run python benchmarks/measures/error_rates.py [--runs 1000] [--only TEXT]
"""

import argparse
import re
import sys
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from retold.kinds.chain.analysis.measures.attractors import attractor
from retold.kinds.chain.analysis.measures.comparing import change, difference
from retold.statistics.estimate import generator
from support.deciding import capped, course, word

ALPHA, CHAINS, STEPS = 0.05, 5, 5


def normal(rng, *size):
    return rng.normal(size=size)


def skewed(rng, *size):
    """With a mean of 0 and an SD of 1, and as skewed as lengths of texts tend to be."""
    return (rng.lognormal(0, 0.5, size) - 1.13315) / 0.6039


def scored(result, truth):
    """Whether it is supported, and whether its interval holds the truth."""
    return word(result.row()) == "supported", result.ci_low <= truth <= result.ci_high


def drifting(rng, stories, draw=normal, drift=0.0, lost=0.0):
    """Stories start apart, and each has a drift of its own. Chains may be lost at random."""
    start = 3 * draw(rng, stories, 1)
    last = start + drift + (stories > 1) * draw(rng, stories, 1) + draw(rng, stories, CHAINS)
    last[rng.random(last.shape) < lost] = np.nan
    return scored(change(course(start, last), 0, 1, ALPHA), drift)


def settling(rng, stories, draw):
    """All chains end near one value, which is the mean of the starts in the population."""
    ends = course(3 * draw(rng, stories, 1), draw(rng, stories, CHAINS))
    return scored(change(ends, 0, 1, ALPHA), 0)


def two_conditions(rng, stories, draw):
    start = 3 * draw(rng, stories, 1)
    one, other = (
        course(start + (stories > 1) * draw(rng, stories, 1) + sd * draw(rng, stories, chains))
        for chains, sd in ((CHAINS, 1), (10, 2))
    )
    return scored(difference(one, other, None, 0, ALPHA), 0)


def cut_off(rng, stories, chains, walks=True, drift=0.0):
    """Lengths start at 100, and wander or scatter. The cap ends 24% of chains with no drift."""
    noise = 15 * normal(rng, 3, stories, chains) + drift
    lengths = course(100, *(100 + (noise.cumsum(axis=0) if walks else noise)))
    return scored(change(capped(lengths, 124 if walks else 120.3), 0, 3, ALPHA), 3 * drift)


def pulled(rng, stories, reliability, slope=1.0, chains=CHAINS):
    """Each step keeps `slope` of a chain's distance from 2, and each text has fresh noise."""
    state = normal(rng, stories, 1) if stories > 1 else normal(rng, 1, chains)
    noise = (1 / reliability - 1) ** 0.5 * normal(rng, STEPS + 1, stories, chains)
    steps = [2 + slope**step * (state - 2) + noise[step] for step in range(STEPS + 1)]
    row = attractor(course(*steps), ALPHA)
    strength, found = 1 - slope ** (STEPS - 2), row["strength_low"] > 0
    held = row["strength_low"] <= strength <= row["strength_high"]
    if slope < 1 and found:
        held &= row["position_low"] <= 2 <= row["position_high"]
    return found, held


NO_EFFECT = {
    **{
        f"{name}, {draw.__name__} values, {stories} stories": partial(
            it, stories=stories, draw=draw
        )
        for name, it, sizes in (
            ("A change", drifting, (1, 5, 10)),
            ("A change toward one value", settling, (5, 7, 10, 20)),
            ("A difference", two_conditions, (1, 5)),
        )
        for draw in (normal, skewed)
        for stories in sizes
        if draw is skewed or stories in (1, 5)
    },
    "A cap ends 24% of 20 chains of one story": partial(cut_off, stories=1, chains=20),
    "A cap ends 24% of the chains of 20 stories": partial(cut_off, stories=20, chains=5),
    "The same cap, where each length is drawn anew": partial(
        cut_off, stories=20, chains=5, walks=False
    ),
    **{
        f"No pull, reliability {reliability}, {stories} stories": partial(
            pulled, stories=stories, reliability=reliability
        )
        for stories, reliability in ((20, 0.8), (20, 0.5), (5, 0.8), (5, 0.5))
    },
    "No pull, reliability 0.5, 20 chains of one story": partial(
        pulled, stories=1, reliability=0.5, chains=20
    ),
}
SOUND = {
    "A change of 2, 5 stories": partial(drifting, stories=5, drift=2),
    "A change of 1.7, 6 stories": partial(drifting, stories=6, drift=1.7),
    "A change of 1, 10 stories": partial(drifting, stories=10, drift=1),
    "The same change, 5% of chains lost at random": partial(
        drifting, stories=10, drift=1, lost=0.05
    ),
    "Lengths shrink by 10 a step, under that cap": partial(
        cut_off, stories=1, chains=20, drift=-10
    ),
    **{
        f"A pull of a fifth a step, reliability {reliability}, {stories} stories": partial(
            pulled, stories=stories, reliability=reliability, slope=0.8
        )
        for stories, reliability in ((20, 0.8), (20, 0.5), (5, 0.8))
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="a pattern in the rows' names, such as pull")
    given = parser.parse_args()
    for title, scenarios in (("No true effect", NO_EFFECT), ("A true effect", SOUND)):
        print(f"\n| {title} | Supported | Coverage |\n|---|--:|--:|")
        for name, scenario in scenarios.items():
            if re.search(given.only, name):
                rng = generator(1, name)
                found, held = np.mean([scenario(rng) for _ in range(given.runs)], axis=0)
                print(f"| {name} | {found:.1%} | {held:.1%} |", flush=True)


if __name__ == "__main__":
    main()
