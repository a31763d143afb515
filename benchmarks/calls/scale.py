"""Time and memory from nothing to the tables, through the SDK and the lexical coder.

./run python benchmarks/calls/scale.py [CALLS...]
"""

import itertools
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Provider, measure, retell, retold, study_of

STAGES = {
    "collect": ["collect"],
    "code and tabulate": ["results/tables/codes.parquet"],
    "statistics": ["tables"],
    "nothing to do": ["tables"],
}


def main() -> None:
    draws = itertools.count(1)
    for calls in [int(given) for given in sys.argv[1:]] or [3_000, 30_000, 100_000]:
        # Every reply differs, so that coding gains nothing from repeats.
        provider = Provider(lambda prompt: retell(prompt, seed=next(draws)))
        with TemporaryDirectory() as folder, provider:
            study_of(Path(folder), provider, -(-calls // 3))
            for stage, target in STAGES.items():
                seconds, megabytes = measure(retold("run", *target), Path(folder))
                print(f"{calls:7,} calls  {stage:18} {seconds:6.1f} s {megabytes:6.0f} MB")
                # The server's record would count toward the next process's peak, through fork.
                provider.requests.clear()


if __name__ == "__main__":
    main()
