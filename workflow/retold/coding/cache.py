"""Keeps a slow coder's scores, so that a text is coded once however often it comes up."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from retold.coding.records import Claim, Code, TextCoder
from retold.files import digest, write_atomically
from retold.progress import progress_bar

FORMAT = 1
TEXTS_A_FILE = 32


class Scores(msgspec.Struct):
    format: int
    coder: dict[str, str]
    # By the SHA-256 of the text, a code for each proposition of the story.
    codes: dict[str, list[Code]]


class CachedCoder:
    def __init__(self, root: Path, identity: dict[str, str], load: Callable[[], TextCoder]) -> None:
        """`load` is called only if something is not cached, so a replay needs no model."""
        self._root, self._identity, self._load = root, identity, cache(load)

    def code(self, story: str, claims: Sequence[Claim], texts: Sequence[str]) -> list[list[Code]]:
        folder = self._root / digest([self._identity, story, claims])[:24]
        known = _read(folder)
        new = [text for text in dict.fromkeys(texts) if _key(text) not in known]
        with progress_bar("coding texts", len(new)) as bar:
            for start in range(0, len(new), TEXTS_A_FILE):
                part = new[start : start + TEXTS_A_FILE]
                codes = dict(
                    zip(map(_key, part), self._load().code(story, claims, part), strict=True)
                )
                content = msgspec.json.encode(Scores(FORMAT, self._identity, codes))
                write_atomically(
                    folder / f"{hashlib.sha256(content).hexdigest()[:24]}.json", content
                )
                bar.update(len(part))
        # Read again, so that jobs which coded one text at the same time agree on its codes.
        known = _read(folder) if new else known
        return [known[_key(text)] for text in texts]


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _read(folder: Path) -> dict[str, list[Code]]:
    known: dict[str, list[Code]] = {}
    for path in sorted(folder.glob("[!.]*.json")):
        content = path.read_bytes()
        # A damaged file is passed over: its scores cost nothing but time to compute again.
        if hashlib.sha256(content).hexdigest().startswith(path.stem):
            known |= msgspec.json.decode(content, type=Scores).codes
    return known
