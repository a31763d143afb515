"""Likeness in wording to the source."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from math import sqrt

from retold.kinds.chain.measures.measurer import Measurer
from retold.study.measure import Measure
from retold.text.words import stems


class Similarity(Measurer):
    scale = (0, 1)
    needs_source = True

    def describe(self, measure: Measure) -> str:
        return "the cosine between the counts of word stems in the text and in its source"

    def value(self, measure: Measure, text: str, source: str) -> float:
        return dot(direction(text), direction(source))


@lru_cache(maxsize=1024)
def direction(text: str) -> dict[str, float]:
    """The counts of its stems, scaled to unit length."""
    counts = Counter(stems(text))
    length = sqrt(sum(count * count for count in counts.values()))
    return {stem: count / length for stem, count in counts.items()}


def dot(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return sum(weight * other.get(stem, 0) for stem, weight in one.items())
