"""Locks a study, and amends a locked one."""

from itertools import count
from pathlib import Path

from msgspec.structs import replace

from retold.calls.backend import backend_of
from retold.calls.store import Store
from retold.core.files import readable_json, write_atomically
from retold.errors import Problem, RetoldError
from retold.paths import LOCK, PREREGISTRATION, RESPONSES
from retold.registration.document import document_digest, preregistration_text
from retold.registration.enforcement import described_losses, drift
from retold.registration.journal import note, read_journal
from retold.registration.lock_file import (
    FORMAT,
    Amendment,
    Frozen,
    Ledger,
    Lock,
    append_amendment,
    new_lock,
    now,
    read_ledger,
)
from retold.registration.since_lock import History
from retold.registration.software import software
from retold.statistics.power.statement import stated_power, with_planned_decisions
from retold.study.records import Study


def lock_study(directory: Path, study: Study, adopt_existing: bool) -> tuple[Lock, int]:
    """The lock, and how many replies were stored before it."""
    if read_ledger(directory):
        fix = 'Record a change with `retold amend --reason "..."`.'
        raise RetoldError(Problem("This study is locked already.", fix, directory / LOCK))
    if (directory / PREREGISTRATION).exists():
        cause = "Locking would overwrite this file."
        raise RetoldError(Problem(cause, "Rename it.", directory / PREREGISTRATION))
    earlier = [
        call.identity.get("draws", "")
        for call in Store(directory / RESPONSES)
        if "draft" not in call.identity
    ]
    if adopt_existing:
        # A revision is part of a reply's key, so it cannot be added for replies that exist.
        if not earlier:
            require_revisions(study)
        return freeze(directory, Frozen(study, software(study), "")), len(earlier)
    if study.has_recordings:
        cause = "This study has recorded transcripts, so its data existed before the lock."
        raise RetoldError(Problem(cause, "Use --adopt-existing, which says so in the lock."))
    require_revisions(study)
    labels = (f"confirmatory-{number}" for number in count(1))
    taken = {*earlier, *(drawn.draw_label for drawn in read_journal(directory).replies.values())}
    draw_label = next(label for label in labels if label not in taken)
    return freeze(directory, Frozen(study, software(study), draw_label)), len(earlier)


def completed(directory: Path, frozen: Frozen) -> Frozen:
    """With the power that was simulated, and the decisions that people were found to need."""
    frozen = replace(frozen, journal=True, power=stated_power(directory, frozen.study))
    # People may already have coded the replies that a lock adopts.
    if frozen.draw_label:
        frozen = replace(frozen, study=with_planned_decisions(directory, frozen.study))
    return frozen


def freeze(directory: Path, frozen: Frozen) -> Lock:
    frozen = completed(directory, frozen)
    lock = new_lock(replace(frozen, document=document_digest(frozen)))
    # First, since a lock with no journal would look as if it had lost one.
    note(directory, Ledger(lock), scores=True)
    write_atomically(directory / LOCK, readable_json(lock))
    write_atomically(directory / PREREGISTRATION, preregistration_text(lock).encode())
    return lock


def amend_study(directory: Path, study: Study, reason: str) -> Amendment:
    ledger = require_ledger(directory)
    frozen = ledger.latest.frozen
    history = History(directory, ledger)
    changes, deviations = drift(frozen, study)
    changes += described_losses(history)
    if not reason.strip():
        raise RetoldError(Problem("The reason is blank.", "Say why the study changed."))
    if not changes and not deviations:
        cause = "Nothing differs from the preregistration, so there is nothing to amend."
        raise RetoldError(Problem(cause, "Make the change first."))
    if frozen.draw_label:
        require_revisions(study)
    seen = (
        not frozen.draw_label
        or study.has_recordings
        or any(amendment.data_existed for amendment in ledger.amendments)
        or history.has_data
    )
    # The label of the draws is kept, so every reply that the change leaves alone is reused.
    amended = Frozen(study, software(study), frozen.draw_label, frozen.replicates, journal=True)
    entry = Amendment(
        FORMAT,
        ledger.latest.digest,
        now(),
        reason.strip(),
        seen,
        (*changes, *deviations),
        frozen=amended,
        losses=tuple(history.new_losses),
    )
    if not (broken := bool(history.broken_record)):
        note(directory, ledger)
    sealed = append_amendment(directory, entry)
    # A journal that was lost takes its word for the scores with it.
    note(directory, Ledger(ledger.lock, (*ledger.amendments, sealed)), scores=broken)
    return sealed


def require_ledger(directory: Path) -> Ledger:
    if ledger := read_ledger(directory):
        return ledger
    raise RetoldError(Problem("This study is not locked.", "Run `retold lock` first."))


def require_revisions(study: Study) -> None:
    """A name on the hub can come to mean other weights, and only a commit cannot."""
    for name, model in study.models.items():
        backend_of(model).require_pinned(name, model)
