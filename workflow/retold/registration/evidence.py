"""What a study's folder holds now, in the journal's terms, and noting it there."""

import csv
import fcntl
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from retold.calls.store import Store
from retold.checking.folder import numbered_files, open_folder
from retold.paths import JOURNAL, PROVENANCE, RESPONSES, SCORES, TABLES
from retold.registration.journal import Drawn, Journal, append_entry, new_entry, read_journal
from retold.registration.ledger import Ledger
from retold.registration.records import EarlierResult

EFFECTS = TABLES / "effects.csv"
LENGTH = 24


def stored_replies(directory: Path, known: Mapping[str, Drawn]) -> dict[str, Drawn]:
    """Of a reply that is known, only the first line is read, which holds its checksum."""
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
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:LENGTH]


def foreign_scores(directory: Path, journal: Journal) -> list[str]:
    """Files of scores that no run of this study wrote, or that were edited since."""
    stored = _stored_scores(directory) if journal.lines else {}
    return [name for name, digest in stored.items() if journal.scores.get(name) != digest]


def results_before_the_journal(directory: Path, ledger: Ledger) -> list[EarlierResult]:
    """A lock that is older than its journal may have results already."""
    provenance = directory / PROVENANCE
    own = provenance.is_file() and ledger.lock.digest.encode() in provenance.read_bytes()
    return confirmatory_results(directory) if own and not ledger.lock.frozen.journal else []


def note(directory: Path, ledger: Ledger, scores: bool = False, results: bool = False) -> None:
    """Adds all that is new to the journal. `scores` and `results` vouch that a run made them."""
    with (directory / f".{JOURNAL.stem}.lock").open("a") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        journal = read_journal(directory)
        found = confirmatory_results(directory) if results else []
        if not journal.lines:
            scores, found = True, found or results_before_the_journal(directory, ledger)
        adopted, latest = not ledger.lock.frozen.draw_label, journal.latest_results
        used = _sheets_of_study(directory, ledger) if results or found else []
        sheets = {it: content_digest(directory / it) for it in used if it not in journal.sheets}
        entry = replace(
            new_entry(),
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
        append_entry(directory, journal, entry)


def is_of_study(imported: str, ledger: Ledger) -> bool:
    """A sheet that came before the lock is a pilot's. Its time is in whole seconds."""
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
