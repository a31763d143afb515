"""Where a study stands, and what to do next."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from retold.api.batches import PendingBatch, pending
from retold.api.planning import Plan, plan_of, refuse_what_cannot_run, total
from retold.api.sheets import sample_name
from retold.calls.batching.pending import PendingBatches
from retold.calls.store import Store
from retold.errors import Problem, RetoldError
from retold.paths import CONFIG, ENDING, FAILURES, LOCK, PROGRESS, REPORT, RESPONSES, STOP
from retold.registration.journal import EFFECTS, deciding_results
from retold.study.records import Study
from retold.workflow.admission import admit
from retold.workflow.batching import deletion_warnings, local_time
from retold.workflow.ending import Ending, read_record
from retold.workflow.launch import is_up_to_date
from retold.workflow.run_progress import Progress
from retold.workflow.supervision import is_running


@dataclass(frozen=True)
class Status:
    # Every reply in the study's folder, a pilot's too, and what they cost. None if that is unknown.
    stored: int
    spent: float | None
    # What is still to draw. None if there are problems.
    plan: Plan | None
    # The report is "outdated" if a run would change anything that it rests on.
    results: Literal["none", "outdated", "current"]
    locked: bool
    running: bool
    # What stops the study from running.
    problems: tuple[Problem, ...]
    # Why the last run failed. Blank if it did not.
    last_failure: str
    # What to do next, in a sentence, and the command that does it, if there is one.
    next_step: str
    next_command: str
    # The batches that have been sent and not fetched, and a warning if one will soon be deleted.
    pending: tuple[PendingBatch, ...] = ()
    warnings: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class LastRun:
    """The run that is at work, or else the last one. One that was killed is "stopped"."""

    state: Literal["none", "running", "finished", "pending", "failed", "stopped"]
    # None until its first job starts, and for a run that showed Snakemake's own messages.
    progress: Progress | None
    # None until it has ended.
    ending: Ending | None
    # If it failed: the cause and the fix, where they are known.
    failure: str = ""


def progress(directory: str | Path = ".") -> LastRun:
    """Reads a few small files, so it can be called every second while another process runs."""
    folder = Path(directory)
    running = is_running(folder)
    so_far, ending = read_record(folder / PROGRESS, Progress), read_record(folder / ENDING, Ending)
    if running:
        # A run that is only starting has not yet removed the last one's records.
        return LastRun("running", None if ending else so_far, None)
    if ending and ending.finished:
        return LastRun("finished", so_far, ending)
    stopped = not ending or (folder / STOP).exists()
    if not stopped and (failure := _last_failure(folder)):
        return LastRun("failed", so_far, ending, failure)
    if not stopped:
        return LastRun("pending" if pending(folder) else "failed", so_far, ending)
    return LastRun("stopped" if (folder / PROGRESS.parent).exists() else "none", so_far, ending)


def status(directory: str | Path = ".") -> Status:
    """Calls no model. A study that cannot run has a status too, with its `problems`."""
    folder = Path(directory)
    ahead, problems = None, tuple[Problem, ...]()
    try:
        checked = admit(folder)
        refuse_what_cannot_run(checked, folder)
        ahead = plan_of(checked, folder)
    except RetoldError as error:
        if not (folder / CONFIG).is_file():
            raise
        problems = error.problems
    if ahead:
        problems = ahead.warnings
        stored = ahead.unused + sum(it.stored for it in ahead.models)
        spent = total([ahead.unused_spent, *(it.spent for it in ahead.models)])
    else:
        stored, spent = _in_store(Store(folder / RESPONSES))
    running, has_report = is_running(folder), (folder / REPORT).is_file()
    is_drawn = bool(ahead and not ahead.calls.high and not problems)
    is_current = has_report and is_drawn and not running and is_up_to_date(folder)
    failure = "" if is_current or running else _last_failure(folder)
    sent = list(PendingBatches(Store(folder / RESPONSES)))
    if running:
        step = "Wait for the run to end.", ""
    elif problems:
        step = "Mend the problems, and check the study again.", "retold check"
    elif sent and not failure:
        due = local_time(max(it.due for it in sent))
        step = f"Fetch the pending replies, which are due by {due}, and go on.", "retold run"
    elif is_current:
        step = _after_results(folder, checked.study)
    elif failure:
        step = (
            "Mend what stopped the last run, and run again.",
            "retold run",
        )
    elif is_drawn:
        step = "Build the results from the stored replies. That calls no model.", "retold run"
    else:
        step = "Draw the replies, and build the results.", "retold run"
    results: Literal["none", "outdated"] = "outdated" if has_report else "none"
    return Status(
        stored,
        spent,
        ahead,
        "current" if is_current else results,
        (folder / LOCK).is_file(),
        running,
        problems,
        failure,
        *step,
        pending(folder),
        tuple(deletion_warnings(sent)),
    )


def _last_failure(folder: Path) -> str:
    notes = sorted((folder / FAILURES).glob("[!.]*"))
    return "".join(dict.fromkeys(it.read_text("utf-8") for it in notes)).strip()


def _after_results(folder: Path, study: Study) -> tuple[str, str]:
    results, planned = deciding_results(folder / EFFECTS), study.analysis.decisions
    if name := next((it.experiment for it in results if it.conclusion == "unchecked"), None):
        said = f"Read {folder / REPORT}. A result is `unchecked` until a person checks the coder."
        decisions = planned if isinstance(planned, int) else 150
        which = f" --experiment {name}" if sample_name(study, name) else ""
        return said, f"retold sheets export --decisions {decisions}{which} --format html"
    return f"Read {folder / REPORT}. To share the study, pack it.", "retold archive study.zip"


def _in_store(store: Store) -> tuple[int, float | None]:
    keys = list(store.keys())
    try:
        return len(keys), total(call.cost for call in store)
    except RetoldError:
        return len(keys), None
