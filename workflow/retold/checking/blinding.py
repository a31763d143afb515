"""Opaque ids, a shuffled order, and the coders' names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from retold.checking.folder import next_number
from retold.checking.questions import Question
from retold.checking.records import Item, Key, Options, Output, Statement
from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.study.records import RESERVED_CODERS, Study

# With no digit or vowel, a spreadsheet takes no id for a number, a date or a word.
ID_LETTERS = "bcdfghjkmnpqrstvwxz"
ID_LENGTH = 12
DOUBLE_CODED_ONE_IN = 5
CODER_NAME = re.compile(r"[^\W\d_][\w.-]{0,63}")


class Drawn(NamedTuple):
    """A decision to ask for, and the chance that it had of being drawn."""

    output: Output
    statement: Statement
    chance: float
    options: Options | None = None


def make_key(
    study: Study,
    directory: Path,
    question: Question,
    drawn: Sequence[Drawn] = (),
    whole: Iterable[Output] = (),
    statements: Mapping[str, tuple[Statement, ...]] = MappingProxyType({}),
) -> Key:
    """The next export's key: of `drawn` items, or of `whole` outputs with all their `statements`.

    An item's id does not show that it shares its output with another.
    """
    number = next_number(directory, "key")
    salt = digest([study.name, study.seed, number, question.name, dict(statements)])
    outputs = [*whole, *(it.output for it in drawn)]
    names = {output: _opaque([salt, output]) for output in outputs}
    items = {
        _opaque([names[it.output], it.statement]): Item(
            names[it.output], it.statement, it.chance, position, it.options
        )
        for position, it in enumerate(drawn, start=1)
    }
    named = {name: output for output, name in names.items()}
    asked = question.name, question.form, named, items, dict(statements)
    return Key(3, number, "coding", study.seed, *asked)


def shuffled(names: Iterable[str], coder: str) -> list[str]:
    """Each coder has their own order, so that fatigue does not fall on the same outputs."""
    return sorted(names, key=lambda name: digest([coder, name]))


def items_for(key: Key, coder: str) -> list[str]:
    """The ids that a coder gets, in their order."""
    if coder not in key.coders[1:]:
        return shuffled(key.items, coder)
    checked = sorted(key.items, key=lambda name: digest([key.order, key.items[name].position]))
    return shuffled(checked[: ceil(len(checked) / DOUBLE_CODED_ONE_IN)], coder)


def check_coder_name(name: str, taken: Iterable[str] = ()) -> None:
    if not CODER_NAME.fullmatch(name):
        fix = "Use a letter, then up to 63 letters, digits, dots, hyphens or underscores."
        raise RetoldError(Problem(f"{name[:70]!r} cannot be a coder's name.", fix))
    if name.lower() in {*RESERVED_CODERS, *(other.lower() for other in taken)}:
        raise RetoldError(Problem(f"The coder's name '{name}' is taken.", "Choose another."))


def _opaque(value: object) -> str:
    number, base = int(digest(value), 16), len(ID_LETTERS)
    return "".join(ID_LETTERS[number // base**place % base] for place in range(ID_LENGTH))
