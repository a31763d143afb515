"""A coder that needs no model. It matches word stems, so it misses paraphrase and negation."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from retold.kinds.chain.coding.chances import chance
from retold.kinds.chain.coding.coder import AutomaticCoder
from retold.kinds.chain.coding.records import Claim, Code, TextCoder
from retold.reading.values import Resolution
from retold.text.words import Distinctiveness, sentences, stems, words

PRESENT_FROM = 0.5
# A claim that shares less than this with every sentence of the story has no source in it.
_SOURCE_FROM = 0.2
# The log odds that a person codes a claim as present. benchmarks/coder/calibration.py fits them.
INTERCEPT, SLOPE = -2.52, 5.16


class Lexical(AutomaticCoder):
    description = "retold's lexical coder, which matches word stems"

    def open(self, identity: dict[str, str], directory: Path) -> TextCoder:
        return LexicalCoder()


class LexicalCoder:
    """A claim's score is the share of its stems in the output's best sentence, each weighted by
    how distinctive it is in the story.

    A sentence copied from the story, a claim or a reading counts only for the claims that it
    states, however many words it shares with others.
    """

    def code(self, story: str, claims: Sequence[Claim], texts: Sequence[str]) -> list[list[Code]]:
        read = lru_cache(maxsize=50_000)(_SentenceReader(story, claims).read)
        rows = []
        for text in texts:
            row = [_code(0.0)] * len(claims)
            for sentence in sentences(text):
                for index, code in read(sentence):
                    if _strength(code) > _strength(row[index]):
                        row[index] = code
            rows.append(row)
        return rows


def _code(score: float, resolution: Resolution | None = None, sentence: str = "") -> Code:
    probability = round(chance(INTERCEPT + SLOPE * score), 3)
    if score < PRESENT_FROM:
        return Code(False, score, probability=probability)
    return Code(True, score, resolution, sentence, probability)


def _strength(code: Code) -> float:
    # A text that repeats an ambiguous detail and also interprets it has resolved it.
    return (code.score or 0.0) + (code.resolution in ("negative", "positive"))


def _wordings(claim: Claim) -> list[tuple[str, Resolution | None]]:
    unresolved: Resolution | None = "ambiguous" if claim.ambiguous else None
    wordings = [(claim.text, unresolved), (claim.gloss, unresolved)]
    if claim.ambiguous:
        wordings += [(claim.negative_reading, "negative"), (claim.positive_reading, "positive")]
    return [(text, resolution) for text, resolution in wordings if words(text)]


class _SentenceReader:
    def __init__(self, story: str, claims: Sequence[Claim]) -> None:
        story_sentences = sentences(story)
        self._weight = Distinctiveness(story_sentences)
        self._wordings = [
            (index, self._shares(text), resolution)
            for index, claim in enumerate(claims)
            for text, resolution in _wordings(claim)
        ]
        self._copies: dict[tuple[str, ...], dict[int, Resolution | None]] = defaultdict(dict)
        self._source_stems = {sentence: set(stems(sentence)) for sentence in story_sentences}
        for sentence in story_sentences:
            self._copies[tuple(words(sentence))] = {}
        for index, claim in enumerate(claims):
            for source in self._sources(claim):
                self._copies[tuple(words(source))][index] = "ambiguous" if claim.ambiguous else None
            for text, resolution in _wordings(claim):
                # The last sentence of a longer reading is the one that interprets the detail.
                self._copies[tuple(words(sentences(text)[-1]))].setdefault(index, resolution)

    def _shares(self, text: str) -> dict[str, float]:
        weights = {each: self._weight(each) for each in stems(text)}
        total = sum(weights.values())
        return {each: weight / total for each, weight in weights.items()}

    def _sources(self, claim: Claim) -> list[str]:
        """The sentence of the story that states the claim, if there is one."""
        wordings = [text for text in (claim.text, claim.gloss) if words(text)]
        copies = [words(part) for text in wordings for part in sentences(text)]
        if same := [sentence for sentence in self._source_stems if words(sentence) in copies]:
            return same
        fits = [
            (_coverage(shares, found), -len(found), sentence)
            for shares in map(self._shares, wordings)
            for sentence, found in self._source_stems.items()
        ]
        coverage, _, sentence = max(fits, default=(0.0, 0, ""))
        return [sentence] if coverage >= _SOURCE_FROM else []

    def read(self, sentence: str) -> list[tuple[int, Code]]:
        stated = self._copies.get(tuple(words(sentence)))
        if stated is not None:
            return [(index, _code(1.0, how, sentence)) for index, how in stated.items()]
        found = set(stems(sentence))
        best: dict[int, tuple[float, float, Resolution | None]] = {}
        for index, shares, resolution in self._wordings:
            score = _coverage(shares, found)
            # Of two wordings that are wholly there, the longer says more about the sentence.
            matched = len(found.intersection(shares))
            if score > 0 and (score, matched) > best.get(index, (0.0, 0.0))[:2]:
                best[index] = (score, matched, resolution)
        return [(index, _code(score, how, sentence)) for index, (score, _, how) in best.items()]


def _coverage(shares: dict[str, float], found: set[str]) -> float:
    return round(sum((share for each, share in shares.items() if each in found), 0.0), 6)
