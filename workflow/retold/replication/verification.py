"""Checks a study's digests, rebuilds its tables from the stored replies, and compares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from retold import __version__
from retold.calls.store import Store
from retold.core.files import (
    decode_subclass,
    file_digest,
    link_or_copy,
    read_json,
    readable_json,
    write_atomically,
)
from retold.errors import Problem, RetoldError
from retold.migrations.config import without_removed_keys
from retold.migrations.locks import release_number, upgraded_study
from retold.migrations.verifying import SHOWN, compare_versions, contradictions
from retold.paths import (
    AMENDMENTS,
    CONFIG,
    LOCK,
    PREREGISTRATION,
    PROVENANCE,
    RESPONSES,
    TABLES,
    VERIFYING_VARIABLE,
)
from retold.reading.zips import safe_extract
from retold.registration.departures import exploratory_tests
from retold.registration.differences import differences
from retold.registration.document import is_text_of
from retold.registration.enforcement import described_losses
from retold.registration.journal import foreign_scores, read_journal
from retold.registration.lock_file import RESTORE, Ledger, read_ledger
from retold.registration.records import Registration
from retold.registration.registered_results import as_found
from retold.registration.since_lock import History
from retold.replication import archive
from retold.replication.comparison import Findings, read_table, table_problems
from retold.replication.contents import evidence_files, input_files, write_contents
from retold.report.context import ReportContext
from retold.study.load import LoadedStudy, load_study
from retold.workflow.admission import CheckedStudy, admit, as_it_stands, is_of_an_earlier_release
from retold.workflow.launch import rebuild_tables
from retold.workflow.slicing import without_recordings

WITHOUT_LME4 = (
    "The `glmm` rows, and all of the `paper` rows but their estimates, since lme4 is not installed."
)
AS_STORED = (
    "Taken as stored: the replies, people's codes, automatic scores and any earlier release's "
    "conclusions. The report, figures and manuscript are not rebuilt."
)


@dataclass(frozen=True)
class Verification:
    """A study in which nothing was found wrong. Prints as the message for the user."""

    findings: Findings
    remarks: list[str]

    @property
    def is_verified(self) -> bool:
        return not self.findings.unconfirmed

    def __str__(self) -> str:
        confirmed, unconfirmed = ([f"  {line}" for line in lines] for lines in self.findings)
        if self.is_verified:
            return "\n".join([f"Verified: {confirmed[0].strip()}", *confirmed[1:], *self.remarks])
        opening = "Not confirmed: some of the stored results could not be computed again."
        lists = ["Confirmed:", *confirmed, "Could not be confirmed:", *unconfirmed]
        return "\n".join([opening, *lists, *self.remarks])


def verify(source: Path) -> Verification:
    """Whatever is found wrong is raised, with the file that it concerns."""
    with TemporaryDirectory(prefix="retold-verify-", ignore_cleanup_errors=True) as temporary:
        scratch, folder = Path(temporary), source
        if source.is_file():
            folder = scratch / source.name / "study"
            folder.mkdir(parents=True)
            safe_extract(source, folder, archive.MAX_BYTES, archive.MAX_FILES)
        is_archive = source.is_file() or (folder / archive.CHECKSUMS).exists()
        if is_archive:
            _fail_on(archive.checksum_problems(folder, exhaustive=source.is_file()))
            _check_format(folder)
        require_own_config(folder, confined=is_archive)
        recorded, replies = check_digests(folder)
        release = recorded.versions.get("retold", __version__)
        is_later = release_number(release) > release_number(__version__)
        of_another = is_later or is_of_an_earlier_release(recorded, read_ledger(folder))
        check = _of_another_release if of_another else _of_this_release
        whole = f"{replies:,} stored replies are whole"
        return check(folder, scratch / "rebuilt", recorded, whole, is_archive)


def _check_format(folder: Path) -> None:
    try:
        known = (
            read_json(folder / archive.MANIFEST, dict[str, object]).get("format") in archive.FORMATS
        )
    except (OSError, msgspec.DecodeError):
        known = False
    if not known:
        cause = "This archive has a format that this version of retold does not know."
        raise RetoldError(Problem(cause, "Upgrade retold.", archive.MANIFEST))


def require_own_config(folder: Path, confined: bool = False) -> None:
    """An archive holds config/config.yaml alone, so the results must be that file's."""
    recorded = _finished_run(folder)
    # Under a lock, no override can have changed the study.
    if recorded and recorded.overrides and not recorded.registration:
        study = as_it_stands(_load(folder, confined), None, recorded)
        if without_recordings(study) != without_recordings(recorded.study):
            cause = f"The last run was given other settings: {', '.join(recorded.overrides)}."
            fix = "Put them in this file, and run the study again. No reply is drawn twice."
            raise RetoldError(Problem(cause, fix, CONFIG))


def check_digests(folder: Path) -> tuple[ReportContext, int]:
    """The finished run, and the number of its stored replies."""
    problems = []
    if ledger := read_ledger(folder):
        text = folder / PREREGISTRATION
        if not text.is_file() or not is_text_of(ledger.lock, text.read_bytes()):
            cause = "This is not the text that was locked."
            problems.append(Problem(cause, RESTORE, PREREGISTRATION))
        problems += [
            Problem(f"{loss}.", RESTORE) for loss in described_losses(History(folder, ledger))
        ]
        cause = "No run of this study wrote these scores, or they were edited since."
        fix = "`retold run` sets them aside, and computes them again."
        problems += [
            Problem(cause, fix, name) for name in foreign_scores(folder, read_journal(folder))
        ]
    store = Store(folder / RESPONSES)
    keys = list(store.keys())
    for key in keys:
        try:
            store.get(key)
        except RetoldError as error:
            problems += error.problems
    if (recorded := _finished_run(folder)) is None:
        missing = Problem(
            "There is no finished run to verify.", "Run `retold run` first.", PROVENANCE
        )
        raise RetoldError(*problems, missing)
    problems += _ledger_problems(ledger, recorded.registration)
    found = {path.name: file_digest(path) for path in (folder / TABLES).glob("[!.]*")}
    problems += [
        Problem("This table changed or went missing after the report was made.", file=TABLES / name)
        for name, digest in recorded.table_digests.items()
        if found.get(name) != digest
    ]
    if not found:
        problems.append(Problem("There are no tables to verify.", file=TABLES))
    _fail_on(problems)
    return recorded, len(keys)


def _finished_run(folder: Path) -> ReportContext | None:
    try:
        run = read_json(folder / PROVENANCE, dict[str, Any])
        run["study"] = upgraded_study(run["study"])
        return msgspec.convert(run, ReportContext, dec_hook=decode_subclass)
    except (OSError, msgspec.DecodeError, LookupError, TypeError, AttributeError):
        return None


def _load(folder: Path, confined: bool) -> LoadedStudy:
    with TemporaryDirectory() as scratch:
        return load_study(folder, without_removed_keys(folder, Path(scratch)), confined=confined)


def _ledger_problems(ledger: Ledger | None, reported: Registration | None) -> list[Problem]:
    stored = [ledger.lock.digest, *(it.digest for it in ledger.amendments)] if ledger else []
    used = [reported.digest, *(it.digest for it in reported.amendments)] if reported else []
    if stored == used:
        return []
    cause = "The report was made under another lock, or with other amendments."
    fix = "Restore the file if it was changed; otherwise run the study again."
    return [Problem(cause, fix, AMENDMENTS if stored[:1] == used[:1] else LOCK)]


def _of_this_release(
    folder: Path, copy: Path, recorded: ReportContext, whole: str, confined: bool
) -> Verification:
    checked = _rebuild(folder, copy, recorded, confined)
    software = _other_software(recorded, checked)
    same_engine = checked.study.analysis.engine == recorded.study.analysis.engine
    if problems := table_problems(folder / TABLES, copy / TABLES, same_engine):
        fix = "That may be the cause: try the study's own version."
        _fail_on(problems + [Problem(it, fix) for it in software])
    tables = len(list((folder / TABLES).glob("*.parquet")))
    unconfirmed = [*([] if same_engine else [WITHOUT_LME4]), *_only_noted(folder)]
    rest = ", but for what follows" if unconfirmed else ""
    findings = Findings([f"{whole}, and give these {tables} tables{rest}."], unconfirmed)
    return Verification(findings, [AS_STORED, *_registration_lines(checked, copy), *software])


def _of_another_release(
    folder: Path, copy: Path, recorded: ReportContext, whole: str, confined: bool
) -> Verification:
    release = recorded.versions.get("retold")
    versions = f"Change of version: retold {release} made this study, and this is {__version__}."
    advice = (
        f"{versions} A change of method and an edit look alike here. To tell them apart, run "
        f"`retold verify` with retold {release}."
    )
    with _reading_tables():
        _fail_on(list(contradictions(folder)))
    try:
        checked = _rebuild(folder, copy, recorded, confined)
    except RetoldError as error:
        why = f"Every table, since this version cannot rebuild them. {error.problems[0]}"
        return Verification(Findings([f"{whole}."], [why]), [advice])
    edits = differences(recorded.study.stories, checked.loaded.study.stories, "stories")[:SHOWN]
    with _reading_tables():
        confirmed, unconfirmed = compare_versions(folder / TABLES, copy / TABLES)
        unconfirmed += _only_noted(folder)
    unconfirmed += [f"Read differently, or edited after the run: {it}" for it in edits]
    remarks = [
        f"{AS_STORED} The wording of notes and cautions is not compared.",
        *_registration_lines(checked, copy),
        *_other_software(recorded, checked),
        advice if unconfirmed else versions,
    ]
    return Verification(Findings([f"{whole}.", *confirmed], unconfirmed), remarks)


def _rebuild(folder: Path, copy: Path, recorded: ReportContext, confined: bool) -> CheckedStudy:
    # Only data is copied, and none of it to where Python, R or Snakemake would look for code.
    sources = _load(folder, confined).sources
    write_contents(input_files(sources, stories_only=True) | evidence_files(folder), copy)
    # The copy's own config is rewritten, if it must be.
    without_removed_keys(copy, copy / CONFIG.parent)
    write_atomically(run := copy.resolve().with_suffix(".json"), readable_json(recorded))
    if (folder / RESPONSES).is_dir():
        link_or_copy(folder / RESPONSES, copy / RESPONSES)
    checked = admit(copy, replaying=recorded)
    rebuild_tables(copy, {VERIFYING_VARIABLE: str(run)})
    return checked


def _other_software(recorded: ReportContext, checked: CheckedStudy) -> list[str]:
    names = recorded.versions.keys() & checked.versions.keys() - {"retold"}
    then, now = ({name: it.versions[name] for name in sorted(names)} for it in (recorded, checked))
    return [f"Rebuilt with another version of {it}." for it in differences(then, now)]


def _only_noted(folder: Path) -> list[str]:
    """Registered results that the stored data no longer give."""
    path = folder / TABLES / "registered.parquet"
    rows = read_table(path).query("source == 'journal'").itertuples() if path.is_file() else ()
    return [
        f"The registered result of {it.experiment}/{it.contrast} ({it.model}, {it.condition}), "
        "which only the journal holds."
        for it in rows
    ]


@contextmanager
def _reading_tables() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"A table cannot be read, or is not one of retold's ({error})."
        raise RetoldError(Problem(cause, file=TABLES)) from None


def _registration_lines(checked: CheckedStudy, copy: Path) -> Iterator[str]:
    """From the lock and the rebuilt tables, and not from what the run said of itself."""
    if not (registration := checked.registration):
        yield "The study was not preregistered."
        return
    yield (
        f"Preregistration {registration.digest}: compare this digest with the one that the "
        "authors deposited. Only that shows when the plan was fixed."
    )
    for it in registration.amendments:
        yield f"Amendment {it.digest}{', after data existed' * it.data_existed}: {it.reason}"
    if (effects := copy / TABLES / "effects.parquet").is_file():
        registration = as_found(registration, read_table(effects))
    if changed := exploratory_tests(registration):
        yield from ("These results are exploratory:", *(f"  {it}" for it in changed))
    if registration.adopted:
        yield "Its data were drawn before the lock."
    elif checked.study.has_recordings:
        yield "Its recorded outputs existed before the lock."


def _fail_on(problems: list[Problem]) -> None:
    if problems:
        raise RetoldError(*problems)
