"""A plain diff between two states of a study."""

import json
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import msgspec

ABSENT = object()
CONTEXT = 40
SHOWN = 160


def differences(before: object, after: object, name: str = "") -> list[str]:
    return list(_compare(msgspec.to_builtins(before), msgspec.to_builtins(after), name))


def _compare(before: Any, after: Any, name: str) -> Iterator[str]:
    if before == after:
        return
    if before is ABSENT or after is ABSENT:
        change = (
            f"added, as {_shown(after)}"
            if before is ABSENT
            else f"removed; it was {_shown(before)}"
        )
        yield f"{name}: {change}"
    elif _holds_records(before) and _holds_records(after):
        old, new = _by_label(before), _by_label(after)
        yield from _compare(old, new, name)
        if [label for label in old if label in new] != [label for label in new if label in old]:
            yield f"{name}: put in another order"
    elif isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            inner = f"{name}.{key}" if name else key
            yield from _compare(before.get(key, ABSENT), after.get(key, ABSENT), inner)
    else:
        if isinstance(before, str) and isinstance(after, str):
            same = takewhile(bool, map(str.__eq__, before, after))
            start = max(0, sum(same) - CONTEXT)
            before, after = (("…" if start else "") + text[start:] for text in (before, after))
        yield f"{name}: {_shown(before)} → {_shown(after)}"


def _holds_records(value: Any) -> bool:
    return (
        isinstance(value, list | tuple)
        and all(isinstance(item, dict) for item in value)
        and bool(value)
    )


def _by_label(records: Any) -> dict[str, Any]:
    return {str(record.get("id", number)): record for number, record in enumerate(records, 1)}


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}…"
