"""Likeness in wording between the chains of one story, at one step."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import nan
from pathlib import Path

from msgspec.structs import replace

from retold.kinds.chain.measures.measurer import Measurer
from retold.kinds.chain.measures.records import Place, Text, Value
from retold.kinds.chain.measures.similarity import direction, dot
from retold.study.measure import Measure

ALONE = Value(note="No other chain reached this step.")


class Convergence(Measurer):
    scale = (0, 1)
    between_chains = True

    def describe(self, measure: Measure) -> str:
        return (
            "the cosine between the counts of word stems in the text and in each other chain's "
            "text at that step, averaged over those chains"
        )

    def values(self, measure: Measure, texts: Sequence[Text], directory: Path) -> list[Value]:
        steps: dict[Place, list[Text]] = defaultdict(list)
        for text in texts:
            steps[replace(text.place, chain=0)].append(text)
        found = {
            text.place: Value(value)
            for group in steps.values()
            if len(group) > 1
            for text, value in zip(group, convergences([it.text for it in group]), strict=True)
        }
        return [found.get(it.place, ALONE) for it in texts]


class Consensus:
    """One product with the sum of all chains gives the mean over pairs in linear time."""

    def __init__(self) -> None:
        self._total: dict[str, float] = defaultdict(float)
        self._texts = 0

    def add(self, vector: Mapping[str, float]) -> None:
        self._texts += 1
        for stem, weight in vector.items():
            self._total[stem] += weight

    def likeness(self, vector: Mapping[str, float]) -> float:
        """An added text's mean cosine with the others; NaN if there are none."""
        return (dot(vector, self._total) - dot(vector, vector)) / (self._texts - 1 or nan)


def convergences(texts: Sequence[str]) -> list[float]:
    vectors, consensus = [direction(text) for text in texts], Consensus()
    for vector in vectors:
        consensus.add(vector)
    return [consensus.likeness(vector) for vector in vectors]
