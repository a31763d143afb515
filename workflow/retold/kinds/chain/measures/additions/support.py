"""How well a source supports a sentence: by its words, by its meaning, and by entailment."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from retold.core.files import read_json
from retold.text.passages import Floats, Passage, likeness, pieces, read_passages

if TYPE_CHECKING:
    from retold.text.networks import Networks

# Three pieces of the source and one of a sentence fit in the entailment network.
PREMISE_PIECES = 3
# A further piece joins the premise if it covers this much more of a word.
LEAST_GAIN = 0.3
WORST_WORDS = 3


def chances(pairs: Sequence[tuple[str, str]], networks: "Networks", weights: Path) -> list[float]:
    """That the source does not support the sentence. A long one is as bad as its worst part."""
    fitted = read_json(weights, dict[str, float])
    return [
        max((chance(part, fitted) for part in parts), default=0.0)
        for parts in signals_of(pairs, networks)
    ]


def chance(signals: dict[str, float], weights: dict[str, float]) -> float:
    return float(expit(sum(w * signals.get(name, 1) for name, w in weights.items())))


def signals_of(
    pairs: Sequence[tuple[str, str]], networks: "Networks"
) -> list[list[dict[str, float]]]:
    """For each source and sentence, the signals of each piece of the sentence."""
    cut = {text: pieces(text, networks) for text in dict.fromkeys(t for it in pairs for t in it)}
    texts = [text for text in dict.fromkeys(source for source, _ in pairs) if cut[text]]
    sources = dict(zip(texts, read_passages([cut[it] for it in texts], networks), strict=True))
    parts = [
        (row, sources[source], piece)
        for row, (source, sentence) in enumerate(pairs)
        if source in sources
        for piece in cut[sentence]
    ]
    claims = read_passages([[piece] for _, _, piece in parts], networks)
    found = [_by_words(claim, source) for claim, (_, source, _) in zip(claims, parts, strict=True)]
    judged = networks.judge(
        [(premise, piece) for (premise, _), (_, _, piece) in zip(found, parts, strict=True)]
    )
    rows: list[list[dict[str, float]]] = [[] for _ in pairs]
    for (row, _, _), (_, signals), it in zip(parts, found, judged, strict=True):
        verdicts = {"entailment": it.entailment, "contradiction": it.contradiction}
        rows[row].append(signals | {name: _log_odds(p) for name, p in verdicts.items()})
    return rows


def _by_words(claim: Passage, source: Passage) -> tuple[str, dict[str, float]]:
    """The pieces of the source that best cover the claim's words, and how well it is covered."""
    alike = likeness(claim, source)
    by_piece = np.zeros((len(source.pieces), len(claim.words)))
    np.maximum.at(by_piece, source.piece_of, alike.blend.T)
    chosen = _covering(by_piece)
    anywhere = by_piece.max(0)
    signals = {
        "same_words": alike.exact.max(1).mean(),
        "synonyms": alike.synonym.max(1).mean(),
        "in_context": alike.contextual.max(1).mean(),
        "in_premise": by_piece[chosen].max(0).mean(),
        "worst_word": anywhere.min(),
        "worst_words": np.sort(anywhere)[:WORST_WORDS].mean(),
        "sentence": (source.piece_vectors @ claim.piece_vectors[0]).max(),
    }
    premise = " ".join(source.pieces[piece] for piece in sorted(chosen))
    return premise, {name: float(value) for name, value in signals.items()}


def _covering(by_piece: Floats) -> list[int]:
    chosen: list[int] = []
    covered = np.zeros(by_piece.shape[1])
    for _ in range(PREMISE_PIECES):
        gains = np.maximum(by_piece - covered, 0).sum(1)
        if chosen and gains.max() < LEAST_GAIN:
            break
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, by_piece[chosen[-1]])
    return chosen


def _log_odds(chance: float) -> float:
    return float(np.log((chance + 1e-3) / (1 - chance + 1e-3)))
