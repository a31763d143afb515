"""The replies that the researcher sets aside, each with a reason."""

import re
from collections.abc import Hashable
from functools import partial
from pathlib import Path

from retold.errors import Problem
from retold.paths import EXCLUSIONS, RESPONSES
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import TABLE_SUFFIXES, read_table
from retold.study.materials import Materials

EXCLUSION_FILES = [EXCLUSIONS.with_suffix(suffix).as_posix() for suffix in TABLE_SUFFIXES]
# Enough of a key's beginning to tell it from the others.
KEY = re.compile(r"[0-9a-f]{8,64}")


def resolve_exclusions(materials: Materials) -> dict[str, str]:
    directory = materials.sources.directory
    found = [name for name in EXCLUSION_FILES if (directory / name).exists()]
    if len(found) > 1:
        cause = f"The exclusions could be in {' or '.join(found)}."
        materials.config.problems.append(Problem(cause, "Keep one of them.", directory))
    read = partial(read_exclusions, store=directory / RESPONSES)
    return (materials.file(found[0], (), read) or {}) if found else {}


def read_exclusions(path: Path, store: Path) -> dict[str, str]:
    reasons: dict[str, str] = {}
    problems: list[Problem] = []
    lines: dict[Hashable, int] = {}
    for row in read_table(path, ("key", "reason")):
        with noting(problems, path, row.line):
            key = _stored_key(row["key"], store)
            check_new(key, lines, row.line, "This reply")
            if not row["reason"]:
                raise refuse("The reason is blank.", "Say why the reply is set aside.")
            reasons[key] = " ".join(row["reason"].split())
    raise_any(problems)
    return dict(sorted(reasons.items()))


def _stored_key(given: str, store: Path) -> str:
    start = given.lower().removesuffix(".json")
    # A call that keeps failing has no reply, and can be set aside all the same.
    folders = (start[:2], "failed") if KEY.fullmatch(start) else ()
    matches = {path.stem for folder in folders for path in store.glob(f"{folder}/{start}*.json")}
    if len(matches) != 1:
        cause = f"{'Several' if matches else 'No'} stored replies have the key {given[:70]!r}."
        raise refuse(cause, "Copy it from the column `key` of results/tables/responses.csv.")
    return matches.pop()
