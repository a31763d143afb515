"""The fitted part of the coder. benchmarks/coder/fit.py writes it."""

from collections.abc import Mapping

import msgspec

from retold.kinds.chain.coders.offline.identity import WEIGHTS_FILE
from retold.kinds.chain.coding.chances import chance

# A claim that is contradicted this surely is absent, however many of its words are there.
DENIED_FROM = 0.95
# Its probability is then at most this many times that of no contradiction. The network is too sure
# of itself, since it takes a changed detail for a denial and people do not.
_DOUBT_OF_DENIAL = 8
# A plain sentence that is entailed this surely is present, however few of its words are there.
ENTAILED_FROM = 0.9


def is_entailed(signals: Mapping[str, float]) -> bool:
    return chance(signals.get("plain_entailment", 0.0)) >= ENTAILED_FROM


def is_denied(signals: Mapping[str, float]) -> bool:
    return signals.get("no_contradiction", 1.0) <= 1 - DENIED_FROM


class Logistic(msgspec.Struct, frozen=True):
    intercept: float
    slopes: dict[str, float]

    def __call__(self, signals: Mapping[str, float]) -> float:
        terms = (slope * signals[name] for name, slope in self.slopes.items())
        return chance(self.intercept + sum(terms))


class Cascade(msgspec.Struct, frozen=True):
    screen: Logistic
    # A pair that the screen scores lower is absent, and the entailment network never reads it.
    screen_from: float
    final: Logistic
    threshold: float

    def needs_entailment(self, signals: Mapping[str, float]) -> bool:
        return self.screen(signals) >= self.screen_from

    def score(self, signals: Mapping[str, float]) -> float:
        """The probability that a person would code the claim as present."""
        if not self.needs_entailment(signals):
            return self.screen(signals)
        score = self.final(signals)
        if is_entailed(signals):
            return max(score, chance(signals["plain_entailment"]))
        if is_denied(signals):
            return min(score, _DOUBT_OF_DENIAL * signals["no_contradiction"])
        return score


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    with_story: Cascade
    without_story: Cascade

    def cascade_for(self, signals: Mapping[str, float]) -> Cascade:
        return self.with_story if "share" in signals else self.without_story


def shipped_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)
