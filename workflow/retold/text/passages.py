"""Text as arrays with a row for each content word, and the likeness of two texts' words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from retold.text.words import FUNCTION_WORDS, sentences, stem

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

WORD = re.compile(r"[^\W_]+")
# Two pieces and a proposition must fit in the networks' 512 tokens.
MOST_PIECE_TOKENS = 128
MOST_CLAIM_TOKENS = 250
_MOST_WINDOW_WORDS = 600
# Words in different sentences count as this much further apart.
_SENTENCE_GAP = 3
# The cosines of unrelated words, and of two forms of one word.
_UNRELATED, _SAME = 0.3, 0.85
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {name: str(value) for value, name in enumerate(_NUMBERS.split()) if name != "one"}


class Encoding(NamedTuple):
    whole: Floats
    # A row for each match of WORD.
    words: Floats


class Encoder(Protocol):
    def tokens(self, text: str) -> int: ...

    def encode(self, sentences: Sequence[str]) -> list[Encoding]: ...

    def embed_words(self, words: Sequence[str]) -> list[Floats]: ...


@dataclass(frozen=True)
class Passage:
    """Vectors have unit length."""

    pieces: Sequence[str]
    piece_vectors: Floats
    words: list[str]
    stems: NDArray[np.str_]
    piece_of: Integers
    position: Integers
    alone: Floats
    in_context: Floats


class Likeness(NamedTuple):
    """From 0 to 1, with a row for each word of one passage and a column for each of the other."""

    exact: Floats
    synonym: Floats
    contextual: Floats

    @property
    def blend(self) -> Floats:
        return (self.synonym + self.contextual) / 2


def pieces(text: str, networks: Encoder) -> list[str]:
    """The sentences that hold a word, halved until the networks can read each one whole."""
    # Half of a surrogate pair would stop the tokenizers.
    found, waiting = [], sentences(text.encode(errors="replace").decode())[::-1]
    while waiting:
        piece = waiting.pop()
        if len(piece) < 20 * MOST_PIECE_TOKENS and networks.tokens(piece) <= MOST_PIECE_TOKENS:
            found.append(piece)
            continue
        middle = len(piece) // 2
        cuts = (piece.rfind(mark, middle // 2, middle) + 1 for mark in (", ", " "))
        cut = next((each for each in cuts if each), middle)
        waiting += [piece[cut:].strip(), piece[:cut].strip()]
    return [piece for piece in found if WORD.search(piece)]


def windows(text_pieces: Sequence[str]) -> Iterator[Sequence[str]]:
    """Runs of pieces that overlap by one and leave none out."""
    start = size = 0
    for end, piece in enumerate(text_pieces):
        if size >= _MOST_WINDOW_WORDS:
            yield text_pieces[start:end]
            start, size = end - 1, 0
        size += len(WORD.findall(piece))
    if text_pieces:
        yield text_pieces[start:]


def read_passages(texts: Sequence[Sequence[str]], networks: Encoder) -> list[Passage]:
    """Each text is given as its pieces, and has at least one word."""
    distinct = list(dict.fromkeys(piece for text in texts for piece in text))
    encodings = dict(zip(distinct, networks.encode(distinct), strict=True))
    words = list(dict.fromkeys(word for piece in distinct for word in _words(piece)))
    vectors = dict(zip(words, networks.embed_words(words), strict=True))
    return [_passage(text, [encodings[piece] for piece in text], vectors) for text in texts]


def _words(piece: str) -> list[str]:
    return [word.lower() for word in WORD.findall(piece)]


def _passage(text: Sequence[str], encodings: list[Encoding], alone: dict[str, Floats]) -> Passage:
    every = [(index, word) for index, piece in enumerate(text) for word in _words(piece)]
    content = [row for row, (_, word) in enumerate(every) if word not in FUNCTION_WORDS]
    rows = content or list(range(len(every)))
    words = [every[row][1] for row in rows]
    piece_of = np.array([every[row][0] for row in rows])
    return Passage(
        pieces=text,
        piece_vectors=unit(np.array([encoding.whole for encoding in encodings])),
        words=words,
        stems=np.array([_DIGITS.get(word) or stem(word) for word in words]),
        piece_of=piece_of,
        position=np.arange(len(words)) + _SENTENCE_GAP * piece_of,
        alone=unit(np.array([alone[word] for word in words])),
        in_context=unit(np.concatenate([encoding.words for encoding in encodings])[rows]),
    )


def shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def likeness(rows: Passage, columns: Passage) -> Likeness:
    exact = (rows.stems[:, None] == columns.stems).astype(np.float32)
    synonym = (rows.alone @ columns.alone.T - _UNRELATED) / (_SAME - _UNRELATED)
    contextual = rows.in_context @ columns.in_context.T
    return Likeness(exact, np.clip(synonym, exact, 1), np.clip(contextual, 0, 1))


def best_nearby(values: Floats, position: Integers, reach: float) -> Floats:
    """For each column, the row's greatest value after fading by a factor e for each `reach`."""
    logs, slope = np.log(np.maximum(values, 1e-9)), position / reach
    before = np.maximum.accumulate(logs + slope, axis=-1) - slope
    after = np.maximum.accumulate((logs - slope)[..., ::-1], axis=-1)[..., ::-1] + slope
    return np.asarray(np.exp(np.maximum(before, after)))
