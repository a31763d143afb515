"""Likeness in meaning to the source, by a small network."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from retold.kinds.chain.measures.cache import cached
from retold.kinds.chain.measures.measurer import Measurer
from retold.kinds.chain.measures.records import Text, Value
from retold.study.measure import Measure
from retold.text.pinned_models import EMBEDDER

if TYPE_CHECKING:
    from retold.text.networks import Networks

# Raise the version when a change to the code can alter a value.
LIKENESS = {"measure": "meaning", "version": "1", "embedder": "@".join(EMBEDDER)}


class ByNetwork(Measurer):
    english_only = True
    needs_source = True
    in_process = True
    libraries = ("tokenizers",)

    def download(self) -> None:
        networks()


class Meaning(ByNetwork):
    scale = (-1, 1)

    def describe(self, measure: Measure) -> str:
        return (
            "the cosine between the mean sentence embeddings of the text and of its source "
            f"({EMBEDDER.name})"
        )

    def values(self, measure: Measure, texts: Sequence[Text], directory: Path) -> list[Value]:
        return list(map(Value, likenesses([(it.source, it.text) for it in texts], directory)))


def likenesses(pairs: Sequence[tuple[str, str]], directory: Path) -> list[float]:
    return cached(LIKENESS, pairs, _cosines, directory)


def _cosines(pairs: Sequence[tuple[str, str]]) -> list[float]:
    import numpy as np

    from retold.text.passages import pieces, unit

    cut = {text: pieces(text, networks()) or ["."] for text in {t for pair in pairs for t in pair}}
    distinct = sorted({piece for parts in cut.values() for piece in parts})
    encoded = dict(zip(distinct, networks().encode(distinct), strict=True))
    vectors = {
        text: unit(unit(np.array([encoded[piece].whole for piece in parts])).sum(0))
        for text, parts in cut.items()
    }
    return [float(vectors[one] @ vectors[other]) for one, other in pairs]


@cache
def networks() -> "Networks":
    from retold.text.networks import Networks

    return Networks()
