"""Preregisters a study, records its later changes, and packs it for others."""

from dataclasses import dataclass
from pathlib import Path

from retold.core.processes import run_captured
from retold.errors import Problem, RetoldError
from retold.paths import PREREGISTRATION
from retold.registration.departures import exploratory_tests
from retold.registration.document import preregistration_text
from retold.registration.lock_file import FORMAT, Amendment, Frozen, Lock, read_ledger
from retold.registration.locking import amend_study, completed, lock_study
from retold.registration.software import software
from retold.study.load import load_study
from retold.workflow.admission import admit, as_it_stands, with_engine
from retold.workflow.launch import run_command
from retold.workflow.paid_twice import paid_twice
from retold.workflow.readiness import refuse_unfit_materials, review_before_lock


@dataclass(frozen=True)
class Locked:
    digest: str
    # The experiments whose power had not been simulated.
    without_power: tuple[str, ...]
    # How many decisions people are to make, if a number is planned.
    decisions: int | None
    # How many replies were stored before the lock.
    earlier: int
    warnings: tuple[Problem, ...]


@dataclass(frozen=True)
class Amended:
    digest: str
    time: str
    reason: str
    changes: tuple[str, ...]
    data_existed: bool
    # From `amend` alone: each test that is now exploratory, and why a run would pay twice.
    exploratory: tuple[str, ...] = ()
    warnings: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Preregistration:
    # In Markdown. Before the lock it is a draft, and the digest and the time are blank.
    text: str
    digest: str
    locked_at: str
    amendments: tuple[Amended, ...]
    without_power: tuple[str, ...]


def preregistration(directory: str | Path = ".") -> Preregistration:
    """The plan as it was locked, or else as `lock` would freeze it now."""
    folder = Path(directory)
    if ledger := read_ledger(folder):
        plan, written = ledger.lock, folder / PREREGISTRATION
        text = written.read_text("utf-8") if written.is_file() else preregistration_text(plan)
        amendments = tuple(map(_amended, ledger.amendments))
        return Preregistration(text, plan.digest, plan.locked_at, amendments, _powerless(plan))
    study = with_engine(load_study(folder).study)
    frozen = completed(folder, Frozen(study, software(study), "draft"))
    plan = Lock(FORMAT, "(given when you lock)", "(not yet)", frozen)
    return Preregistration(preregistration_text(plan), "", "", (), _powerless(plan))


def lock(directory: str | Path = ".", adopt_existing: bool = False) -> Locked:
    """Freezes the study. Replies drawn before become a pilot's, unless they are adopted."""
    folder = Path(directory)
    loaded = load_study(folder)
    warnings = review_before_lock(loaded, adopt_existing) + refuse_unfit_materials(loaded, folder)
    # Adopted replies keep the defaults that they were drawn under. New ones get today's.
    study = as_it_stands(loaded, None) if adopt_existing else with_engine(loaded.study)
    written, earlier = lock_study(folder, study, adopt_existing)
    planned = written.frozen.study.analysis.decisions
    decisions = planned if isinstance(planned, int) else None
    return Locked(written.digest, _powerless(written), decisions, earlier, tuple(warnings))


def amend(directory: str | Path, reason: str) -> Amended:
    """Records how the study now differs from its lock, so that it can run again."""
    folder = Path(directory)
    amendment = amend_study(folder, as_it_stands(load_study(folder), read_ledger(folder)), reason)
    checked = admit(folder, overrides={"offline": True})
    twice = tuple(paid_twice(checked, folder))
    return _amended(amendment, exploratory_tests(checked.registration), twice)


def archive(directory: str | Path, out: str | Path) -> int:
    """Packs a finished study into a zip. Returns the number of files. Calls no model."""
    from retold.replication.archive import write_archive
    from retold.replication.verification import check_digests, require_own_config

    folder, out = Path(directory), Path(out)
    if out.suffix.lower() != ".zip":
        raise RetoldError(Problem("An archive's name must end in .zip.", "Rename it.", out))
    require_own_config(folder)
    checked = admit(folder, overrides={"offline": True})
    # Results older than the inputs would not verify, so they are brought up to date first.
    if (run := run_captured(run_command(folder, ["all"], offline=True))).returncode:
        unfinished = Problem("The study is not finished.", "Run `retold run` first.")
        raise RetoldError(Problem(f"The results could not be built:\n{run.stderr}"), unfinished)
    check_digests(folder)
    return write_archive(checked.loaded.sources, out)


def _powerless(lock: Lock) -> tuple[str, ...]:
    designs = lock.frozen.study.experiments.items()
    return tuple(name for name, it in designs if it.tests() and name not in lock.frozen.power)


def _amended(
    it: Amendment, exploratory: tuple[str, ...] = (), warnings: tuple[Problem, ...] = ()
) -> Amended:
    return Amended(
        it.digest, it.time, it.reason, it.changes, it.data_existed, exploratory, warnings
    )
