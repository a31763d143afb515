"""Each label's probability, from the token probabilities that a reply came with."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from retold.calls.records import RawReply, Reply
from retold.calls.usage import mapping

# More than this on a token that could begin either of two labels, and neither is known.
MOST_UNDECIDED = 0.01
# The share that options which are not listed may have, before the report warns of it.
MOST_UNLISTED = 0.05
FEW_LISTED = (
    "The server listed too few tokens to give each option's probability. One that is not listed is "
    "under the least that is, and is taken at half of the most that it could be."
)
# Servers round a probability this close to 1 up to 1.
ROUNDING = 1e-6
DECORATION = re.compile(r"""[\s()\[\]*_"'`.:,!Ġ▁]""")


class Candidate(Struct):
    token: str
    logprob: float | None = None


class Position(Candidate):
    top_logprobs: list[Candidate] = []


class Masses(NamedTuple):
    by_label: dict[str, float]
    undecided: float


def with_probabilities(reply: Reply, raw: RawReply, labels: Sequence[str]) -> Reply:
    own = mapping(raw.get("retold"))
    if "p_either" in own:
        by_label = dict(zip(labels, own["probabilities"], strict=True))
        return replace(reply, probabilities=by_label, p_outside=max(0.0, 1 - own["p_either"]))
    answer = _from_first_word(positions(raw), reply.text)
    if not answer:
        return reply
    masses, undecided = _masses(answer, {label: _core(label) for label in labels})
    total = sum(masses.values())
    if undecided > MOST_UNDECIDED:
        return reply
    if not total:
        return replace(reply, p_outside=1.0)
    outside, unlisted = max(0.0, 1 - total), [label for label in labels if label not in masses]
    # A label that is not listed lies between 0 and this, and is taken at half of it.
    most = _most_unlisted(answer[0], len(unlisted)) if unlisted else 0.0
    masses |= dict.fromkeys(unlisted, most / 2)
    by_label = {label: masses[label] / sum(masses.values()) for label in labels}
    return replace(
        reply,
        probabilities=by_label,
        p_outside=outside,
        doubt=reply.doubt or (FEW_LISTED if most * len(unlisted) > MOST_UNLISTED * total else None),
    )


def _most_unlisted(position: Position, labels: int) -> float:
    """Each is under the least likely token that is listed, and they share what the list leaves."""
    listed = [_chance(it) for it in position.top_logprobs or [position]]
    return min(*listed, max(ROUNDING, 1 - sum(listed)) / labels)


def _chance(candidate: Candidate) -> float:
    return 0.0 if candidate.logprob is None else math.exp(min(0.0, candidate.logprob))


def positions(raw: RawReply) -> list[Position]:
    """Empty unless the server listed the tokens that it could have written."""
    given: Any = raw["choices"][0].get("logprobs")
    try:
        found = msgspec.convert(given["content"], list[Position])
    except (TypeError, KeyError, msgspec.ValidationError):
        return []
    return found if any(position.top_logprobs for position in found) else []


def _core(text: str) -> str:
    """`(A)`, ` A` and `**A**` are one answer, as are `Yes` and `yes`; the article `a` is not."""
    return DECORATION.sub("", text)


def _from_first_word(written: list[Position], text: str) -> list[Position]:
    """Skips any reasoning, and the brackets or stars before the answer."""
    cores = [_core(position.token) for position in written]
    whole, answer = "".join(cores), _core(text)
    # A marker that ends the turn may follow the answer, and may hold its letters.
    start = whole.rfind(answer, 0, len(re.sub(r"<[^<>]*>$", "", whole))) if answer else -1
    if whole.startswith(answer) and not whole.startswith("<"):
        start = 0
    at = 0
    for index, core in enumerate(cores):
        if core and at == start:
            return written[index:]
        at += len(core)
    return []


def _masses(written: list[Position], rests: dict[str, str]) -> Masses:
    """`rests` holds what is still to be written of each label."""
    here, masses, undecided = written[0], defaultdict[str, float](float), 0.0
    listed = {it.token: it.logprob for it in here.top_logprobs}
    candidates = [*here.top_logprobs, *([] if here.token in listed else [here])]
    whole_tokens = {_core(it.token).casefold() for it in candidates}
    for candidate in candidates:
        chance = _chance(candidate)
        begun = _begun(_core(candidate.token), rests)
        ended = [label for label, rest in begun.items() if not rest]
        if ended:
            # Where `10` is a token of its own, the token `1` does not begin it.
            begun = {
                label: rest
                for label, rest in begun.items()
                if not rest or rests[label].casefold() not in whole_tokens
            }
        if len(begun) == 1:
            masses[next(iter(begun))] += chance
        elif begun and candidate.token == here.token and (ended or written[1:]):
            later = _masses(written[1:], begun) if written[1:] else Masses({}, 0.0)
            for label, mass in later.by_label.items():
                masses[label] += chance * mass
            if ended:
                masses[ended[0]] += chance * max(0.0, 1 - sum(later.by_label.values()))
            undecided += chance * later.undecided
        elif begun:
            undecided += chance
    return Masses(dict(masses), undecided)


def _begun(core: str, rests: dict[str, str]) -> dict[str, str]:
    def begins(rest: str) -> bool:
        return rest == core if len(rest) == 1 else rest.casefold().startswith(core.casefold())

    return {label: rest[len(core) :] for label, rest in rests.items() if core and begins(rest)}
