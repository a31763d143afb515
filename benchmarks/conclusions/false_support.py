"""How often chains are given the word "supported" with no true effect, and with one.

./run python benchmarks/conclusions/false_support.py [--runs 1000] [--only TEXT]
"""

import argparse
import re
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from scenarios import NO_EFFECT, SOUND

from retold.statistics.estimate import generator
from support.deciding import word

ALPHA = 0.05


def rates(scenario, name: str, runs: int) -> str:
    """The shares that are significant, that are supported, and whose interval holds the truth."""
    rows = [scenario(generator(run, name)) for run in range(runs)]
    found = np.mean([row["p"] <= ALPHA for row in rows])
    supported = np.mean([word(row) == "supported" for row in rows])
    known = [row for row in rows if "truth" in row and not np.isnan(row["p"])]
    held = [row["ci_low"] <= row["truth"] <= row["ci_high"] for row in known]
    return f"{found:.1%} | {supported:.1%} | {f'{np.mean(held):.1%}' if held else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="a pattern in the rows' names, such as Prompts")
    given = parser.parse_args()
    for title, scenarios in (("No true effect, but", NO_EFFECT), ("A true effect", SOUND)):
        print(f"\n| {title} | Significant | Supported | Coverage |\n|---|--:|--:|--:|")
        for name, scenario in scenarios.items():
            if re.search(given.only, name):
                print(f"| {name} | {rates(scenario, name, given.runs)} |", flush=True)


if __name__ == "__main__":
    main()
