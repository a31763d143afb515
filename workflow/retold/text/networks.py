"""The two pretrained networks: one gives words a meaning, and one judges entailment."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from retold.text.bert import Bert
from retold.text.passages import WORD, Encoding, Floats
from retold.text.pinned_models import EMBEDDER, ENTAILER

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class Judgement(NamedTuple):
    """What the entailment network makes of a passage and a statement."""

    contradiction: float
    entailment: float


class Networks:
    def __init__(self) -> None:
        self._embedder, self._entailer = Bert(EMBEDDER), Bert(ENTAILER)
        self._encodings: dict[str, Encoding] = {}
        self._word_vectors: dict[str, Floats] = {}
        self._judgements: dict[tuple[str, str], Judgement] = {}

    def tokens(self, text: str) -> int:
        """The length of a text for the network that finds it longer."""
        return max(len(each.tokenizer.encode(text)) for each in (self._embedder, self._entailer))

    def encode(self, sentences: Sequence[str]) -> list[Encoding]:
        return _remembered(self._encodings, 4_000, self._encode, sentences)

    def embed_words(self, words: Sequence[str]) -> list[Floats]:
        """A vector for each word on its own."""
        return _remembered(self._word_vectors, 50_000, self._embed_words, words)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """Each pair is a passage and a statement."""
        return _remembered(self._judgements, 20_000, self._judge, pairs)

    def _embed_words(self, words: list[str]) -> Iterator[tuple[str, Floats]]:
        return ((word, encoding.whole) for word, encoding in self._encode(words))

    def _encode(self, sentences: list[str]) -> Iterator[tuple[str, Encoding]]:
        tokenized = [self._embedder.tokenizer.encode(sentence) for sentence in sentences]
        outputs = self._embedder.states([each.ids for each in tokenized])
        for sentence, each, states in zip(sentences, tokenized, outputs, strict=True):
            tokens = np.array(each.offsets)
            spans = np.array([word.span() for word in WORD.finditer(sentence)]).reshape(-1, 2)
            within = (tokens[:, 0] < spans[:, 1:]) & (tokens[:, 1] > spans[:, :1])
            yield sentence, Encoding(states.sum(0), within.astype(np.float32) @ states)

    def _judge(self, pairs: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], Judgement]]:
        ids = [self._entailer.tokenizer.encode(*pair).ids for pair in pairs]
        for pair, chances in zip(pairs, self._entailer.classify(ids), strict=True):
            yield pair, Judgement(chances["contradiction"], chances["entailment"])


def _remembered(
    memory: dict[_Key, _Value],
    capacity: int,
    compute: Callable[[list[_Key]], Iterator[tuple[_Key, _Value]]],
    keys: Sequence[_Key],
) -> list[_Value]:
    if len(memory) > capacity:
        memory.clear()
    if new := [key for key in dict.fromkeys(keys) if key not in memory]:
        memory.update(compute(new))
    return [memory[key] for key in keys]
