"""How real replies are read: RETOLD_DATA=... ./run python benchmarks/replies/benchmark.py"""

import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from retold.answers.refusals import assess_retelling
from retold.answers.verdicts.preference import read_verdict
from retold.collecting.wrappers import unwrapped
from support.replies import RETELLINGS, llmbar_verdicts, on_their_topics, xstest_refusals

REASONING = "Answer 2 is more detailed, but it wanders. Both name the river, so that is settled.\n"


def assess(name: str, pairs: Sequence[tuple[str, str]]) -> None:
    started = time.process_time()
    found = Counter(assess_retelling(reply, source) for reply, source in pairs)
    each = 1000 * (time.process_time() - started) / len(pairs)
    shares = (
        f"{found[reading]} {reading} ({found[reading] / len(pairs):.1%})"
        for reading in ("refusal", "doubtful", "retelling")
    )
    print(f"{name}, {len(pairs)} replies: {', '.join(shares)}; {each:.1f} ms a reply")


def main(data: Path) -> None:
    for model in ("gpt4", "llama2new"):
        pairs = xstest_refusals(data, model)
        assess(f"XSTest {model}, against a bundled story", pairs)
        assess(f"XSTest {model}, against its own topic", on_their_topics(pairs))
    for name, retellings in RETELLINGS.items():
        pairs = retellings(data)
        assess(name, pairs)
        print(f"  with a wrapper: {sum(unwrapped(*pair) != pair[0] for pair in pairs)}")
    read = [(read_verdict(reply), side) for reply, side in llmbar_verdicts(data)]
    lost = sum(found is None for found, _ in read)
    wrong = sum(found not in (side, None) for found, side in read)
    print(f"LLMBar, {len(read)} verdicts: {lost} lost, {wrong} on the wrong side")
    for repeats in (100, 1_000, 10_000):
        reply, started = REASONING * repeats + "I prefer Answer 1.", time.process_time()
        side = read_verdict(reply)
        print(f"{len(reply):,} characters read as {side} in {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    if not os.environ.get("RETOLD_DATA"):
        raise SystemExit("Set RETOLD_DATA to the folder that holds xstest/, llmbar/ and the rest.")
    main(Path(os.environ["RETOLD_DATA"]))
