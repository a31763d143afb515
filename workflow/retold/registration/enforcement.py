"""Holds a study to its lock. The Snakefile calls this, so plain `snakemake` obeys it too."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from retold import __version__
from retold.calls.store import Store
from retold.errors import Problem, RetoldError
from retold.migrations.conclusions import earlier_release
from retold.paths import JOURNAL, LOCK, RESPONSES
from retold.registration import post_hoc
from retold.registration.differences import differences
from retold.registration.lock_file import Frozen, Ledger
from retold.registration.records import (
    AmendmentNote,
    Departure,
    Recomputation,
    RegisteredPlan,
    Registration,
)
from retold.registration.since_lock import RECORDS, History
from retold.registration.software import software
from retold.study.records import Study

SHOWN = 40
LOSSES_SHOWN = 10
CODE = "version.retold."


class Enforced(NamedTuple):
    study: Study
    draw_label: str = ""
    registration: Registration | None = None
    plan: RegisteredPlan | None = None
    recomputation: Recomputation | None = None


def drift(frozen: Frozen, study: Study) -> tuple[list[str], list[str]]:
    """What differs in the study, and what differs in the software."""
    deviations = differences(frozen.software, software(study), "version")
    if is_of_another_release(frozen):
        # Another release has other code as a matter of course.
        deviations = [it for it in deviations if not it.startswith(CODE)]
    return differences(frozen.study, study), deviations


def is_of_another_release(frozen: Frozen) -> bool:
    return frozen.software.get("retold") != __version__


def enforce(
    directory: Path,
    ledger: Ledger | None,
    study: Study,
    tolerate_software: bool = False,
    replaying: Registration | None = None,
) -> Enforced:
    earlier = earlier_release(directory, ledger)
    if ledger is None:
        return Enforced(study, plan=RegisteredPlan(earlier_release=earlier) if earlier else None)
    frozen, history = ledger.latest.frozen, History(directory, ledger)
    changes, deviations = drift(frozen, study)
    if tolerate_software:
        deviations += [change for change in changes if change.startswith("analysis.engine:")]
        changes = [change for change in changes if change not in deviations]
    if changes or (deviations and not tolerate_software):
        raise RetoldError(
            _refusal(directory, frozen, changes, [] if tolerate_software else deviations)
        )
    if history.new_losses:
        raise RetoldError(_lost(history))
    registered = post_hoc.registered(history)
    departures = post_hoc.departures(history, registered.study, frozen.study)
    study = post_hoc.demoted(study, departures)
    software_changed = _software_differs(registered, frozen) or bool(deviations)
    if replaying:
        software_changed = replaying.software_changed
    registration = Registration(
        digest=ledger.lock.digest,
        locked_at=ledger.lock.locked_at,
        adopted=not frozen.draw_label,
        replicates=frozen.replicates,
        amendments=tuple(
            AmendmentNote(it.time, it.reason, it.changes, it.data_existed, it.digest)
            for it in post_hoc.timed_amendments(history)
        ),
        deviations=tuple(deviations),
        made_exploratory=tuple(
            f"{name}/{key}"
            for name, design in study.experiments.items()
            for key in design.tests()
            if name in departures and key in departures[name].tests
        ),
        withdrawn=post_hoc.withdrawn(registered.study, study),
        tests_lost=post_hoc.tests_lost(registered.study, study),
        departures=departures,
        software_changed=software_changed,
        replies_of_other_locks=history.of_other_locks.total(),
        coding_rounds=history.coding_rounds,
        journal_complete=ledger.lock.frozen.journal,
        power=ledger.lock.frozen.power,
    )
    plan = _plan(history, registered.study, departures, software_changed)
    plan = replace(plan, earlier_release=earlier)
    again = Recomputation(
        post_hoc.to_recompute(registered.study, departures),
        registered.draw_label,
        {name: tuple(rows) for name, rows in history.late_marks.items()},
    )
    return Enforced(
        study,
        frozen.draw_label,
        registration,
        None if plan == RegisteredPlan() else plan,
        again if again.study.experiments else None,
    )


def described_losses(history: History) -> list[str]:
    store, lost = Store(RESPONSES), history.new_losses
    places = [
        f"{store.path(name) if name in history.lost_replies else name} is missing, or was replaced"
        for name in lost
        if name != RECORDS
    ]
    return [*filter(None, [history.broken_record]), *_first(places, LOSSES_SHOWN)]


def _software_differs(before: Frozen, now: Frozen) -> bool:
    """A library that only one of them needs comes with a change of the design."""
    return any(
        now.software.get(name, version) != version for name, version in before.software.items()
    )


def _plan(
    history: History, before: Study, departures: dict[str, Departure], software_changed: bool
) -> RegisteredPlan:
    latest = tuple({it.place: it for it in history.results}.values())
    checked = {it.place: it for it in reversed(history.results) if it.is_checked}
    return RegisteredPlan(
        departures,
        post_hoc.confirmatory_places(before, departures),
        tuple(it for it in latest if it.experiment in departures),
        latest if software_changed and not history.has_new_codes else (),
        tuple(history.before_second_opinions),
        tuple(checked.values()) if history.coding_rounds > 1 else (),
    )


def _first(lines: list[str], shown: int) -> list[str]:
    return lines[:shown] + ([f"and {len(lines) - shown:,} more"] if len(lines) > shown else [])


def _refusal(directory: Path, frozen: Frozen, changes: list[str], deviations: list[str]) -> Problem:
    lines = [*changes, *(f"deviation in software, {deviation}" for deviation in deviations)]
    cause = "The study differs from its preregistration:"
    fix = '\nUndo this, or record it with `retold amend --reason "..."`. No call was made.'
    if any(".base_url: " in change for change in changes):
        fix += " If a server only moved, keep its old `base_url`, and give the new as `moved_to`."
    if not changes and is_of_another_release(frozen):
        fix = (
            f'\nTo go on, run `retold amend --reason "Upgraded to retold {__version__}."`. Every '
            "reply and the registered analysis are kept. Before that, `retold verify` lists what "
            "this version reads or tests differently, and `retold run --offline` rebuilds the "
            "results with it. No call was made."
        )
    return Problem("\n  ".join([cause, *_first(lines, SHOWN)]), fix, directory / LOCK)


def _lost(history: History) -> Problem:
    cause = "This locked study no longer holds all that it did:"
    fix = (
        "\nRestore the files from a backup or from version control. If they are gone, say why with "
        '`retold amend --reason "..."`: results that rested on them are then exploratory. '
        "No call was made."
    )
    lines = [cause, *described_losses(history)]
    return Problem("\n  ".join(lines), fix, history.directory / JOURNAL)
