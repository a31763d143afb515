"""Where in the story a claim is stated, and which of the story's words an output retells.

The story's words compete for each word of the output. So a word that retells one part of the
story is no evidence for a like claim in another part, and scores compare between stories.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from retold.text.passages import Floats, Integers, Passage, best_nearby, likeness

# What it costs a numbered claim to lie a word after or before the last one, and at most.
_STEP_FORWARD, _STEP_BACK, _LEAP = 0.006, 0.015, 0.4
_SOURCE_REACH = 20
_PLACE_SPREAD = 7
_TEMPERATURE = 0.12


class Source(NamedTuple):
    """The place of a claim in the story."""

    centre: int
    # The story's word for each word of the claim.
    words: Integers
    fit: float


class Retelling(NamedTuple):
    """How an output covers each word of the story, from 0 to 1."""

    share: Floats
    # The share, less for a loose paraphrase.
    retained: Floats
    # Each word of the output against each of the story, if it retells that part of the story.
    in_place: Floats


class _Pace(NamedTuple):
    """How far on in the story an output's next word tends to be, and the chance of a leap."""

    words: float
    leap: float


_WITHIN_SENTENCE, _BETWEEN_SENTENCES = _Pace(14, 0.05), _Pace(32, 0.1)


def find_sources(
    claims: Sequence[Passage], weights: Sequence[Floats], story: Passage, in_order: bool
) -> list[Source]:
    """If `in_order`, the claims follow the story, which tells repeated wordings apart."""
    matches = [_match(claim, story) for claim in claims]
    fits = [
        weight @ best_nearby(match, story.position, _SOURCE_REACH)
        for weight, match in zip(weights, matches, strict=True)
    ]
    centres = _best_path(fits) if in_order else [int(fit.argmax()) for fit in fits]
    return [
        Source(centre, words_around(centre, claim, story), float(fit[centre]))
        for centre, claim, fit in zip(centres, claims, fits, strict=True)
    ]


def find_copy(claim: Passage, story: Passage) -> Source | None:
    """Where the story has the claim's very words in a row, as it has those of a fragment."""
    size = len(claim.stems)
    if size > len(story.stems):
        return None
    starts = np.flatnonzero((sliding_window_view(story.stems, size) == claim.stems).all(1))
    copies = [start + np.arange(size) for start in starts]
    if not copies:
        return None
    words = max(copies, key=lambda each: (story.in_context[each] * claim.in_context).sum())
    return Source(int(words[size // 2]), words, 1.0)


def words_around(centre: int, claim: Passage, story: Passage) -> Integers:
    closeness = np.exp(-np.abs(story.position - story.position[centre]) / _SOURCE_REACH)
    return np.asarray((_match(claim, story) * closeness).argmax(1))


def _match(claim: Passage, story: Passage) -> Floats:
    like = likeness(claim, story)
    return 0.8 * like.synonym + 0.2 * like.contextual


def _best_path(fits: Sequence[Floats]) -> list[int]:
    """The Viterbi path through the story."""
    place = np.arange(len(fits[0]))
    totals = [fits[0]]
    for fit in fits[1:]:
        last, on, back = totals[-1], _STEP_FORWARD * place, _STEP_BACK * place
        from_before = np.maximum.accumulate(last + on) - on
        from_after = np.maximum.accumulate((last - back)[::-1])[::-1] + back
        totals.append(fit + np.maximum(np.maximum(from_before, from_after), last.max() - _LEAP))
    path = [int(totals[-1].argmax())]
    for total in totals[-2::-1]:
        step = path[-1] - place
        cost = np.minimum(np.maximum(_STEP_FORWARD * step, -_STEP_BACK * step), _LEAP)
        path.append(int((total - cost).argmax()))
    return path[::-1]


def align(output: Passage, weights: Floats, story: Passage) -> Retelling:
    """`weights` says how distinctive each of the output's words is."""
    like = likeness(output, story)
    distance = np.abs(output.position[:, None] - output.position)
    neighbours = np.exp(-distance / 3) * (distance > 0) * weights
    neighbours /= np.maximum(neighbours.sum(1, keepdims=True), 1e-9)
    company = neighbours @ best_nearby(like.synonym, story.position, 10)
    fit = 0.4 * like.synonym + 0.6 * like.contextual + 0.5 * company
    origin = _origins(np.exp((fit - fit.max(1, keepdims=True)) / _TEMPERATURE), output.piece_of)
    # Every word gets an origin, even an invented one, so a poor match has to count for less.
    credible = np.clip(like.blend / 0.3, 0, 1)
    return Retelling(
        share=np.minimum((origin * credible).sum(0), 1),
        retained=np.minimum((origin * like.blend).sum(0), 1),
        in_place=_blurred(origin, story.position) * like.blend,
    )


def _blurred(origin: Floats, position: Integers) -> Floats:
    """Near 1 for the story's words around each origin, and near 0 far from it."""
    from scipy.ndimage import gaussian_filter1d

    spaced = np.zeros((len(origin), position[-1] + 1))
    spaced[:, position] = origin
    blurred = gaussian_filter1d(spaced, _PLACE_SPREAD, mode="constant")
    return np.asarray(blurred[:, position] * _PLACE_SPREAD * np.sqrt(2 * np.pi))


def _origins(emission: Floats, piece_of: Integers) -> Floats:
    """The chance that each output word retells each story word, in a hidden Markov model."""
    paces = [_BETWEEN_SENTENCES if step else _WITHIN_SENTENCE for step in np.diff(piece_of)]
    forward, backward = emission.copy(), np.ones_like(emission)
    for word, pace in enumerate(paces):
        forward[word + 1] *= _moved(forward[word], pace)
    for word, pace in reversed(list(enumerate(paces))):
        backward[word] = _moved((backward[word + 1] * emission[word + 1])[::-1], pace)[::-1]
    joint = forward * backward
    return np.asarray(joint / joint.sum(1, keepdims=True))


def _moved(belief: Floats, pace: _Pace) -> Floats:
    from scipy.signal import lfilter  # Slow to import, and needed only with a story.

    on, back = np.exp(-1 / pace.words), np.exp(-2.5 / pace.words)
    spread = lfilter([1], [1, -on], belief) + lfilter([1], [1, -back], belief[::-1])[::-1] - belief
    return np.asarray((1 - pace.leap) * spread / spread.sum() + pace.leap / len(belief))
