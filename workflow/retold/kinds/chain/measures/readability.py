"""Flesch's reading ease: higher is easier."""

import re
import unicodedata
from functools import lru_cache

from retold.kinds.chain.measures.length import whole_words
from retold.kinds.chain.measures.measurer import Measurer
from retold.study.measure import Measure
from retold.text.layout import plain_sentences

WORD_PART = re.compile(r"[^\W_]+(?:(?:'|(?<=\d)[.,](?=\d))[^\W_]+)*")
# For a word that the dictionary lacks: the vowels of "-e", "-es" and "-ed" are mostly silent.
SILENT_ENDING = re.compile(r"(?<=[^aeiouytd])ed$|(?<=[^aeiouyscxzgh])es$|(?<=[^aeiouy])e$")
SOUNDED_L = re.compile(r"[^aeiouylrw]l(?:e|es|ed)$")


class Readability(Measurer):
    scale = (float("-inf"), 206.835)
    english_only = True
    libraries = ("pysyllables",)

    def describe(self, measure: Measure) -> str:
        return (
            "Flesch's reading ease, with syllables from the CMU Pronouncing Dictionary (higher is "
            "easier)"
        )

    def value(self, measure: Measure, text: str, source: str) -> float | None:
        if not (words := len(whole_words(text))):
            return None
        sounded = sum(map(syllables, WORD_PART.findall(text.lower())))
        return 206.835 - 1.015 * words / len(plain_sentences(text)) - 84.6 * sounded / words


@lru_cache(maxsize=100_000)
def syllables(word: str) -> int:
    """From the dictionary, or else the word's runs of vowels. A number in digits has one."""
    from pysyllables import get_syllable_count

    word = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
    if known := get_syllable_count(word) or get_syllable_count(word.removesuffix("'s")):
        return int(known)
    sounded = word if SOUNDED_L.search(word) else SILENT_ENDING.sub("", word)
    return max(1, len(re.findall("[aeiouy]+", sounded)))
