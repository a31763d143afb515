"""Reads and changes a study's config. A change made elsewhere is never overwritten."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retold.core.files import draft_for, file_digest, write_durably
from retold.errors import Problem, RetoldError
from retold.paths import CONFIG
from retold.reading.encodings import clean, decode
from retold.reading.yaml_edits import Keys, edited
from retold.reading.yaml_file import read_yaml

# As OpenAI, Anthropic, OpenRouter and Google write their keys.
LIKE_A_KEY = re.compile(r"\b(sk-[\w-]{20,}|AIza[\w-]{30,})")


class ChangedElsewhereError(RetoldError):
    """The file is no longer the revision that an edit was made on."""


@dataclass(frozen=True)
class Settings:
    """The config as it is written, with no defaults filled in."""

    data: dict[str, Any]
    # An edit names the revision that it was made on.
    revision: str
    # The outermost key that starts on each line, to place a problem by.
    keys: dict[int, Keys]

    def get(self, at: Keys) -> Any:
        return value_at(self.data, at)


def settings(directory: str | Path = ".") -> Settings:
    path = Path(directory) / CONFIG
    revision, document = file_digest(path), read_yaml(path)
    if not isinstance(document.data, dict) or not document.data:
        raise RetoldError(Problem("The file holds no settings.", "Write `key: value` lines.", path))
    inner_first = sorted(document.lines.items(), key=lambda it: -len(it[0]))
    return Settings(
        document.data, revision, {line: tuple(map(str, at)) for at, line in inner_first}
    )


def edit(directory: str | Path, changes: Mapping[Keys, Any], revision: str) -> None:
    """Sets each key, or removes it if its value is None. Comments and the order of keys stay."""
    path, old = Path(directory) / CONFIG, settings(directory).data
    if LIKE_A_KEY.search(repr([*changes.items()])):
        cause = "That looks like an API key, and a key is never written to a file."
        raise RetoldError(Problem(cause, "Nothing was saved."))
    require_revision(path, revision)
    new, text = changed(old, changes), decode(path.read_bytes(), path)
    result = edited(text.replace("\r\n", "\n"), old, new)
    with draft_for(path) as draft:
        write_durably(draft, (result.replace("\n", "\r\n") if "\r\n" in text else result).encode())
        if not _holds(draft, new):
            cause = "This change cannot be made safely here, as when an alias repeats the value."
            raise RetoldError(Problem(cause, "Make it in a text editor.", path))
        require_revision(path, revision)
        draft.replace(path)


def require_revision(path: Path, revision: str) -> None:
    if file_digest(path) != revision:
        cause = "This file has been changed elsewhere since you opened it, so nothing was saved."
        raise ChangedElsewhereError(Problem(cause, "Look at it again, and then save.", path))


def value_at(data: Any, at: Keys) -> Any:
    for key in at:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def changed(data: dict[str, Any], changes: Mapping[Keys, Any]) -> dict[str, Any]:
    """A copy. A mapping that loses its last key goes too."""
    data = deepcopy(data)
    for at, value in changes.items():
        _set(data, at, value)
    return data


def _set(data: dict[str, Any], at: Keys, value: Any) -> None:
    key, rest = at[0], at[1:]
    if rest:
        inner = data[key] if isinstance(data.get(key), dict) else {}
        _set(inner, rest, value)
        value = inner or None
    if value is None:
        data.pop(key, None)
    else:
        data[key] = deepcopy(value)


def _holds(path: Path, data: dict[str, Any]) -> bool:
    try:
        return bool(_spelt(read_yaml(path).data) == _spelt(data))
    except RetoldError:
        return False


def _spelt(value: Any) -> Any:
    """The reader takes some numbers for names, and makes all spaces alike."""
    if isinstance(value, dict):
        return {key: _spelt(it) for key, it in value.items()}
    return [*map(_spelt, value)] if isinstance(value, list) else clean(str(value))
