"""The journal as it is stored: what a locked study has held, in hash-chained lines."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from retold.core.files import write_atomically
from retold.errors import Problem, RetoldError
from retold.paths import JOURNAL
from retold.registration.ledger import now
from retold.registration.records import EarlierResult

FORMAT = 1
OPENING, MIDDLE = b'{"sha256":"', b'","entry":'


class Drawn(Struct, frozen=True, array_like=True, gc=False):
    """One reply. The experiment is blank for a coder's, which may serve any."""

    checksum: str
    created: str
    draw_label: str
    experiment: str


class Entry(Struct, frozen=True, omit_defaults=True):
    """What was new since the entry before."""

    format: int
    time: str
    # The lock and its amendments, as Ledger.links gives them.
    plan: tuple[str, ...] = ()
    replies: dict[str, Drawn] = {}
    # These two give digests by file. A sheet is noted once a result has used it.
    scores: dict[str, str] = {}
    sheets: dict[str, str] = {}
    results: tuple[EarlierResult, ...] = ()


@dataclass
class Journal:
    """A reply or a sheet is noted once, as it first was."""

    lines: list[bytes] = field(default_factory=list)
    damaged: bool = False
    plan: tuple[str, ...] = ()
    replies: dict[str, Drawn] = field(default_factory=dict)
    scores: dict[str, str] = field(default_factory=dict)
    sheets: dict[str, str] = field(default_factory=dict)
    # The line on which each sheet was noted.
    sheet_lines: dict[str, int] = field(default_factory=dict)
    results: list[EarlierResult] = field(default_factory=list)
    # The line on which each test's result was last noted.
    result_lines: dict[tuple[str, ...], int] = field(default_factory=dict)

    @property
    def latest_results(self) -> dict[tuple[str, ...], EarlierResult]:
        return {result.place: result for result in self.results}

    def take(self, line: bytes, entry: Entry) -> None:
        self.lines.append(line)
        lock = self.plan[:1]
        self.plan = entry.plan or self.plan
        self.replies |= entry.replies
        self.scores |= entry.scores
        self.sheets |= entry.sheets
        self.sheet_lines |= dict.fromkeys(entry.sheets, len(self.lines))
        # Results under a lock that is gone are no results of this one.
        self.results = [*self.results * (self.plan[:1] == lock), *entry.results]
        self.result_lines |= {result.place: len(self.lines) for result in entry.results}

    def line_for(self, body: bytes) -> bytes:
        before = self.lines[-1][: len(OPENING) + 64] if self.lines else b""
        return OPENING + hashlib.sha256(before + body).hexdigest().encode() + MIDDLE + body + b"}"


def read_journal(directory: Path) -> Journal:
    """As far as it is whole."""
    journal, path = Journal(), directory / JOURNAL
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        body = line.partition(MIDDLE)[2][:-1]
        if line != journal.line_for(body):
            journal.damaged = True
            break
        try:
            entry = msgspec.json.decode(body, type=Entry)
        except msgspec.DecodeError:
            entry = None
        if entry is None or entry.format != FORMAT:
            cause = "This has a format that this version of retold does not know."
            raise RetoldError(Problem(cause, "Upgrade retold.", path, len(journal.lines) + 1))
        journal.take(line, entry)
    return journal


def new_entry() -> Entry:
    return Entry(FORMAT, now())


def append_entry(directory: Path, journal: Journal, entry: Entry) -> None:
    """An entry with nothing new is left out, so the same study keeps the same bytes."""
    if entry != Entry(entry.format, entry.time):
        journal.take(journal.line_for(msgspec.json.encode(entry)), entry)
        write_atomically(directory / JOURNAL, b"\n".join([*journal.lines, b""]))
