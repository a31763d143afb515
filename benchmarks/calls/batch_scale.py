"""How a large study is split into batches, and the memory that sending and fetching them takes.

./run python benchmarks/calls/batch_scale.py [CALLS] [--provider anthropic] [--send-only]
"""

import argparse
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import KEY, MODELS, BatchProvider, Study, chain, measure, retell, retold, shipped

from retold.errors import PENDING_STATUS


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("calls", nargs="?", type=int, default=100_000)
    parser.add_argument("--provider", choices=MODELS, default="openai")
    parser.add_argument("--send-only", action="store_true")
    given, os.environ["LAB_KEY"] = parser.parse_args(), "none"
    with TemporaryDirectory(prefix="retold-") as folder, BatchProvider(cache(retell)) as provider:
        model = MODELS[given.provider](provider) | KEY | {"batch": True, "max_tokens": 1000}
        experiment = chain(stories=[shipped("night-train")], chains=given.calls, steps=1)
        Study(folder, {"lab": model}, {"mood": experiment})
        seconds, megabytes = measure(retold("run", "collect"), Path(folder), PENDING_STATUS)
        print(f"Sent in {seconds:.0f} s and {megabytes:,.0f} MB.")
        print(f"  Ordinary calls: {len(provider.requests)}")
        for batch in provider.batches.values():
            print(
                f"  A batch of {len(batch.requests):,} calls, {batch.size / 1e6:.0f} MB", flush=True
            )
        if not given.send_only:
            seconds, megabytes = measure(retold("run", "collect"), Path(folder))
            twice = sum(count > 1 for count in provider.billed.values())
            print(f"Fetched and collected in {seconds:.0f} s and {megabytes:,.0f} MB.")
            print(f"  Billed: {len(provider.billed):,} calls in batches, {twice} of them twice")


if __name__ == "__main__":
    main()
