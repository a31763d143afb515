"""A researcher adds people's decisions until p is small. How often is the result "supported"?

./run python benchmarks/decisions/top_ups.py [--runs 500]
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from retold.kinds.chain.analysis.corrected import correction, effect_of
from retold.kinds.chain.analysis.grids import CodeGrid
from retold.kinds.chain.analysis.sides import PRESENT
from retold.registration.top_ups import apply_plan
from retold.statistics.conclusions import conclusion
from retold.statistics.estimate import generator
from retold.study.analysis import Analysis
from retold.tables.catalogue import ESTIMATED
from support.sampled import PairCoding, members_for, retold, uneven_coder

ANALYSIS = Analysis(resamples=199)
# The decisions in each sample, and the most samples that the researcher would ask for.
HABITS = [(40, 10), (150, 4)]
EFFECT = 0.75
# The hypothesis is two-sided, so that every significant result counts.
TEST = dict.fromkeys(ESTIMATED["effects"]) | {"primary": True, "direction": "two_sided"}


def looks(members, truth, probability, sizes, rng) -> Iterator[dict]:
    """The deciding row after each sample."""
    coding = PairCoding(members, truth, probability)
    machine = CodeGrid({PRESENT: (probability > 0.5) * 1.0})
    for size in sizes:
        corrected = correction(members, machine, [coding.code(size, rng)])
        row = TEST | effect_of(members, corrected, ANALYSIS, rng).row()
        row |= {"p_holm": row["p"], "provisional": not corrected.is_check}
        yield row | {"conclusion": conclusion(row, ANALYSIS.alpha)}


def one_study(size, most, effect, rng) -> dict[str, bool]:
    members, seen = members_for(4, 18), []
    truth = retold(members, rng, effect)
    probability = uneven_coder(members, truth, rng)
    for row in looks(members, truth, probability, [size] * most, rng):
        seen.append(row)
        if row["conclusion"] == "supported":
            break
    *earlier, last = seen
    unruled = last["conclusion"]
    planned = apply_plan(
        [last], last["decisions"], [(it, it["decisions"]) for it in earlier], ANALYSIS
    )
    (at_once,) = looks(members, truth, probability, [size * most], rng)
    return {
        "with no rule": unruled == "supported",
        "with the rule": any(it["conclusion"] == "supported" for it in (last, *planned)),
        "all planned": at_once["conclusion"] == "supported",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs, found = parser.parse_args().runs, {}
    for size, most in HABITS:
        for effect in (0, EFFECT):
            name = f"{size} at a time, up to {size * most}; effect {effect}"
            rng = generator(1, name)
            found[name] = pd.DataFrame(
                one_study(size, most, effect, rng) for _ in range(runs)
            ).mean()
    print(f"Simulated, {runs} runs a row: the share that is supported")
    print(pd.DataFrame(found).T.round(3).to_string())


if __name__ == "__main__":
    main()
