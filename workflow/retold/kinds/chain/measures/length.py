"""A text's length, in words or in characters."""

import re

from retold.kinds.chain.measures.measurer import Measurer
from retold.study.measure import Measure
from retold.text.words import words

# "Didn't" and "well-known" are one word each, and "1,200" is one number.
JOINT = re.compile(r"(?<=\w)['’-](?=\w)|(?<=\d)[.,](?=\d)")


def whole_words(text: str) -> list[str]:
    return words(JOINT.sub("", text))


class Words(Measurer):
    unit = "words"
    is_length = True

    def describe(self, measure: Measure) -> str:
        return "the number of words"

    def value(self, measure: Measure, text: str, source: str) -> float:
        return len(whole_words(text))


class WordsAsTyped(Words):
    """As many papers count them. A lone dash or bullet is then a word, and "clue--a" is one."""

    reads_layout = True

    def describe(self, measure: Measure) -> str:
        return "the number of words, taken as whatever stands between spaces"

    def value(self, measure: Measure, text: str, source: str) -> float:
        return len(text.split())


class Characters(Measurer):
    unit = "characters"
    is_length = True

    def describe(self, measure: Measure) -> str:
        return "the number of characters, spaces included"

    def value(self, measure: Measure, text: str, source: str) -> float:
        return len(text)
