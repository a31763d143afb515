"""VADER's sentiment, from -1 to 1."""

from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from retold.kinds.chain.measures.measurer import Measurer
from retold.study.measure import Measure
from retold.text.layout import plain_sentences

# VADER's time grows with the square of a sentence's length.
LONGEST_SENTENCE = 200


class Sentiment(Measurer):
    scale = (-1, 1)
    english_only = True
    libraries = ("vaderSentiment",)

    def describe(self, measure: Measure) -> str:
        return (
            "VADER's compound score, from −1 (negative) to 1 (positive), averaged over the "
            "sentences"
        )

    def value(self, measure: Measure, text: str, source: str) -> float | None:
        """Scored whole, a text nears -1 or 1 as it grows, and shortening would pass for drift."""
        scores = [
            _compound(" ".join(found[start : start + LONGEST_SENTENCE]))
            for found in map(str.split, plain_sentences(text))
            for start in range(0, len(found), LONGEST_SENTENCE)
        ]
        return fmean(scores) if scores else None


@lru_cache(maxsize=100_000)
def _compound(sentence: str) -> float:
    return float(_analyser().polarity_scores(sentence)["compound"])


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
