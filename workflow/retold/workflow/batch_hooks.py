"""Joins a study's batches to Snakemake, which has no notion of a job that must wait for a day.

Such a job ends with no output, which Snakemake takes for a failure. So the run keeps going, hides
Snakemake's complaints about those jobs, sends their calls, and exits with 75.
"""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from retold.calls.batching.pending import SentBatch, outbox_name
from retold.core.files import write_atomically
from retold.errors import PENDING_STATUS, Problem, RetoldError, from_os_error
from retold.paths import FAILURES, OUTBOX, STOP
from retold.workflow.admission import CheckedStudy
from retold.workflow.batching import StudyBatches, deletion_warnings, local_time


def join_batches(workflow: Any, checked: CheckedStudy, directory: Path) -> None:
    """Fetches the batches that have ended, and arranges to send the next when the jobs are done."""
    batches = StudyBatches(checked, directory)
    used = any(it.batch for it in checked.run_settings.access.values()) or any(batches.pending)
    if workflow.output_settings.dryrun or not used:
        return
    if any(batches.pending):
        _say("Fetching the batches that have ended.")
    received = batches.receive()
    for batch, answered in received.ended:
        of_all = f"{answered:,} of its {len(batch.keys):,} calls were answered"
        _say(f"A batch for '{batch.name}' has ended: {of_all}.")
    for problem in (*received.warnings, *deletion_warnings(batches.pending)):
        _say(f"warning: {problem}")
    if received.problems:
        _note_failure(directory, received.problems)
        raise RetoldError(*received.problems)
    execute = workflow.execute

    # Unlike `onerror`, this also works where retold is a module of another workflow.
    def execute_and_send(*arguments: Any, **options: Any) -> None:
        from snakemake.exceptions import WorkflowError
        from snakemake.logging import logger

        workflow.execution_settings.keep_going = True
        logger.addFilter(lambda record: not _is_about_waiting(record, workflow, directory))
        try:
            execute(*arguments, **options)
        except WorkflowError:
            waiting = [it for it in _failed_jobs(workflow) if _is_waiting(it.log, directory)]
            # After Ctrl-C, or a fault that rules out further calls, nothing more is bought.
            if not waiting or STOP.exists() or (directory / FAILURES / "calls").exists():
                raise
            if not _send(batches, directory):
                sys.exit(1)
            if len(waiting) < len(_failed_jobs(workflow)):
                raise
            sys.exit(PENDING_STATUS)
        finally:
            if not any(batches.pending):
                batches.forget_failures()

    workflow.execute = execute_and_send


def pending_lines(pending: Sequence[SentBatch]) -> Iterator[str]:
    """What is pending, and when to come back."""
    for it in pending:
        so_far = f", of which {it.answered:,} are answered" if it.answered else ""
        yield (
            f"Pending: {len(it.keys):,} calls to '{it.name}'{so_far}, in a batch sent on "
            f"{local_time(it.sent)} ({it.id or 'not yet confirmed'})."
        )
    due = max(it.due for it in pending)
    late = due < datetime.now(UTC)
    when = "is late" if late else f"answers by {local_time(due)}, and often much sooner"
    yield (
        f"The provider {when}. You can "
        "close this window. Come back then and run the same command, or stay with `retold run "
        f"--wait`. The provider deletes the replies on "
        f"{local_time(min(it.kept_until for it in pending))}, so fetch them before that."
    )


def _send(batches: StudyBatches, directory: Path) -> bool:
    try:
        problems = batches.send()
    except OSError as error:
        problems = list(from_os_error(error).problems)
    if pending := list(batches.pending):
        _say("\n".join(["", *pending_lines(pending)]))
    if problems:
        _note_failure(directory, problems)
        _say(f"\n{RetoldError(*problems)}")
    return not problems


def _note_failure(directory: Path, problems: Iterable[Problem]) -> None:
    """For `retold status`."""
    write_atomically(directory / FAILURES / "batches", f"{RetoldError(*problems)}\n".encode())


def _failed_jobs(workflow: Any) -> set[Any]:
    return getattr(workflow.scheduler, "failed", set())


def _is_waiting(logs: Iterable[object], directory: Path) -> bool:
    return any((directory / OUTBOX / outbox_name(Path(str(it)))).exists() for it in logs)


def _is_about_waiting(record: logging.LogRecord, workflow: Any, directory: Path) -> bool:
    message = record.getMessage()
    if message.startswith("Exiting because a job execution failed"):
        return all(_is_waiting(job.log, directory) for job in _failed_jobs(workflow))
    own = record.levelno >= logging.ERROR and _is_waiting(getattr(record, "log", ()), directory)
    return own or f"non-zero exit status {PENDING_STATUS}" in message


def _say(message: str) -> None:
    print(message, file=sys.stderr)
