"""What an earlier release concluded. It is kept as data, since today's methods cannot give it."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from retold import __version__
from retold.core.files import file_digest, read_json, readable_json, write_atomically
from retold.errors import Problem, RetoldError
from retold.migrations.locks import release_number
from retold.paths import PROVENANCE
from retold.registration.journal import EFFECTS, deciding_results, read_journal
from retold.registration.lock_file import Ledger, read_ledger
from retold.registration.records import EarlierRelease

EARLIER_RELEASES = Path("resources/earlier-releases")


class _Run(Struct):
    """The part of provenance.json that every release writes."""

    versions: dict[str, str]
    table_digests: dict[str, str]
    registration: dict[str, object] | None = None


def earlier_release(directory: Path, ledger: Ledger | None) -> EarlierRelease | None:
    """The last earlier release to have run this study. A pilot's results are not the lock's."""
    lock, kept = ledger.lock.digest if ledger else "", []
    for path in (directory / EARLIER_RELEASES).glob("[!.]*.json"):
        try:
            kept.append(read_json(path, EarlierRelease))
        except msgspec.DecodeError as error:
            fix = "Restore it from a backup or from version control."
            raise RetoldError(Problem(f"The file is damaged ({error}).", fix, path)) from None
    found = [it for it in (*kept, _from_results(directory)) if it and it.lock == lock]
    plans = [ledger.lock.frozen, *(it.frozen for it in ledger.amendments)] if ledger else []
    versions = (it.software["retold"] for it in plans)
    if not found and (releases := list(filter(_is_earlier, versions))):
        # No run of this release has begun, so all that the journal holds is older.
        noted = {it.place: it for it in read_journal(directory).results}
        return EarlierRelease(1, releases[-1], lock, tuple(noted.values()))
    return max(found, key=lambda it: release_number(it.release), default=None)


def keep_earlier_release(directory: Path) -> None:
    """Called before a run replaces the results, and adds its own to the journal."""
    if found := earlier_release(directory, read_ledger(directory)):
        path = directory / EARLIER_RELEASES / f"{found.release}.json"
        if not path.exists():
            write_atomically(path, readable_json(found))


def _from_results(directory: Path) -> EarlierRelease | None:
    with suppress(OSError, KeyError, msgspec.DecodeError):
        run = read_json(directory / PROVENANCE, _Run)
        release, lock = run.versions["retold"], str((run.registration or {}).get("digest", ""))
        is_its_table = run.table_digests[EFFECTS.name] == file_digest(directory / EFFECTS)
        if is_its_table and _is_earlier(release):
            return EarlierRelease(1, release, lock, tuple(deciding_results(directory / EFFECTS)))
    return None


def _is_earlier(release: str) -> bool:
    """The version names a file, so it must be no more than numbers."""
    plain = re.fullmatch(r"\d+(\.\d+)*", release)
    return bool(plain) and release_number(release) < release_number(__version__)
