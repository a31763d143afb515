"""The pretrained models. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from retold.coding.offline.identity import EMBEDDER, PinnedModel
from retold.errors import Problem, RetoldError


def load(model: PinnedModel) -> tuple[Any, Any]:
    """The tokenizer and network, from the cache if possible, so that no network is needed."""
    for cached in (True, False):
        options = {"revision": model.revision, "local_files_only": cached}
        try:
            network = AutoModel.from_pretrained(model.name, **options)
            return AutoTokenizer.from_pretrained(model.name, **options), network.eval()
        except OSError as error:
            reason = str(error).splitlines()[0]
    raise RetoldError(
        Problem(
            f"The offline coder's model {model.name} could not be fetched: {reason}",
            "Run once on a machine that reaches huggingface.co, or copy its cache to HF_HOME.",
        )
    )


class Embedder:
    def __init__(self) -> None:
        self._tokenizer, self._network = load(EMBEDDER)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        batch = self._tokenizer(list(texts), padding=True, return_tensors="pt")
        states = self._network(**batch).last_hidden_state * batch["attention_mask"][..., None]
        return torch.nn.functional.normalize(states.sum(1), dim=-1).numpy()
