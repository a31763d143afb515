"""20 populations of 24 agents over 20 steps, 64 calls at once, with 0.5 s of loopback latency.

./run python benchmarks/networks/speed.py [ring|complete] [POPULATIONS]
"""

import random
import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "calls"))

from harness import Provider, measure, retold, study_of

from retold.paths import BUNDLE
from retold.text.words import sentences

AGENTS, STEPS, LATENCY, AT_ONCE = 24, 20, 0.5, 64
STORY = sentences((BUNDLE / "stories/night-train/story.txt").read_text())


def main(network: str = "ring", populations: str = "20") -> None:
    rng, calls = random.Random(1), int(populations) * AGENTS * STEPS

    def retelling(prompt: str) -> str:
        return " ".join(it for it in STORY if rng.random() < 0.5)

    with TemporaryDirectory() as folder, Provider(retelling, lambda: LATENCY) as provider:
        study = study_of(Path(folder), provider, int(populations))
        for key, value in {"agents": AGENTS, "steps": STEPS, "network": network}.items():
            study.set(f"experiments.mood.{key}", value)
        seconds, _ = measure(retold("run", "collect"), Path(folder))
        if len(provider.requests) != calls or provider.most_active > AT_ONCE:
            sys.exit(f"It made {len(provider.requests)} calls, {provider.most_active} at once.")
    limit, used = (
        LATENCY * max(calls / AT_ONCE, STEPS),
        resource.getrusage(resource.RUSAGE_CHILDREN),
    )
    print(f"{calls:,} calls: {seconds:.1f} s, {seconds / limit:.2f} times the limit of {limit:g} s")
    print(f"{1000 * (used.ru_utime + used.ru_stime) / calls:.1f} ms of processor time a call")


if __name__ == "__main__":
    main(*sys.argv[1:])
