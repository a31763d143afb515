"""Whether a text is plainly not English. An English lexicon would read "die" and "war" as grim."""

import re
from functools import cache, lru_cache
from typing import Any

# Common in English and in no other language. A passage with this share of them is English, which
# spares most jobs the second that the identifier takes to load.
ENGLISH_WORDS = frozenset(
    ["the", "and", "that", "with", "his", "she", "they", "their", "them", "were", "from", "this", "which", "would", "about", "when", "have", "been", "into", "after", "there", "could", "nothing"]
)
ENGLISH_SHARE = 0.1
# How many times likelier than English another language must be: for a passage, and for the same
# passage without its names. A few words seldom give as much, and are then taken as English.
ODDS, ODDS_WITHOUT_NAMES = 100, 8
# The identifier takes terse English for Nigerian Pidgin.
ENGLISH = ("en", "pcm")
PASSAGE_WORDS, MOST_PASSAGES, LONGEST_PASSAGE = 40, 12, 1000
NAME_PARTICLE = re.compile(r"(?:de|la|del|da|di|dos|van|von|der|den|bin|al) (?=(?:\w+ )?[A-ZÀ-Ý])")


@lru_cache(maxsize=10_000)
def is_foreign(text: str) -> bool:
    """True if a third or more of the text is in another language. Names do not count."""
    words = text.split()
    size = len(words) // max(1, len(words) // PASSAGE_WORDS) + 1
    starts = range(0, len(words), size)
    read = starts[:: len(starts) // MOST_PASSAGES + 1]
    foreign = sum(_is_foreign_passage(words[start : start + size]) for start in read)
    return foreign > 0 and 3 * foreign >= len(read)


def _is_foreign_passage(words: list[str]) -> bool:
    english = sum(word.lower().strip("(\"'“‘") in ENGLISH_WORDS for word in words)
    passage = " ".join(words)[:LONGEST_PASSAGE]
    if english >= ENGLISH_SHARE * len(words) or _odds_against_english(passage) < ODDS:
        return False
    unnamed = [word for word in NAME_PARTICLE.sub("", passage).split() if not _is_name(word)]
    return _odds_against_english(" ".join(unnamed)) >= ODDS_WITHOUT_NAMES


def _is_name(word: str) -> bool:
    """A run of Chinese or Thai with one capital in it is no name."""
    letters = "".join(filter(str.isalpha, word))
    return letters != letters.lower() and all(it.isupper() or it.islower() for it in letters)


def _odds_against_english(passage: str) -> float:
    chances = dict(_identifier().rank(passage))
    return float(max(chances.values()) / max(1e-30, *(chances.get(it, 0) for it in ENGLISH)))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
