"""What has happened since the lock: reads journal.jsonl, and adds what is new to it.

It notes each reply, file of scores, sheet and confirmatory result. Each line's checksum covers the
line before, so an edit shows.
"""

import csv
import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from retold import __version__
from retold.calls.store import Store
from retold.checking.folder import numbered_files, open_folder
from retold.core.files import write_atomically
from retold.errors import Problem, RetoldError
from retold.migrations.locks import with_releases
from retold.paths import JOURNAL, PROVENANCE, RESPONSES, SCORES, TABLES
from retold.registration.lock_file import Ledger, now
from retold.registration.records import EarlierResult

FORMAT = 2
EFFECTS = TABLES / "effects.csv"
# Of a checksum, in characters.
LENGTH = 24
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
    """All the entries together. A reply or a sheet is noted once, as it first was."""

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
    """The journal up to its first edited line, or an empty one if there is no file."""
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
        if entry is None or entry.format not in (1, FORMAT):
            cause = "This has a format that this version of retold does not know."
            raise RetoldError(Problem(cause, "Upgrade retold.", path, len(journal.lines) + 1))
        journal.take(line, replace(entry, results=with_releases(entry.results)))
    return journal


def _append(directory: Path, journal: Journal, entry: Entry) -> None:
    """An entry with nothing new is left out, so the same study keeps the same bytes."""
    if entry != Entry(entry.format, entry.time):
        journal.take(journal.line_for(msgspec.json.encode(entry)), entry)
        write_atomically(directory / JOURNAL, b"\n".join([*journal.lines, b""]))


def stored_replies(directory: Path, known: Mapping[str, Drawn]) -> dict[str, Drawn]:
    """The replies in the store, by key. Of one that is `known`, only the checksum is read."""
    store, found = Store(directory / RESPONSES), {}
    for key in store.keys():  # noqa: SIM118
        with store.path(key).open("rb", buffering=0) as stream:
            checksum = stream.read(80).split(b'"')[3:4]
        start = b"".join(checksum)[:LENGTH].decode(errors="replace")
        if key in known and known[key].checksum == start:
            found[key] = known[key]
        elif (call := store.get(key)) and call.is_data:
            label, experiment = (str(call.identity.get(it, "")) for it in ("draws", "experiment"))
            found[key] = Drawn(start, call.created, label, experiment)
    return found


def content_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:LENGTH]


def foreign_scores(directory: Path, journal: Journal) -> list[str]:
    """Files of scores that no run of this study wrote, or that were edited since."""
    stored = _stored_scores(directory) if journal.lines else {}
    return [name for name, digest in stored.items() if journal.scores.get(name) != digest]


def results_before_the_journal(directory: Path, ledger: Ledger) -> list[EarlierResult]:
    """The results in the tables, if they came under a lock from before there were journals."""
    provenance = directory / PROVENANCE
    own = provenance.is_file() and ledger.lock.digest.encode() in provenance.read_bytes()
    found = confirmatory_results(directory) if own and not ledger.lock.frozen.journal else []
    return [*with_releases(found)]


def note(directory: Path, ledger: Ledger, scores: bool = False, results: bool = False) -> None:
    """Adds new replies and amendments to the journal.

    A run also asks for the `scores` and `results` that it has just written. Others must not, so
    that files made by hand can be told apart.
    """
    with FileLock(directory / f".{JOURNAL.stem}.lock"):
        journal = read_journal(directory)
        computed = confirmatory_results(directory) if results else []
        found = [replace(it, release=__version__) for it in computed]
        if not journal.lines:
            scores, found = True, found or results_before_the_journal(directory, ledger)
        adopted, latest = not ledger.lock.frozen.draw_label, journal.latest_results
        used = _sheets_of_study(directory, ledger) if results or found else []
        sheets = {it: content_digest(directory / it) for it in used if it not in journal.sheets}
        entry = Entry(
            FORMAT,
            now(),
            plan=() if ledger.links == journal.plan else ledger.links,
            replies={
                key: drawn
                for key, drawn in stored_replies(directory, journal.replies).items()
                if key not in journal.replies and (drawn.draw_label or adopted)
            },
            scores={
                name: digest
                for name, digest in (_stored_scores(directory) if scores else {}).items()
                if journal.scores.get(name) != digest
            },
            sheets=sheets,
            results=tuple(it for it in found if sheets or latest.get(it.place) != it),
        )
        _append(directory, journal, entry)


def is_of_study(imported: str, ledger: Ledger) -> bool:
    """Whether a sheet imported then is the study's, and not a pilot's. Compares whole seconds."""
    return not ledger.lock.frozen.draw_label or imported[:19] >= ledger.lock.locked_at[:19]


def _stored_scores(directory: Path) -> dict[str, str]:
    files = sorted((directory / SCORES).rglob("[!.]*.json"))
    return {path.relative_to(directory).as_posix(): content_digest(path) for path in files}


def _sheets_of_study(directory: Path, ledger: Ledger) -> list[str]:
    returned, keys = numbered_files(directory, "returned"), numbered_files(directory, "key")
    sheets = open_folder(directory).returned if returned else []
    return [
        file.relative_to(directory).as_posix()
        for path, sheet in zip(returned.values(), sheets, strict=True)
        if is_of_study(sheet.imported, ledger)
        for file in filter(None, (path, keys.get(sheet.export)))
    ]


def deciding_results(table: Path, only_confirmatory: bool = False) -> list[EarlierResult]:
    """The rows of a stored table that decide a test; none if it cannot be read."""
    with (
        suppress(OSError, KeyError, ValueError, csv.Error, msgspec.ValidationError),
        table.open(encoding="utf-8", newline="") as stream,
    ):
        rows = [row for row in csv.DictReader(stream) if row["primary"] == "true"]
        if only_confirmatory:
            computed = (row for row in rows if row["p"] and row.get("source") != "journal")
            rows = [row for row in computed if row["exploratory"] == "false"]
        return msgspec.convert(rows, list[EarlierResult])
    return []


def confirmatory_results(directory: Path) -> list[EarlierResult]:
    tables = directory / EFFECTS, directory / TABLES / "registered.csv"
    return [it for table in tables for it in deciding_results(table, only_confirmatory=True)]
