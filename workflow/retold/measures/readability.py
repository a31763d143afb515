"""Flesch's reading ease: higher is easier."""

import warnings
from functools import cache
from typing import Any

from retold.measures.measurer import Measurer
from retold.measures.word_count import whole_words
from retold.study.measure import Measure
from retold.words import sentences


class Readability(Measurer):
    scale = (float("-inf"), 206.835)
    english_only = True
    libraries = ("readability",)

    def describe(self, measure: Measure) -> str:
        return "Flesch's reading ease, with syllables estimated from spelling (higher is easier)"

    def value(self, measure: Measure, text: str, source: str) -> float | None:
        parts = [found for sentence in sentences(text) if (found := whole_words(sentence))]
        if not parts:
            return None
        counts = [_syllables(word) for part in parts for word in part]
        return float(_library().FleschReadingEase(sum(counts), len(counts), len(parts)))


@cache
def _syllables(word: str) -> int:
    return max(1, int(_library().LANGDATA["en"]["syllables"](word)))


@cache
def _library() -> Any:
    # One of its Dutch word lists has a stray backslash.
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        import readability
    return readability
