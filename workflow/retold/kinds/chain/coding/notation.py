"""Propositions in predicate notation, such as `GIVE; BAKER; OLA; LOAF` or `BECAUSE, 7, 9`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

# References are followed this deep, which also ends a circle of them.
_DEEPEST_REFERENCE = 2
_MOST_REFERENCES = 4
_COPULAS = ("is", "be", "are")


class Statement(NamedTuple):
    """A claim as rough English."""

    text: str
    # What the claim adds to those that it refers to. For a plain sentence, the sentence.
    own: str
    # Empty for a plain sentence.
    predicate: str = ""
    ambiguous: bool = False


def is_notation(text: str) -> bool:
    return text.isupper() and bool(re.search("[;,]", text)) and text.rstrip()[-1] not in ".!?"


def spell_out(text: str, by_id: Mapping[str, str], depth: int = 0) -> Statement:
    """Put the first argument before the predicate, and the claims of `by_id` for their numbers."""
    if not is_notation(text):
        return Statement(text, text)
    terms = [re.sub(r"[-_\s]+", " ", term).strip().lower() for term in re.split("[;,]", text)]
    predicate, *arguments = [term for term in terms if term]
    references = [term for term in arguments if term.isdigit() and term in by_id]
    own = [term for term in arguments if term not in references]
    followed = references[:_MOST_REFERENCES] if depth < _DEEPEST_REFERENCE else []
    referred = [spell_out(by_id[number], by_id, depth + 1).text for number in followed]
    verb = "is" if predicate in _COPULAS else predicate
    if referred and arguments[0] in references:
        parts = [referred[0], verb, *own, *referred[1:]]
    else:
        parts = [*own[:1], verb, *own[1:], *referred]
    return Statement(" ".join(parts), " ".join([*own[:1], verb, *own[1:]]), predicate)
