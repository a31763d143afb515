"""The two pretrained networks. Importing this module imports torch.

They run on the CPU in 32-bit floats. Faster number formats would make a score depend on the
machine, and on what else is in its batch.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from retold.errors import Problem, RetoldError
from retold.text.packed_layers import pack_linear_layers
from retold.text.passages import WORD, Encoding, Floats
from retold.text.pinned_models import EMBEDDER, ENTAILER, PinnedModel

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_TOKENS_A_BATCH = 768


class Judgement(NamedTuple):
    """What the entailment network makes of a passage and a statement."""

    contradiction: float
    entailment: float
    # Its last hidden layer, which also tells a statement's gist from a stricter entailment.
    state: Floats


class Networks:
    def __init__(self) -> None:
        self._word_pieces, self._embedder = _load(EMBEDDER, AutoModel)
        self._byte_pairs, self._entailer = _load(ENTAILER, AutoModelForSequenceClassification)
        # The verdict is read from the first token, so the last layer need finish no other.
        last_attention = self._entailer.base_model.encoder.layer[-1].attention
        last_attention.register_forward_hook(lambda _, __, out: (out[0][:, :1], *out[1:]))
        self._verdict = self._entailer.classifier.out_proj
        self._entailer.classifier.out_proj = torch.nn.Identity()
        self._encodings: dict[str, Encoding] = {}
        self._word_vectors: dict[str, Floats] = {}
        self._judgements: dict[tuple[str, str], Judgement] = {}

    def tokens(self, text: str) -> int:
        """The length of a text for the network that finds it longer."""
        tokenizers = (self._word_pieces, self._byte_pairs)
        return max(len(each(text, verbose=False)["input_ids"]) for each in tokenizers)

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
        tokenized = self._word_pieces(sentences, return_offsets_mapping=True)
        offsets = tokenized.pop("offset_mapping")
        for index, output in _run(self._embedder, self._word_pieces, tokenized):
            states, tokens = output[: len(offsets[index])], np.array(offsets[index])
            spans = np.array([word.span() for word in WORD.finditer(sentences[index])])
            spans = spans.reshape(-1, 2)
            within = (tokens[:, 0] < spans[:, 1:]) & (tokens[:, 1] > spans[:, :1])
            yield sentences[index], Encoding(states.sum(0), within.astype(np.float32) @ states)

    def _judge(self, pairs: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], Judgement]]:
        labels = [self._entailer.config.label2id[name] for name in ("contradiction", "entailment")]
        tokenized = self._byte_pairs([pair[0] for pair in pairs], [pair[1] for pair in pairs])
        for index, state in _run(self._entailer, self._byte_pairs, tokenized):
            with torch.inference_mode():
                chances = self._verdict(torch.from_numpy(state)[None])[0].softmax(0)
            contradiction, entailment = chances[labels].tolist()
            yield pairs[index], Judgement(contradiction, entailment, state)


def _load(model: PinnedModel, kind: Any) -> tuple[Any, Any]:
    """The tokenizer and network, from the cache if possible, so that no connection is needed."""
    logging.disable_progress_bar()
    for cached in (True, False):
        options = {"revision": model.revision, "local_files_only": cached}
        try:
            network = kind.from_pretrained(model.name, dtype=torch.float32, **options)
            pack_linear_layers(network)
            return AutoTokenizer.from_pretrained(model.name, **options), network.eval()
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
    raise RetoldError(
        Problem(
            f"The model {model.name} could not be fetched. {reason}",
            "Run once on a machine that reaches huggingface.co, or copy its cache to HF_HOME.",
        )
    )


def _run(network: Any, tokenizer: Any, tokenized: Any) -> Iterator[tuple[int, Floats]]:
    """Each input's index and output. Inputs of like length go together, to waste no padding."""
    lengths = [len(ids) for ids in tokenized["input_ids"]]
    waiting = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    while waiting:
        longest = lengths[waiting[0]]
        room = waiting[: max(1, _TOKENS_A_BATCH // longest)]
        batch = [index for index in room if lengths[index] >= 0.85 * longest]
        waiting = waiting[len(batch) :]
        inputs = {name: [rows[index] for index in batch] for name, rows in tokenized.items()}
        with torch.inference_mode():
            outputs = network(**tokenizer.pad(inputs, return_tensors="pt"))[0].numpy()
        yield from zip(batch, outputs, strict=True)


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
