"""The pretrained networks that retold reads text with. Nothing heavy is imported here."""

from typing import NamedTuple


class PinnedModel(NamedTuple):
    name: str
    revision: str


EMBEDDER = PinnedModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
ENTAILER = PinnedModel(
    "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"
)
MODELS = {"embedder": EMBEDDER, "entailer": ENTAILER}
