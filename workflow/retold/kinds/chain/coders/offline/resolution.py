"""What an output made of an ambiguous detail. Nothing here is fitted."""

import re
from collections.abc import Mapping
from math import log

from retold.kinds.chain.coders.offline.signals import Target
from retold.reading.values import Resolution
from retold.text.networks import Networks
from retold.text.passages import likeness, read_passages
from retold.text.words import stems

_CLAUSE_BREAK = re.compile(r"[,;:]|\b(?:and|but)\b")
_MOST_WORDS_UNSPLIT = 16
_OUTCOMES = ("Something bad happened.", "Something good happened.")
# In log odds: how bad or good a clause must be, both in itself and beside the detail as written.
_CLEAR_TONE = 2.0
# How much more surely the output must entail a reading than the detail as written does.
_CLEAR_READING = 0.5


def resolve(
    detail: Target,
    evidence: str,
    readings: Mapping[Resolution, tuple[str, str]],
    networks: Networks,
) -> Resolution:
    """`readings` gives, for each reading, the part of the output nearest to it and its text."""
    written = detail.statement.text
    gains: dict[Resolution, float] = {}
    for resolution, (premise, reading) in readings.items():
        told, original = networks.judge([(premise, reading), (written, reading)])
        gains[resolution] = told.entailment - original.entailment
    entailed = [resolution for resolution, gain in gains.items() if gain >= _CLEAR_READING]
    if len(entailed) == 1:
        return entailed[0]
    clause = _clause(detail, evidence, networks)
    if set(stems(clause)) <= set(stems(written)):
        return "ambiguous"
    tone = _tone(clause, networks)
    change = tone - _tone(written, networks)
    if max(tone, change) <= -_CLEAR_TONE:
        return "negative"
    return "positive" if min(tone, change) >= _CLEAR_TONE else "ambiguous"


def _clause(detail: Target, sentence: str, networks: Networks) -> str:
    """A summary's long sentence lists several events, each with its own tone."""
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(sentence) if stems(clause)]
    if len(sentence.split()) <= _MOST_WORDS_UNSPLIT or not clauses:
        return sentence
    passages = read_passages([[clause] for clause in clauses], networks)
    fits = [detail.weights @ likeness(detail.passage, each).blend.max(1) for each in passages]
    return clauses[fits.index(max(fits))]


def _tone(text: str, networks: Networks) -> float:
    """Above zero if the text tells of something good, below if of something bad."""
    bad, good = networks.judge([(text, outcome) for outcome in _OUTCOMES])
    return log(good.entailment / good.contradiction) - log(bad.entailment / bad.contradiction)
