"""What was planned: reads and writes preregistration.lock.json and amendments.jsonl.

Each amendment holds the digest of what stands before it, so an edit or a removal shows.
"""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from retold.core.files import decode_subclass, digest, write_atomically
from retold.errors import Problem, RetoldError
from retold.migrations.locks import upgraded_study
from retold.paths import AMENDMENTS, JOURNAL, LOCK, PREREGISTRATION
from retold.reading.problems import raise_any
from retold.study.records import Study

T = TypeVar("T")

FORMAT = 3
FORMATS = (1, 2, FORMAT)
RESTORE = "Restore it from version control or from your deposit."


class Frozen(msgspec.Struct, frozen=True):
    """The plan, as a lock or an amendment fixes it."""

    study: Study
    software: dict[str, str]
    # Part of every call's key, so no earlier reply can pass as this study's. Blank adopts them.
    draw_label: str = msgspec.field(name="draws")
    replicates: str | None = None
    # The SHA-256 of preregistration.md, without the digest and the time that it gives.
    document: str = ""
    # True from format 2 on. It is under the digest, so the journal cannot be quietly dropped.
    journal: bool = False
    # By experiment, what `retold power` found for each hypothesis of the design as it was locked.
    power: dict[str, tuple[str, ...]] = {}


class Lock(msgspec.Struct, frozen=True):
    format: int
    # Of `frozen` alone, so the same study has the same digest wherever and whenever it is locked.
    digest: str
    locked_at: str
    frozen: Frozen
    # Of the digest and the time. Format 1 has none.
    seal: str = ""


class Amendment(msgspec.Struct, frozen=True):
    format: int
    previous: str
    time: str
    reason: str
    data_existed: bool
    changes: tuple[str, ...]
    frozen: Frozen
    digest: str = ""
    # What the journal had noted and the folder no longer held: replies' keys, or files.
    losses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ledger:
    """A study's lock, with the amendments that have followed it."""

    lock: Lock
    amendments: tuple[Amendment, ...] = ()
    # The `frozen` of each as it was written, with any fields that only an earlier release had.
    as_written: tuple[dict[str, Any], ...] = ()

    @property
    def latest(self) -> Lock | Amendment:
        return self.amendments[-1] if self.amendments else self.lock

    @property
    def links(self) -> tuple[str, ...]:
        """The lock with its time, then each amendment."""
        return seal_of(self.lock), *(amendment.digest for amendment in self.amendments)


def now() -> str:
    """The time in UTC, to the millisecond, since it is compared with the times of replies."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def seal_of(lock: Lock) -> str:
    return digest([lock.digest, lock.locked_at])


def read_ledger(directory: Path) -> Ledger | None:
    """The lock and its amendments, or None if there is no lock. Raises if any was edited."""
    _refuse_conflicted_copies(directory)
    path = directory / LOCK
    if not path.exists():
        text = directory / PREREGISTRATION
        if (directory / AMENDMENTS).exists() or (
            text.exists() and LOCK.name.encode() in text.read_bytes()
        ):
            raise RetoldError(
                Problem("This study was locked, and its lock is missing.", RESTORE, path)
            )
        return None
    # Digests are checked on the JSON as written, so that later fields cannot disturb them.
    written = _parse(path.read_bytes(), path)
    if written.get("digest") != digest(written.get("frozen")):
        raise RetoldError(Problem("The lock was edited: its digest does not match.", RESTORE, path))
    lock = _convert(written, Lock, path)
    if (lock.frozen.journal and lock.seal != seal_of(lock)) or not _is_time(lock.locked_at):
        raise RetoldError(Problem("The lock's date was edited.", RESTORE, path))
    later = _read_amendments(directory / AMENDMENTS, lock.digest)
    amendments = tuple(_convert(it, Amendment, directory / AMENDMENTS) for it in later)
    return Ledger(lock, amendments, tuple(it["frozen"] for it in (written, *later)))


def new_lock(frozen: Frozen) -> Lock:
    lock = Lock(FORMAT, digest(frozen), now(), frozen)
    return msgspec.structs.replace(lock, seal=seal_of(lock))


def append_amendment(directory: Path, amendment: Amendment) -> Amendment:
    sealed = msgspec.structs.replace(amendment, digest=digest(amendment))
    path = directory / AMENDMENTS
    earlier = path.read_bytes().splitlines() if path.exists() else []
    write_atomically(path, b"\n".join([*earlier, _line(msgspec.to_builtins(sealed)), b""]))
    return sealed


def _refuse_conflicted_copies(directory: Path) -> None:
    """Where two computers changed a record, a synced folder keeps one version under another name.

    A copy that holds nothing more than the record itself does no harm.
    """
    problems = []
    for name, mark in ((LOCK, b'"frozen"'), (AMENDMENTS, b'"frozen"'), (JOURNAL, b'"entry"')):
        path = directory / name
        for copy in sorted(set(directory.glob(f"*{name.name.replace('.', '*.')}")) - {path}):
            own, other = (
                it.read_bytes().splitlines() if it.is_file() else [] for it in (path, copy)
            )
            if own[: len(other)] == other or not any(mark in line for line in other):
                continue
            cause = f"This looks like a synced folder's conflicted copy, and differs from {name}."
            fix = (
                f"It holds all of {name} and more, so put it in that file's place."
                if other[: len(own)] == own
                else f"The two cannot be merged. Keep as {name} the one from the computer whose "
                "lock and amendments you deposited, and move the other out of the study."
            )
            problems.append(Problem(cause, fix, copy))
    raise_any(problems)


def _is_time(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).tzinfo is not None
    except ValueError:
        return False


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry).encode()


def _read_amendments(path: Path, previous: str) -> list[dict[str, Any]]:
    amendments = []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        written = _parse(line, path, number)
        if line != _line(written) or written.get("digest") != digest(written | {"digest": ""}):
            raise RetoldError(Problem("This amendment was edited.", RESTORE, path, number))
        if written.get("previous") != previous:
            cause = "The chain is broken: this amendment does not follow what stands before it."
            raise RetoldError(Problem(cause, RESTORE, path, number))
        amendments.append(written)
        previous = written["digest"]
    return amendments


def _parse(content: bytes, path: Path, line: int | None = None) -> dict[str, Any]:
    try:
        written = msgspec.json.decode(content, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise RetoldError(
            Problem("This is damaged: it is not JSON.", RESTORE, path, line)
        ) from None
    if written.get("format") not in FORMATS:
        cause = "This has a format that this version of retold does not know."
        raise RetoldError(Problem(cause, "Upgrade retold, or restore the file.", path, line))
    return written


def _convert(written: dict[str, Any], shape: type[T], path: Path) -> T:
    try:
        frozen = written["frozen"] | {"study": upgraded_study(written["frozen"]["study"])}
        return msgspec.convert(written | {"frozen": frozen}, shape, dec_hook=decode_subclass)
    except (msgspec.ValidationError, LookupError, TypeError, AttributeError) as error:
        raise RetoldError(Problem(f"This is damaged: {error}.", RESTORE, path)) from None
