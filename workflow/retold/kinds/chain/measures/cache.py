"""Keeps what a network found, so that it is computed once, and a replay needs no model."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from retold.core.files import digest, write_atomically
from retold.core.progress import reporter
from retold.paths import SCORES

FORMAT = 1
ITEMS_A_FILE = 256
KEY_LENGTH = 24
Item = TypeVar("Item", bound=Hashable)


class Stored(msgspec.Struct):
    format: int
    measure: dict[str, str]
    # By the digest of what was measured.
    values: dict[str, float]


def cached(
    identity: dict[str, str],
    items: Sequence[Item],
    compute: Callable[[Sequence[Item]], Sequence[float]],
    directory: Path,
) -> list[float]:
    """`compute` is given only the items that are not stored under this identity."""
    folder = directory / SCORES / "measures" / _key(identity)
    known, keys = _read(folder), {item: _key(item) for item in dict.fromkeys(items)}
    new = [item for item, key in keys.items() if key not in known]
    with reporter.counting(f"measuring {identity['measure']}", len(new)):
        for start in range(0, len(new), ITEMS_A_FILE):
            part = new[start : start + ITEMS_A_FILE]
            values = {keys[it]: round(v, 6) for it, v in zip(part, compute(part), strict=True)}
            content = msgspec.json.encode(Stored(FORMAT, identity, values))
            write_atomically(folder / f"{_name(content)}.json", content)
            known |= values
            reporter.add(len(part))
    return [known[keys[item]] for item in items]


def _key(value: object) -> str:
    return digest(value)[:KEY_LENGTH]


def _name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:KEY_LENGTH]


def _read(folder: Path) -> dict[str, float]:
    known: dict[str, float] = {}
    for path in sorted(folder.glob("[!.]*.json")):
        # A damaged file is passed over: its values cost nothing but time to compute again.
        if _name(content := path.read_bytes()) == path.stem:
            known |= msgspec.json.decode(content, type=Stored).values
    return known
