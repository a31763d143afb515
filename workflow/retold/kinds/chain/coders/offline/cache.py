"""Keeps a slow coder's scores, so that a text and a proposition are compared only once."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from retold.core.files import digest, write_atomically
from retold.core.progress import reporter
from retold.kinds.chain.coding.notation import is_notation
from retold.kinds.chain.coding.records import Claim, Code, TextCoder

# Format 1 has no probabilities.
FORMAT = 2
TEXTS_A_FILE = 32
KEY_LENGTH = 24

# By the digest of the text, then by that of the proposition.
Codes = dict[str, dict[str, Code]]


class Scores(msgspec.Struct):
    format: int
    coder: dict[str, str]
    codes: Codes


class CachedCoder:
    def __init__(self, root: Path, identity: dict[str, str], load: Callable[[], TextCoder]) -> None:
        """`load` is called only if something is not cached, so a replay needs no model."""
        self._root, self._identity, self._load = root, identity, cache(load)
        self._known = cache(_read)

    def code(self, story: str, claims: Sequence[Claim], texts: Sequence[str]) -> list[list[Code]]:
        folder = self._root / _key([self._identity, story])
        known, keys = self._known(folder), _claim_keys(claims)
        linked = any(is_notation(claim.text) for claim in claims)
        wanted: dict[tuple[int, ...], list[str]] = defaultdict(list)
        for text in dict.fromkeys(texts):
            have = known[_key(text)]
            if missing := [at for at, key in enumerate(keys) if key not in have]:
                wanted[tuple(range(len(claims)) if linked else missing)].append(text)
        reporter.add(reused=len(set(texts)) - sum(map(len, wanted.values())))
        for positions, new in wanted.items():
            for start in range(0, len(new), TEXTS_A_FILE):
                part = new[start : start + TEXTS_A_FILE]
                rows = self._load().code(story, [claims[at] for at in positions], part)
                codes = {
                    _key(text): {keys[at]: code for at, code in zip(positions, row, strict=True)}
                    for text, row in zip(part, rows, strict=True)
                }
                self._keep(folder, codes)
                reporter.add(len(part))
        return [[have[key] for key in keys] for have in (known[_key(text)] for text in texts)]

    def _keep(self, folder: Path, codes: Codes) -> None:
        content = msgspec.json.encode(Scores(FORMAT, self._identity, codes))
        write_atomically(
            folder / f"{hashlib.sha256(content).hexdigest()[:KEY_LENGTH]}.json", content
        )
        for text, row in codes.items():
            self._known(folder)[text] |= row


def stored_versions(root: Path) -> set[str]:
    """The versions of the coder that have scores here. A folder holds those of one."""
    firsts = (next(_intact(folder), None) for folder in root.glob("*/"))
    return {scores.coder["version"] for scores in firsts if scores}


def _key(value: object) -> str:
    return digest(value)[:KEY_LENGTH]


def _claim_keys(claims: Sequence[Claim]) -> list[str]:
    """A claim in predicate notation can refer to the others, so its key covers them all."""
    whole = _key([(claim.id, claim.text, claim.gloss) for claim in claims])
    return [
        _key([claim, whole] if is_notation(claim.text) else replace(claim, id=""))
        for claim in claims
    ]


def _read(folder: Path) -> Codes:
    known: Codes = defaultdict(dict)
    for scores in _intact(folder):
        for text, row in scores.codes.items():
            known[text] |= row
    return known


def _intact(folder: Path) -> Iterator[Scores]:
    for path in sorted(folder.glob("[!.]*.json")):
        content = path.read_bytes()
        # A damaged file is passed over: its scores cost nothing but time to compute again.
        if hashlib.sha256(content).hexdigest().startswith(path.stem):
            yield msgspec.json.decode(content, type=Scores)
