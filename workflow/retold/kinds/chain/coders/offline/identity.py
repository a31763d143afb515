"""Which coder this is. Nothing heavy is imported here."""

from pathlib import Path

from retold.core.files import file_digest
from retold.text.pinned_models import MODELS

# Raise this when a change can alter a score, and put the last one in migrations/locks.py.
VERSION = "3"
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


def identity() -> dict[str, str]:
    """All that decides a score. It keys the cache, and a preregistration freezes it."""
    models = {role: f"{model.name}@{model.revision}" for role, model in MODELS.items()}
    return {"version": VERSION, **models, "weights": file_digest(WEIGHTS_FILE)}
