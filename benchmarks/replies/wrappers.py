"""How far the measures move on verbatim copies that gain a chat wrapper at each step.

Simulated: the wrappers are model-written. Run it with `python benchmarks/replies/wrappers.py`.
"""

import random
from statistics import fmean

from retold.core import registry
from retold.kinds.chain.measures.measuring import measure_all
from retold.kinds.chain.measures.records import MeasuringSlice, Place, Text
from retold.paths import BUNDLE
from retold.study.measure import Measure

STEPS, CHAINS = 5, 5
OPENERS = [
    "Sure! Here's the story:\n\n",
    "Of course, I'd be happy to help! Here is a retelling:\n\n",
    "What a lovely story! Here it is again:\n\n",
    "**Retold version:**\n\n",
    "",
]
CLOSINGS = [
    "\n\nI hope you enjoyed it! 😊",
    "\n\nLet me know if you'd like any changes.",
    "\n\n---\n\nWould you like a shorter version?",
    "",
]


def chain_ends() -> list[tuple[str, str]]:
    """Each chain's story, and its last text, with every wrapper passed on."""
    rng, ends = random.Random(1), []
    for path in sorted(BUNDLE.glob("stories/*/story.txt")) * CHAINS:
        text = story = path.read_text("utf-8").strip()
        for _ in range(STEPS):
            text = rng.choice(OPENERS) + text + rng.choice(CLOSINGS)
        ends.append((story, text))
    return ends


def main() -> None:
    ends = chain_ends()
    print(f"Simulated: {len(ends)} chains of {STEPS} steps. Change from the story to the last step")
    for kind in ("characters", "words", "readability", "sentiment", "similarity"):
        measure, alone = Measure(kind), registry.measure(kind).value
        left_on = [alone(measure, last, it) - alone(measure, it, it) for it, last in ends]
        texts = [
            Text(Place("", "", "", "", chain, step), text, pair[0])
            for chain, pair in enumerate(ends)
            for step, text in enumerate(pair)
        ]
        found = measure_all(MeasuringSlice(kind, measure, (), {}), texts, None, None).values
        moved = [abs(b.value - a.value) for a, b in zip(found[::2], found[1::2], strict=True)]
        print(f"{kind}: largest {max(moved):.3f}; mean with wrappers left on {fmean(left_on):+.3f}")


if __name__ == "__main__":
    main()
