"""From the stored replies of 100 chains of 50 steps to the report, with no network's measure.

./run python benchmarks/measures/speed.py FOLDER

A loopback server draws the replies first, unless FOLDER has them. No two are alike.
"""

import random
import resource
import shutil
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from retold.paths import BUNDLE
from retold.text.words import sentences
from support.provider import Provider
from support.study import Study, hosted

MEASURES = ["characters", "words", "readability", "sentiment", "similarity", "convergence"]
CHARACTERS = 700


def reworded(prompt: str) -> str:
    """Swaps two words inside each sentence."""
    parts = [sentence.split() for sentence in sentences(prompt.partition("information: ")[2])]
    for part in (it for it in parts if len(it) > 3):
        one, other = random.sample(range(1, len(part) - 1), 2)
        part[one], part[other] = part[other], part[one]
    return " ".join(word for part in parts for word in part)


def draw(folder: Path) -> None:
    paths = [path.with_name("story.txt") for path in BUNDLE.glob("stories/*/propositions.csv")]
    for path in paths:
        (own := folder / "stories" / path.parent.name).mkdir(parents=True)
        (own / "story.txt").write_text(" ".join(sentences(path.read_text()[:CHARACTERS])[:-1]))
    stories = [f"stories/{path.parent.name}" for path in paths]
    experiment = {"kind": "chain", "stories": stories, "chains": 100 // len(stories), "steps": 50}
    experiment |= {"measures": MEASURES, "contrasts": {"darker": {"measure": "sentiment"}}}
    with Provider(reworded) as provider:
        models = {"lab": hosted(provider, concurrency=50)}
        Study(folder, models, {"long": experiment}, analysis={}).retold("run", "collect")


def cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if not folder.exists():
        draw(folder)
    shutil.rmtree(folder / "results")
    started, used = time.perf_counter(), cpu()
    Study(folder).retold("run")
    print(f"{time.perf_counter() - started:.0f} s on the clock, {cpu() - used:.0f} s of CPU")
    print(f"{len(Study(folder).table('measures')):,} values")
