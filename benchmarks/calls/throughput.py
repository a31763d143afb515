"""1,024 chains of 3 steps, 64 calls at once, against a loopback server with 0.5 s of latency.

./run python benchmarks/calls/throughput.py [PYTHON_WITH_INSPECT_AI]
"""

import math
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Provider, measure, retold, study_of

from retold.paths import BUNDLE

CHAINS = 1024
LATENCY = 0.5
# Log-normal with the same mean: the median is 0.3 s, and one call in a hundred takes over 3 s.
SIGMA = 1.0


def timed(tool: str, python: str, latencies: list[float]) -> float:
    waiting = iter(latencies)
    with TemporaryDirectory() as folder, Provider(latency=lambda: next(waiting)) as provider:
        study_of(Path(folder), provider, CHAINS)
        files = ("resources/prompts/summarize.txt", "stories/night-train/story.txt")
        rival = [python, str(Path(__file__).with_name("rivals.py").resolve()), tool, provider.url]
        rival += [str(CHAINS), *(str(BUNDLE / file) for file in files)]
        seconds, _ = measure(retold("run", "collect") if tool == "retold" else rival, Path(folder))
        if len(provider.requests) != len(latencies) or provider.most_active > 64:
            sys.exit(f"{tool} made {len(provider.requests)} calls, {provider.most_active} at once.")
    return seconds


def main() -> None:
    tools = {"retold": sys.executable, "sdk": sys.executable} | dict(
        zip(["inspect"], sys.argv[1:], strict=False)
    )
    rng = random.Random(1)
    tailed = [
        rng.lognormvariate(math.log(LATENCY) - SIGMA**2 / 2, SIGMA) for _ in range(CHAINS * 3)
    ]
    for name, latencies in (("constant", [LATENCY] * CHAINS * 3), ("heavy-tailed", tailed)):
        limit = sum(latencies) / 64
        print(f"{name} latency: limit {limit:.1f} s, slowest call {max(latencies):.1f} s")
        taken = {tool: timed(tool, python, latencies) for tool, python in tools.items()}
        for tool, seconds in taken.items():
            print(
                f"  {tool:8} {seconds:5.1f} s  {seconds / limit:.2f} times the limit, "
                f"{seconds / taken['sdk']:.3f} times the SDK",
                flush=True,
            )


if __name__ == "__main__":
    main()
