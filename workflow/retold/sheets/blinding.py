"""Opaque ids, a shuffled order, and the coders' names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from retold.errors import Problem, RetoldError
from retold.files import digest
from retold.sheets.records import Draw, Key, Output, Statement
from retold.study.records import RESERVED_CODERS, Study

# With no digit or vowel, a spreadsheet takes no id for a number, a date or a word.
ID_LETTERS = "bcdfghjkmnpqrstvwxz"
ID_LENGTH = 12
CODER_NAME = re.compile(r"[^\W\d_][\w.-]{0,63}")


def make_key(
    study: Study,
    number: int,
    purpose: Literal["coding", "adjudication"],
    outputs: Sequence[Output],
    draws: Sequence[Draw] = (),
) -> Key:
    statements = {
        name: tuple(Statement(p.id, p.text, p.gloss) for p in study.stories[name].propositions)
        for name in sorted({output.story for output in outputs})
    }
    salt = digest([study.name, study.seed, number, purpose, statements])
    named = {_opaque([salt, output]): output for output in outputs}
    return Key(1, number, purpose, study.seed, tuple(draws), named, statements)


def shuffled(outputs: Mapping[str, Output], coder: str) -> list[tuple[str, Output]]:
    """Each coder has their own order, so that fatigue does not fall on the same outputs."""
    return sorted(outputs.items(), key=lambda item: digest([coder, item[0]]))


def check_coder_name(name: str, taken: Iterable[str] = ()) -> None:
    if not CODER_NAME.fullmatch(name):
        fix = "Use a letter, then up to 63 letters, digits, dots, hyphens or underscores."
        raise RetoldError(Problem(f"{name[:70]!r} cannot be a coder's name.", fix))
    if name.lower() in {*RESERVED_CODERS, *(other.lower() for other in taken)}:
        raise RetoldError(Problem(f"The coder's name '{name}' is taken.", "Choose another."))


def _opaque(value: object) -> str:
    number, base = int(digest(value), 16), len(ID_LETTERS)
    return "".join(ID_LETTERS[number // base**place % base] for place in range(ID_LENGTH))
