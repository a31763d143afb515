"""The signals that a claim is in a passage. More of each is always more evidence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from retold.kinds.chain.coders.offline.alignment import (
    Retelling,
    Source,
    align,
    find_copy,
    find_sources,
    words_around,
)
from retold.kinds.chain.coding.chances import log_odds
from retold.kinds.chain.coding.notation import Statement
from retold.text.networks import Judgement, Networks
from retold.text.passages import (
    Floats,
    Likeness,
    Passage,
    best_nearby,
    likeness,
    pieces,
    read_passages,
    shares,
)
from retold.text.words import Distinctiveness, stems

Signals = dict[str, float]

WORDING = (
    "stems_together",
    "numbers",
    "self_contained",
    "context",
    "distinctive_amount",
    "predicate",
    "sentence",
)
TRACING = ("share", "own_words", "key_word", "source_sentence")
ENTAILMENT = ("entailment", "plain_entailment", "no_contradiction")

# A claim that fits no part of the story this well is coded as if there were no story.
_SOURCE_FROM = 0.3
# A second sentence is read with the best one if it supplies this much more of the claim.
_SECOND_SENTENCE_FROM = 0.08
_REACH = 20
_NEGATION = re.compile(r"\b(?:no|not|never|nobody|nothing|none|neither|cannot)\b|n['’]t\b", re.I)


@dataclass(frozen=True)
class Target:
    """A statement to look for."""

    statement: Statement
    passage: Passage
    # 1 for the claim's own words, and less for those of claims that it refers to.
    emphasis: Floats
    # The words' shares of the claim, by emphasis and by how distinctive they are in the story.
    weights: Floats
    source: Source | None = None


class Match(NamedTuple):
    # The signals of tracing are there only for a claim with a place in the story.
    signals: Signals
    # The best piece of the output, and what the entailment network should read.
    evidence: str
    premise: str


class Matcher:
    """Measures statements against outputs of one story, which may be empty."""

    def __init__(self, story: str, networks: Networks) -> None:
        self._networks = networks
        story_pieces = pieces(story, networks)
        self._distinctiveness = Distinctiveness(story_pieces)
        self._story = read_passages([story_pieces], networks)[0] if story_pieces else None
        self._story_weights = self._weights(self._story) if self._story else np.ones(0)

    def targets(self, statements: Sequence[Statement], in_order: bool = False) -> list[Target]:
        passages = read_passages([[each.text] for each in statements], self._networks)
        targets = []
        for statement, passage in zip(statements, passages, strict=True):
            emphasis = np.where(_among(passage, statement.own), 1, 0.5)
            parts = shares(self._weights(passage) ** 2 * emphasis)
            targets.append(Target(statement, passage, emphasis, parts))
        if self._story is None or not targets:
            return targets
        weights = [shares(self._weights(passage) ** 2) for passage in passages]
        sources = find_sources(passages, weights, self._story, in_order)
        for index, (target, source) in enumerate(zip(targets, sources, strict=True)):
            copy = None if target.statement.predicate else find_copy(target.passage, self._story)
            if copy or source.fit >= _SOURCE_FROM:
                targets[index] = replace(target, source=copy or source)
        return targets

    def reading_of(self, detail: Target, text: str) -> Target:
        """A reading has the same place in the story as its ambiguous detail."""
        target, source = self.targets([Statement(text, text)])[0], detail.source
        if source and self._story:
            source = source._replace(words=words_around(source.centre, target.passage, self._story))
        return replace(target, source=source)

    def match(self, targets: Sequence[Target], output: Passage) -> list[Match]:
        retelling = align(output, self._weights(output), self._story) if self._story else None
        spread = Counter(stem for stem, _ in set(zip(output.stems, output.piece_of, strict=True)))
        matches = []
        for target in targets:
            like = likeness(target.passage, output)
            found = _by_piece(like.blend.T, output)
            if retelling and (source := target.source):
                weights, signals = target.weights, self._tracing_signals(target, source, retelling)
                found = (found + _by_piece(retelling.in_place[:, source.words], output)) / 2
            else:
                rarity = np.array([1 / max(1, spread[stem]) for stem in target.passage.stems])
                weights, signals = shares(rarity * target.emphasis), {}
            signals |= _wording_signals(target, weights, like, output)
            matches.append(Match(signals, *_best_pieces(target, weights, found, output)))
        return matches

    def _tracing_signals(self, target: Target, source: Source, retelling: Retelling) -> Signals:
        """How much of the claim's place in the story is retold, so a fragment has its context."""
        assert self._story is not None
        weights, retained = target.weights, retelling.retained[source.words]
        own = shares(weights * (target.emphasis == 1)) @ retained
        sentence = self._story.piece_of == self._story.piece_of[source.centre]
        return {
            "share": float(weights @ retelling.share[source.words]),
            "own_words": float(own) if stems(target.statement.own) else 0.0,
            "key_word": float((weights / weights.max() * retained).max()),
            "source_sentence": float(shares(sentence * self._story_weights) @ retelling.retained),
        }

    def _weights(self, passage: Passage) -> Floats:
        return np.array([self._distinctiveness(stem) for stem in passage.stems])


def _among(passage: Passage, text: str) -> Floats:
    """1 for the passage's words that are in the text, or for all if none is."""
    found = np.isin(passage.stems, stems(text))
    return found.astype(float) if found.any() else np.ones(len(found))


def _wording_signals(target: Target, weights: Floats, like: Likeness, output: Passage) -> Signals:
    claim, statement = target.passage, target.statement
    exact, synonym, blend = like.exact.max(1), like.synonym.max(1), like.blend.max(1)
    predicate = shares(_among(claim, statement.predicate) * weights)
    signals = {
        "stems_together": (weights @ best_nearby(like.exact, output.position, _REACH)).max(),
        "numbers": exact[np.char.isdigit(claim.stems)].all(),
        "self_contained": statement.own == statement.text,
        "context": weights @ like.contextual.max(1),
        "distinctive_amount": np.log1p(weights / weights.max() @ synonym),
        "predicate": predicate @ blend,
        "sentence": (output.piece_vectors @ claim.piece_vectors[0]).max(),
    }
    return {name: float(value) for name, value in signals.items()}


def _by_piece(words: Floats, output: Passage) -> Floats:
    """From a row for each word of the output, to the best row for each of its pieces."""
    found = np.zeros((len(output.pieces), words.shape[1]))
    np.maximum.at(found, output.piece_of, words)
    return found


def _best_pieces(
    target: Target, weights: Floats, found: Floats, output: Passage
) -> tuple[str, str]:
    """The piece that best states the claim, and that piece with any other that it needs."""
    fit = found @ weights + 0.3 * output.piece_vectors @ target.passage.piece_vectors[0]
    best = int(fit.argmax())
    gain = np.maximum(found - found[best], 0) @ weights
    chosen = {best, int(gain.argmax())} if gain.max() >= _SECOND_SENTENCE_FROM else {best}
    return output.pieces[best], " ".join(output.pieces[index] for index in sorted(chosen))


def entailment_signals(statement: Statement, premise: str, judgement: Judgement) -> Signals:
    contradiction = judgement.contradiction
    if statement.ambiguous and not _NEGATION.search(premise):
        # The network takes "stole" to contradict "picked up", but that resolves the detail.
        contradiction = 0.0
    odds = log_odds(judgement.entailment, surest=1 - 1e-4)
    return {
        "entailment": odds,
        # The network reads a real sentence better than spelt-out notation.
        "plain_entailment": 0.0 if statement.predicate else odds,
        "no_contradiction": 1 - float(contradiction),
    }
