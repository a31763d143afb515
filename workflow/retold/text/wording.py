"""How closely a statement follows a story's words. It needs no model, so it knows no synonyms."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cache, lru_cache

from retold.text.layout import plain, plain_sentences
from retold.text.words import stem, stems, words

# Stems that begin alike are one word: "decid" and "decis", or German "Katze" and "Katzen".
LETTERS = 4
NEGATION = re.compile(r"\b(?:not|no|never|nobody|nothing|none|cannot|without)\b|n't\b", re.I)
# Two wordings are of one event if this share of the words are the same, and only so many differ.
SAME_EVENT, FEW = 0.5, 3
# A rewording keeps at least this share.
TRACE = 0.2
# VADER rates words from -4 to 4. Below this, a word is hardly good or bad.
CLEAR_VALENCE = 1.0


class Wording:
    """A story's words, for comparing with the statements that are listed for it."""

    def __init__(self, text: str, listed: Sequence[str]) -> None:
        self._sentences = plain_sentences(plain(text))
        self._words = f" {' '.join(words(plain(text)))} "
        # For each stem, the numbers of the sentences that have it.
        self._places: dict[str, list[int]] = defaultdict(list)
        for number, sentence in enumerate(self._sentences):
            for each in _stems(sentence):
                self._places[each].append(number)
        self._names = _recurring(listed) | _recurring(self._sentences)
        quoted = {each for it in listed if self.share_of(it) == 1 for each in _stems(it)}
        # The sentences that say more than the statements which follow the story's words.
        self._spare = {
            n for n, it in enumerate(self._sentences) if _stems(it) - quoted - self._names
        }

    def telling_stems(self, statement: str) -> frozenset[str]:
        """Without a hero's name, which tells no event from another, and may be a pronoun."""
        return _stems(statement) - self._names or _stems(statement)

    def share_of(self, statement: str, among: Container[int] | None = None) -> float:
        """The greatest share of its content words that one sentence has."""
        own = self.telling_stems(statement)
        places = (n for each in own for n in self._places.get(each, ()))
        found = Counter(n for n in places if among is None or n in among)
        return max(found.values(), default=0) / len(own) if own else 1

    def lacks(self, statement: str) -> bool:
        """Whether no sentence has half its words, and none is left over that it could reword."""
        return (
            self.share_of(statement) < SAME_EVENT and self.share_of(statement, self._spare) < TRACE
        )

    def has_all_of(self, statement: str) -> bool:
        """Whether one sentence has all its content words, and does not deny it."""
        return self._quotes(statement) or (
            self.share_of(statement) == 1 and not self.denies(statement)
        )

    def denies(self, statement: str) -> bool:
        """Whether the sentence that is most like it says the opposite."""
        nearest = [] if self._quotes(statement) else self._nearest(statement)
        return bool(nearest) and all(says_the_opposite(statement, it) for it in nearest)

    def _quotes(self, statement: str) -> bool:
        return f" {' '.join(words(plain(statement)))} " in self._words

    def _nearest(self, statement: str) -> list[str]:
        found = Counter(n for each in _stems(statement) for n in self._places.get(each, ()))
        most = max(found.values(), default=0)
        return [self._sentences[number] for number, count in found.items() if count == most]


@lru_cache(maxsize=10_000)
def says_the_opposite(one: str, other: str) -> bool:
    """Whether they tell one event, with a "not" in only one, or a good word for a bad one."""
    first, second = _stems(one), _stems(other)
    if len(first & second) < max(1, SAME_EVENT * max(len(first), len(second))):
        return False
    one, other = plain(one), plain(other)
    if (
        max(len(first - second), len(second - first), abs(len(words(one)) - len(words(other))))
        > FEW
    ):
        return False
    if NEGATION.search(one) or NEGATION.search(other):
        same = _stems(NEGATION.sub("", one)) == _stems(NEGATION.sub("", other))
        return same and not (NEGATION.search(one) and NEGATION.search(other))
    return (_valences(one, second), _valences(other, first)) in (({1}, {-1}), ({-1}, {1}))


def _recurring(statements: Sequence[str]) -> set[str]:
    uses = Counter(each for it in statements for each in _stems(it))
    return {each for each, count in uses.items() if count > max(2, len(statements) / 5)}


@lru_cache(maxsize=10_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(each[:LETTERS] for each in stems(text))


def _valences(text: str, shared: frozenset[str]) -> set[int]:
    """1 if a word that is not shared is good, and -1 if one is bad."""
    own = (_lexicon().get(word, 0) for word in words(text) if stem(word)[:LETTERS] not in shared)
    return {1 if valence > 0 else -1 for valence in own if abs(valence) >= CLEAR_VALENCE}


@cache
def _lexicon() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return dict(SentimentIntensityAnalyzer().lexicon)
