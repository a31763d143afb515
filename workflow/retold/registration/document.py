"""The lock in words, for a registry such as OSF."""

import hashlib
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from msgspec.structs import asdict

from retold.paths import LOCK
from retold.registration.lock_file import FORMAT, Frozen, Lock
from retold.study.experiment import kind_files, stage_of
from retold.study.pools import pools_of
from retold.study.reach import units_of
from retold.study.records import Experiment

ANY_KIND = Path(__file__).with_name("any_kind.md.jinja")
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

    def template_of(design: Experiment) -> Template:
        own = kind_files(type(design), "preregistration.md.jinja")
        return environment.from_string((own[0] if own else ANY_KIND).read_text("utf-8"))

    designs = lock.frozen.study.experiments.values()
    return environment.get_template("preregistration.md.jinja").render(
        lock=lock,
        frozen=lock.frozen,
        study=lock.frozen.study,
        coded=any(design.needs_coding() and design.story_names() for design in designs),
        mixed=any(kind_files(type(design), "refit.R") for design in designs),
        lock_file=LOCK.name,
        directions=DIRECTIONS,
        template_of=template_of,
        pools_of=pools_of,
        units_of=units_of,
        module_of=lambda design, name: stage_of(type(design), name),
        fields_of=asdict,
    )


def document_digest(frozen: Frozen) -> str:
    return _digest(preregistration_text(Lock(FORMAT, "", "", frozen)).encode())


def is_text_of(lock: Lock, text: bytes) -> bool:
    bare = text
    for own in (lock.digest.encode(), lock.locked_at.encode()):
        if own not in text:
            return False
        bare = bare.replace(own, b"", 1)
    return lock.frozen.document in ("", _digest(bare))


def _digest(text: bytes) -> str:
    return hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest()


def _as_text(value: object) -> str:
    """An underscore inside a word is not markup, so names stay readable."""
    return re.sub(r"([\\`*\[\]<>|#]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(str(value).split()))


def _as_block(text: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in text.split("\n"))
