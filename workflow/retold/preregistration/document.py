"""The lock in words, for a registry such as OSF."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from retold.experiments.judge import TRIALS
from retold.paths import LOCK
from retold.preregistration.ledger import Lock
from retold.study.records import JudgeExperiment, SelectionExperiment

DIRECTIONS = {"greater": "above zero", "less": "below zero", "two_sided": "not zero"}


def preregistration_text(lock: Lock) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": _as_text, "block": _as_block}
    environment.tests |= {
        "judging": lambda experiment: isinstance(experiment, JudgeExperiment),
        "selecting": lambda experiment: isinstance(experiment, SelectionExperiment),
    }
    return environment.get_template("preregistration.md.jinja").render(
        lock=lock,
        frozen=lock.frozen,
        study=lock.frozen.study,
        lock_file=LOCK.name,
        directions=DIRECTIONS,
        trials=TRIALS,
    )


def _as_text(value: object) -> str:
    """An underscore inside a word is not markup, so names stay readable."""
    return re.sub(r"([\\`*\[\]<>|#]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(str(value).split()))


def _as_block(text: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in text.split("\n"))
