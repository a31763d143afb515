"""How real replies are read: RETOLD_DATA=... ./run python benchmarks/replies/benchmark.py"""

import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from retold.answers.forms import Choice, Number, Rating, Verdict
from retold.answers.reading import read_answer
from retold.answers.refusals import assess_retelling
from retold.answers.wrappers import unwrapped
from support.answers import scores
from support.replies import RETELLINGS, on_their_topics, xstest_refusals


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
    for name, (replies, lost, wrong) in scores(data).items():
        print(f"{name}, {replies} answers: {lost} lost, {wrong} wrong")
    for form in (Choice(("1", "2")), Rating(1, 7), Number(), Verdict()):
        started = time.process_time()
        read_answer("9" * 20_000, form)
        print(f"20,000 digits as a {type(form).__name__}: {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    if not os.environ.get("RETOLD_DATA"):
        raise SystemExit("Set RETOLD_DATA to the folder that holds xstest/, llmbar/ and the rest.")
    main(Path(os.environ["RETOLD_DATA"]))
