"""Matches a selection reply to the statements offered: numbered, quoted or slightly reworded."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from retold.text.words import sentences, stems, words

MARKER = re.compile(r"\s*(?:[-•–‣·]|\*(?!\*)|\**\(?\d{1,3}[.):]\**)\s+")
ONLY_NUMBERS = re.compile(
    r"(?:[^\n:]*:|(?:i )?(?:choose|select|pick)?(?: ?statements?)?)(?:[\s,;.#()\[\]*-]|and|\d)+",
    re.I,
)
# Unlisted lines with these words talk about the task, and are not statements about the product.
ASIDE = re.compile(
    r":\W*$|\b(statements?|selected|chose|choices?|decision|important|friend|hope|let me know|"
    r"sure|certainly|of course|these (points|items))\b",
    re.I,
)
LEFT_OUT = re.compile(
    r"\b(omit\w*|exclud\w+|left out|leave out|not (selected|included)|dropped)\b", re.I
)
NEGATION = re.compile(r"\b(not|no|never|cannot|without)\b|n['’]t\b", re.I)
# The share of a statement's distinctive words that a rewording must keep.
LEAST_OVERLAP = 0.55
LEAST_LEAD = 0.1

WRONG_COUNT = "wrong count"
INVENTED = "invented statement"
REPEATED = "repeated statement"


class Match(NamedTuple):
    chosen: tuple[int, ...]
    problem: str | None = None


def match_statements(reply: str, offered: Sequence[str], count: int) -> Match:
    """The indices chosen, in the reply's order. Bare numbers count from 1 down the list."""
    if ONLY_NUMBERS.fullmatch(reply.strip()):
        numbers = [int(number) for number in re.findall(r"\d{1,6}", reply.rpartition(":")[2])]
        found = [number - 1 if 1 <= number <= len(offered) else None for number in numbers]
    else:
        found = [index for item in _items(reply, offered) for index in _matches(item, offered)]
    chosen = tuple(index for index in found if index is not None)
    if None in found:
        return Match(chosen, INVENTED)
    if len(set(chosen)) < len(chosen):
        return Match(chosen, REPEATED)
    return Match(chosen, None if len(chosen) == count else WRONG_COUNT)


def _items(reply: str, offered: Sequence[str]) -> list[str]:
    reply = re.sub(r"(?<=[.;:”\"]) +(?=\(?\d{1,2}[.)] )", "\n", reply)
    lines = [line for line in reply.split("\n") if words(line)]
    for at, line in enumerate(lines):
        # What follows "I left out:" is not part of the selection.
        if (
            at
            and LEFT_OUT.search(line)
            and not MARKER.match(line)
            and not _quoted(line, offered, 0)
        ):
            lines = lines[:at]
            break
    listed = [line for line in lines if MARKER.match(line)]
    if listed:
        # Deeper bullets explain the statement above them.
        indent = min(len(line) - len(line.lstrip()) for line in listed)
        outermost = [line for line in listed if len(line) - len(line.lstrip()) <= indent + 1]
        return [MARKER.sub("", line, count=1) for line in outermost]
    parts = [
        part for line in lines for part in ([line] if _quoted(line, offered) else sentences(line))
    ]
    return [part for part in parts if _quoted(part, offered) or not ASIDE.search(part)]


def _quoted(item: str, offered: Sequence[str], extra_words: int | None = None) -> list[int]:
    """Statements that stand in the item word for word, in the item's order."""
    said = words(item)
    text = f" {' '.join(said)} "
    keys = [f" {' '.join(words(statement))} " for statement in offered]
    found = [
        index
        for index, key in enumerate(keys)
        if key in text
        and not any(key != other and key in other and other in text for other in keys)
        and (extra_words is None or len(said) <= len(key.split()) + extra_words)
    ]
    return sorted(found, key=lambda index: text.index(keys[index]))


def _matches(item: str, offered: Sequence[str]) -> Sequence[int | None]:
    if quoted := _quoted(item, offered):
        return quoted
    vocabularies = [set(stems(statement)) for statement in offered]
    spread = Counter(stem for vocabulary in vocabularies for stem in vocabulary)
    # A word in every statement, such as the product's name, tells none of them apart.
    vocabularies = [{s for s in known if spread[s] < len(offered)} for known in vocabularies]
    said = set(stems(item))
    overlaps = [
        sum(1 / spread[stem] for stem in vocabulary & said)
        / (sum(1 / spread[stem] for stem in vocabulary) or 1)
        for vocabulary in vocabularies
    ]
    best = max(range(len(offered)), key=overlaps.__getitem__)
    runner_up = max(overlaps[:best] + overlaps[best + 1 :], default=0)
    # An explanation may follow the statement, and its own "not" reverses nothing.
    claim = max(
        re.split(r"[:(]| [-–—] |\. ", item),
        key=lambda part: len(vocabularies[best] & set(stems(part))),
    )
    reversed_ = bool(NEGATION.search(claim)) != bool(NEGATION.search(offered[best]))
    close = overlaps[best] >= LEAST_OVERLAP and overlaps[best] - runner_up >= LEAST_LEAD
    return [best if close and not reversed_ else None]
