"""Opaque ids, a shuffled order, and the coders' names."""

import re
from collections.abc import Iterable, Sequence
from math import ceil
from typing import Literal

from msgspec.structs import replace

from retold.checking.records import Draw, Key, Output, Pair, Statement
from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.study.records import RESERVED_CODERS, Study

# With no digit or vowel, a spreadsheet takes no id for a number, a date or a word.
ID_LETTERS = "bcdfghjkmnpqrstvwxz"
ID_LENGTH = 12
DOUBLE_CODED_ONE_IN = 5
CODER_NAME = re.compile(r"[^\W\d_][\w.-]{0,63}")


def make_key(
    study: Study,
    number: int,
    purpose: Literal["coding", "adjudication"],
    outputs: Sequence[Output],
    draws: Sequence[Draw] = (),
    stories: Iterable[str] = (),
) -> Key:
    """It lists the statements of the outputs' stories, and of any further `stories`."""
    statements = {
        name: tuple(Statement(p.id, p.text, p.gloss) for p in study.stories[name].propositions)
        for name in sorted({*stories, *(output.story for output in outputs)})
    }
    salt = digest([study.name, study.seed, number, purpose, statements])
    named = {_opaque([salt, output]): output for output in outputs}
    return Key(2, number, purpose, study.seed, tuple(draws), named, statements)


def with_pairs(key: Key, drawn: Iterable[tuple[Output, Statement, float]]) -> Key:
    """A pair's id shows neither its statement's place, nor that it shares an output."""
    names = {output: name for name, output in key.outputs.items()}
    pairs = {
        _opaque([names[output], statement]): Pair(names[output], statement, chance, position)
        for position, (output, statement, chance) in enumerate(drawn, start=1)
    }
    return replace(key, pairs=pairs)


def shuffled(names: Iterable[str], coder: str) -> list[str]:
    """Each coder has their own order, so that fatigue does not fall on the same outputs."""
    return sorted(names, key=lambda name: digest([coder, name]))


def pairs_for(key: Key, coder: str) -> list[str]:
    """The ids that a coder gets, in their order."""
    if coder not in key.coders[1:]:
        return shuffled(key.pairs, coder)
    checked = sorted(key.pairs, key=lambda name: digest([key.order, key.pairs[name].position]))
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
