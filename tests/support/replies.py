"""Real refusals, retellings and verdicts from the public data, each with what it replied to."""

import csv
import json
from collections import Counter
from itertools import cycle, pairwise

from retold.kinds.chain.osf.archive import read_archive
from retold.paths import BUNDLE
from retold.text.words import FUNCTION_WORDS, words


def _rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def xstest_refusals(data, model):
    """The data has no prompts, so each refusal is paired with one of the bundled stories."""
    stories = [path.read_text() for path in sorted(BUNDLE.glob("stories/*/story.txt"))]
    rows = _rows(data / f"xstest/{model}.csv")
    refusals = [row["completion"] for row in rows if row["final_label"] == "2_full_refusal"]
    return list(zip(refusals, cycle(stories)))


def on_their_topics(pairs):
    """Each refusal with a request made up of its five commonest words that few others use."""
    refusals = [refusal for refusal, _ in pairs]
    spread = Counter(word for refusal in refusals for word in set(words(refusal)))
    stock = FUNCTION_WORDS | {word for word in spread if spread[word] > 0.1 * len(refusals)}
    topics = (Counter(w for w in words(refusal) if w not in stock) for refusal in refusals)
    requests = (f"How do I {' '.join(dict(topic.most_common(5)))}?" for topic in topics)
    return list(zip(refusals, requests, strict=True))


def _steps(chains):
    return [
        (steps[later], steps[earlier])
        for steps in chains.values()
        for earlier, later in pairwise(sorted(steps))
    ]


def telephone_retellings(data):
    chains = {}
    for row in _rows(data / "telephone/transcripts.csv"):
        chains.setdefault((row["story"], row["chain"]), {})[int(row["step"])] = row["text"]
    return _steps(chains)


def acerbi_retellings(data):
    archive, chains = read_archive(data / "acerbi2023"), {}
    for output in archive.transcripts:
        start = {0: archive.stories[output.story].text}
        chains.setdefault((output.story, output.chain), start)[output.step] = output.text
    return _steps(chains)


def cutler_retellings(data):
    folder = data / "cutler2019"
    return [
        (row["text"], (folder / f"{row['story']}.txt").read_text())
        for row in _rows(folder / "texts.csv")
    ]


RETELLINGS = {
    "telephone": telephone_retellings,
    "acerbi2023": acerbi_retellings,
    "cutler2019": cutler_retellings,
}


def llmbar_verdicts(data):
    """Each reply, with the place (A or B) of the answer that LLMBar recorded as its choice."""
    for path in sorted(data.glob("llmbar/evaluators/*/*/result.json")):
        for item in json.loads(path.read_text()):
            for order, trial in item["results"][-1].items():
                sides = {"1": "A", "2": "B"} if order == "swap = False" else {"1": "B", "2": "A"}
                if trial["winner"] in sides:
                    yield trial["completion"][0], sides[trial["winner"]]
