"""Runs a pretrained BERT or RoBERTa network in NumPy, so that coding needs no PyTorch.

It uses 32-bit floats. Faster number formats would make a score depend on the machine, and on what
else is in its batch.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from retold.errors import Problem, RetoldError
from retold.text.passages import Floats
from retold.text.pinned_models import PinnedModel

_TOKENS_A_BATCH = 768
# Half the logit of the normal distribution function, fitted as terms in x, x³, x⁵ and so on. It is
# several times faster than SciPy's exact function.
_HALF_LOGIT = (0.797885, 0.036332713, -3.21285e-5, -5.55157e-5, 4.00489e-6, -1.3558e-7, 1.8522e-9)


class Bert:
    """Each input is a list of at most 512 ids from `tokenizer`. Outputs come in the same order."""

    def __init__(self, model: PinnedModel) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        self._config = json.loads(_fetch(model, "config.json").read_bytes())
        self.tokenizer = Tokenizer.from_buffer(_fetch(model, "tokenizer.json").read_bytes())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        stored = load_file(_fetch(model, "model.safetensors"))
        self._weights = {name.removeprefix("roberta."): each for name, each in stored.items()}
        # RoBERTa numbers its positions on from the id of its padding.
        is_roberta = self._config["model_type"] == "roberta"
        self._first_position = self._config["pad_token_id"] + 1 if is_roberta else 0

    def states(self, inputs: Sequence[list[int]]) -> Iterator[Floats]:
        """The last layer, with a row for each token."""
        for batch in _batches(inputs):
            yield from np.split(self._forward(batch), np.cumsum([len(ids) for ids in batch])[:-1])

    def classify(self, inputs: Sequence[list[int]]) -> Iterator[dict[str, float]]:
        """The probability of each of the network's labels."""
        for batch in _batches(inputs):
            hidden = np.tanh(self._linear("classifier.dense", self._forward(batch, first=True)))
            for row in _softmax(self._linear("classifier.out_proj", hidden)):
                yield {name: float(row[at]) for name, at in self._config["label2id"].items()}

    def _forward(self, batch: Sequence[list[int]], first: bool = False) -> Floats:
        """The inputs' tokens lie end to end, with no padding. `first` drops all but the firsts."""
        positions = np.concatenate([np.arange(len(ids)) for ids in batch])
        starts = np.flatnonzero(positions == 0).tolist()
        states = self._normalised(
            "embeddings.LayerNorm",
            self._weights["embeddings.word_embeddings.weight"][np.concatenate(batch)]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
            + self._weights["embeddings.position_embeddings.weight"][
                positions + self._first_position
            ],
        )
        layers = [f"encoder.layer.{at}" for at in range(self._config["num_hidden_layers"])]
        for layer in layers:
            attended = self._attention(f"{layer}.attention.self", states, starts)
            if first and layer == layers[-1]:
                states, attended = states[starts], attended[starts]
            states = self._added(f"{layer}.attention.output", attended, states)
            wide = _gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._added(f"{layer}.output", wide, states)
        return states

    def _attention(self, name: str, states: Floats, starts: Sequence[int]) -> Floats:
        heads = self._config["num_attention_heads"]
        query, key, value = (
            self._linear(f"{name}.{part}", states).reshape(len(states), heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        query *= query.shape[-1] ** -0.5
        attended = [
            _softmax(query[:, start:end] @ key[:, start:end].mT) @ value[:, start:end]
            for start, end in zip(starts, [*starts[1:], len(states)], strict=True)
        ]
        return np.concatenate(attended, axis=1).swapaxes(0, 1).reshape(states.shape)

    def _added(self, name: str, inputs: Floats, residual: Floats) -> Floats:
        summed = self._linear(f"{name}.dense", inputs) + residual
        return self._normalised(f"{name}.LayerNorm", summed)

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _normalised(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(1, keepdims=True)
        variance = np.square(centred).mean(1, keepdims=True) + self._config["layer_norm_eps"]
        scaled = centred / np.sqrt(variance) * self._weights[f"{name}.weight"]
        return np.asarray(scaled + self._weights[f"{name}.bias"])


def _fetch(model: PinnedModel, file: str) -> Path:
    """A file of a pinned revision is taken from the cache if it is there, with no connection."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model.name, file, revision=model.revision))
    except OSError as error:
        reason = str(error).strip().partition("\n")[0]
        cause = f"The model {model.name} could not be fetched. {reason}"
        fix = "Run once on a machine that reaches huggingface.co, or copy its cache to HF_HOME."
        raise RetoldError(Problem(cause, fix)) from error


def _batches(inputs: Sequence[list[int]]) -> Iterator[Sequence[list[int]]]:
    start = size = 0
    for end, ids in enumerate(inputs, 1):
        size += len(ids)
        if size >= _TOKENS_A_BATCH or end == len(inputs):
            yield inputs[start:end]
            start, size = end, 0


def _softmax(values: Floats) -> Floats:
    powers = np.exp(values - values.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def _gelu(values: Floats) -> Floats:
    """Each value times the normal distribution function at that value, to within rounding."""
    squares, result = np.square(values), np.full_like(values, _HALF_LOGIT[-1])
    for term in _HALF_LOGIT[-2::-1]:
        result *= squares
        result += term
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result /= 2
    return result
