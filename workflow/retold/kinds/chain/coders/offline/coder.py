"""The offline coder. docs/offline-coder.md says how it works and how well."""

from collections.abc import Sequence
from typing import NamedTuple

from retold.kinds.chain.coders.offline.resolution import resolve
from retold.kinds.chain.coders.offline.signals import Match, Matcher, Target, entailment_signals
from retold.kinds.chain.coders.offline.targets import targets_for
from retold.kinds.chain.coders.offline.weights import (
    Weights,
    is_denied,
    is_entailed,
    shipped_weights,
)
from retold.kinds.chain.coding.records import Claim, Code
from retold.reading.values import Resolution
from retold.text.networks import Networks
from retold.text.passages import WORD, pieces, read_passages, windows

# Texts go through the networks together until they make this many pairs.
_PAIRS_AT_ONCE = 256
_MOST_TEXTS_AT_ONCE = 32


class _Finding(NamedTuple):
    present: bool
    score: float
    match: Match


class OfflineCoder:
    def __init__(self, weights: Weights | None = None) -> None:
        self._networks = Networks()
        self._weights = weights or shipped_weights()

    def code(self, story: str, claims: Sequence[Claim], texts: Sequence[str]) -> list[list[Code]]:
        if not claims:
            return [[] for _ in texts]
        matcher = Matcher(story, self._networks)
        targets = targets_for(claims, matcher, self._networks)
        # The readings of ambiguous details are looked for too, after the claims.
        readings: list[dict[Resolution, int]] = [{} for _ in claims]
        for column, claim in enumerate(claims):
            for resolution, text in _readings(claim):
                readings[column][resolution] = len(targets)
                targets.append(matcher.reading_of(targets[column], text))
        rows = []
        size = max(1, min(_MOST_TEXTS_AT_ONCE, _PAIRS_AT_ONCE // len(targets)))
        for start in range(0, len(texts), size):
            for found in self._find(matcher, targets, texts[start : start + size]):
                rows.append(
                    [
                        self._code(claim, column, readings[column], targets, found)
                        for column, claim in enumerate(claims)
                    ]
                )
        return rows

    def _find(
        self, matcher: Matcher, targets: list[Target], texts: Sequence[str]
    ) -> list[list[_Finding]]:
        """For each text, each target's best finding in any window. An empty text has none."""
        parts = [
            (row, window)
            for row, text in enumerate(texts)
            for window in windows(pieces(text, self._networks))
        ]
        passages = read_passages([window for _, window in parts], self._networks)
        matches = [matcher.match(targets, passage) for passage in passages]
        self._add_entailment([pair for each in matches for pair in zip(targets, each, strict=True)])
        best: list[list[_Finding]] = [[] for _ in texts]
        for (row, _), window_matches in zip(parts, matches, strict=True):
            found = [self._decide(match) for match in window_matches]
            best[row] = [_best(pair) for pair in zip(best[row] or found, found, strict=True)]
        return best

    def _add_entailment(self, pairs: list[tuple[Target, Match]]) -> None:
        passed = [
            (target.statement, match)
            for target, match in pairs
            if self._weights.cascade_for(match.signals).needs_entailment(match.signals)
        ]
        judged = self._networks.judge([(match.premise, each.text) for each, match in passed])
        for (statement, match), judgement in zip(passed, judged, strict=True):
            match.signals.update(entailment_signals(statement, match.premise, judgement))

    def _decide(self, match: Match) -> _Finding:
        cascade = self._weights.cascade_for(match.signals)
        # Later digits vary with the machine and the batch.
        score = round(cascade.score(match.signals), 3)
        return _Finding(score >= cascade.threshold, score, match)

    def _code(
        self,
        claim: Claim,
        column: int,
        readings: dict[Resolution, int],
        targets: list[Target],
        found: list[_Finding],
    ) -> Code:
        if not found:
            return Code(False, 0.0, probability=0.0)
        others = [found[each] for each in readings.values()]
        if is_denied(found[column].match.signals):
            others = [finding for finding in others if is_entailed(finding.match.signals)]
        present, score, match = _best([found[column], *others])
        if not present:
            return Code(False, score, probability=score)
        if not claim.ambiguous:
            return Code(True, score, None, match.evidence, score)
        nearest = {
            resolution: (found[each].match.premise, targets[each].statement.text)
            for resolution, each in readings.items()
        }
        resolution = resolve(targets[column], match.evidence, nearest, self._networks)
        return Code(True, score, resolution, match.evidence, score)


def _readings(claim: Claim) -> list[tuple[Resolution, str]]:
    given: dict[Resolution, str] = {
        "negative": claim.negative_reading,
        "positive": claim.positive_reading,
    }
    return [(how, text) for how, text in given.items() if claim.ambiguous and WORD.search(text)]


def _best(findings: Sequence[_Finding]) -> _Finding:
    return max(findings, key=lambda finding: (finding.present, finding.score))
