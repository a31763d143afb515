"""Sentences and word stems, with no model."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse
from math import log

FUNCTION_WORDS = frozenset(
    """a about after again also am an and any are as at be because been before being both but by
    can could d did do does doing during each for from had has have having he her here hers
    herself him himself his how i if in into is it its itself just ll m may me might must my myself
    neither no nor not of on onto or our ours ourselves re s shall she should so some such t than
    that the their theirs them themselves then there these they this those to too upon us ve very
    was we were what when where which while who whom whose why will with would you your yours
    yourself aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn""".split()  # noqa: SIM905
)
# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\U00020000-\U0003134f"
)
# Python's \w leaves out combining marks, which are the vowels of many scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c)[0] == "M")
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)")
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
_SENTENCE_END = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]*]*+(?=\s|$)|[。！？।؟]++["”’」』）]*+|\n"""
)
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|e\.g|i\.e|U\.S|U\.K)\.$")
_LOWER_CASE_NEXT = re.compile(r"[ \t]*+[a-z]")
_LONGEST_STEMMED_WORD = 40


def words(text: str) -> list[str]:
    """Lower-case words in order. A script without spaces gives overlapping character pairs."""
    if text.isascii():
        # The same words, several times as fast.
        return text.translate(_ASCII_WORDS).split()
    found: list[str] = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            found.append(word)
        else:
            found.extend(run[start : start + 2] for start in range(max(1, len(run) - 1)))
    return found


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    if not word.isascii() or len(word) > _LONGEST_STEMMED_WORD:
        return word
    # It loads thirty languages, and most jobs stem nothing.
    import snowballstemmer

    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def stems(text: str) -> list[str]:
    """The stems of the content words, in order, with repeats."""
    return list(map(stem, filterfalse(FUNCTION_WORDS.__contains__, words(text))))


def sentences(text: str) -> list[str]:
    """Literal parts of the text, in order, which between them hold all but its white space."""
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if _runs_on(text, end):
            continue
        found.append(text[start : end.end()].strip())
        start = end.end()
    found.append(text[start:].strip())
    return [sentence for sentence in found if sentence]


def _runs_on(text: str, end: re.Match[str]) -> bool:
    if end.group() == ".":
        return bool(_ABBREVIATION.search(text, max(0, end.end() - 6), end.end()))
    if end.group() == "\n" and text[end.start() - 1 : end.start()] == "\n":
        return False
    # A wrapped line, or speech followed by "she said".
    return bool(_LOWER_CASE_NEXT.match(text, end.end()))


class Distinctiveness:
    """How well a stem tells one of a story's sentences from the rest: near 0 if all have it, and
    1 if at most one has."""

    def __init__(self, story_sentences: Iterable[str]) -> None:
        stem_sets = [set(stems(sentence)) for sentence in story_sentences]
        self._sentences = len(stem_sets)
        self._counts = Counter(each for stem_set in stem_sets for each in stem_set)

    def __call__(self, word_stem: str) -> float:
        count = self._counts[word_stem]
        if count <= 1:
            return 1.0
        return log((self._sentences + 1) / count) / log(self._sentences + 1)

    def in_story(self, word_stem: str) -> bool:
        return word_stem in self._counts
