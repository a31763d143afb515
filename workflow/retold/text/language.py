"""Whether a text is plainly not English. An English lexicon would read "die" and "war" as grim."""

import re
from functools import cache, lru_cache
from typing import Any

# Words of English alone, and words that other languages have too. A passage with one of the first
# and this share of both is English, which spares most jobs a second of loading the identifier.
ONLY_ENGLISH = re.compile(r"\b(?:the|and|that|with|his|she|they|their|were|from|this|nothing)\b")
ALSO_ENGLISH = re.compile(r"\b(?:an?|at|by|can|for|had|he|her|in|is|its?|of|on|to|was)\b")
ENGLISH_SHARE = 0.2
# How many times likelier another language must be. A few words seldom give as much.
SURE, LIKELY = 100, 8
# The identifier takes terse English for Nigerian Pidgin.
ENGLISH = ("en", "pcm")
# A text that takes this share of its words from another is in the other's language.
COPIED_SHARE = 0.8
PASSAGE_WORDS, MOST_PASSAGES, LONGEST_PASSAGE = 40, 12, 1000
NAME_PARTICLE = re.compile(r"\b(?:de|la|del|da|di|dos|van|von|der|bin|al) (?=(?:\w+ )?[A-ZÀ-Ý])")


@lru_cache(maxsize=10_000)
def is_foreign(text: str, known: tuple[str, ...] = ENGLISH) -> bool:
    """True if a third or more of the text is in none of these languages. Names do not count."""
    words = text.split()
    size = len(words) // max(1, len(words) // PASSAGE_WORDS) + 1
    starts = range(0, len(words), size)
    read = starts[:: len(starts) // MOST_PASSAGES + 1]
    foreign = sum(_is_foreign_passage(words[start : start + size], known) for start in read)
    return foreign > 0 and 3 * foreign >= len(read)


def differs_in_language(text: str, original: str) -> bool:
    """Whether a retelling is in another language than the story that it retells."""
    own, vocabulary = text.lower().split(), _vocabulary(original)
    if sum(word in vocabulary for word in own) >= COPIED_SHARE * len(own):
        return False
    return is_foreign(text, _languages_of(original))


@lru_cache(maxsize=100)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


@lru_cache(maxsize=100)
def _languages_of(text: str) -> tuple[str, ...]:
    """The codes of the languages that the text may well be in, such as ("da", "no")."""
    if not is_foreign(text):
        return ENGLISH
    ranked = _identifier().rank(text[:LONGEST_PASSAGE])
    return tuple(code for code, chance in ranked if chance * SURE > ranked[0][1])


def _is_foreign_passage(words: list[str], known: tuple[str, ...]) -> bool:
    passage = " ".join(words)[:LONGEST_PASSAGE]
    sure, likely = (len(it.findall(passage.lower())) for it in (ONLY_ENGLISH, ALSO_ENGLISH))
    if known == ENGLISH and sure and sure + likely >= ENGLISH_SHARE * len(words):
        return False
    unnamed = [word for word in NAME_PARTICLE.sub("", passage).split() if not _is_name(word)]
    odds = _odds_against(known, " ".join(unnamed))
    # German gives its nouns capitals too, so they may settle a doubt.
    return odds >= SURE or (odds >= LIKELY and _odds_against(known, passage) >= SURE)


def _is_name(word: str) -> bool:
    """A run of Chinese or Thai with one capital in it is no name."""
    letters = "".join(filter(str.isalpha, word))
    return letters != letters.lower() and all(it.isupper() or it.islower() for it in letters)


def _odds_against(known: tuple[str, ...], passage: str) -> float:
    chances = dict(_identifier().rank(passage))
    return float(max(chances.values()) / max(1e-30, *(chances.get(it, 0) for it in known)))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
