"""Which coder this is. Nothing heavy is imported here."""

from pathlib import Path

from retold.core.files import file_digest
from retold.text.pinned_models import MODELS

# Raise this when a change to the code can alter a score, and add the last one to EARLIER.
VERSION = "2"
WEIGHTS_FILE = Path(__file__).with_name("weights.json")

EARLIER = {
    1: {
        "version": "1",
        "embedder": "sentence-transformers/all-MiniLM-L6-v2"
        "@1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "entailer": "cross-encoder/nli-MiniLM2-L6-H768@b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
        "weights": "f3d25c5eee149c8c2f8d61a562d211bf84f2c31e50c3601a93eafbc010879197",
    }
}
# The version that each earlier release of retold shipped.
RELEASED = {"0.1.0": 1}


def identity() -> dict[str, str]:
    """All that decides a score. It keys the cache, and a preregistration freezes it."""
    models = {role: f"{model.name}@{model.revision}" for role, model in MODELS.items()}
    return {"version": VERSION, **models, "weights": file_digest(WEIGHTS_FILE)}
