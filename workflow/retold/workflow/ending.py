"""A run's last words: what was found, what to beware of, and what to do next."""

import atexit
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from retold.core.progress import dollars, is_displayed, write_record
from retold.paths import CALLS_MADE, ENDING, FAILURES, IN_BRIEF, PROGRESS, REPORT, STOP
from retold.report.context import BriefFinding, InBrief
from retold.tables.calls_made import CallsMade
from retold.workflow.run_progress import Progress
from retold.workflow.terminal import Terminal
from retold.workflow.time_left import in_words

T = TypeVar("T")
REASONS_SHOWN = 3
# An experiment that lost this share of its replies is named.
HIGH_SHARE = 0.25
# Exploratory findings fill the list up to the first number. Stated ones may reach the second.
FINDINGS_SHOWN, STATED_SHOWN = 10, 40
WIDTH = 79


@dataclass(frozen=True)
class Ending:
    # Whether every job that the run was asked for is done.
    finished: bool
    # Empty unless the report was built. The stated hypotheses come first.
    findings: tuple[BriefFinding, ...]
    warnings: tuple[str, ...]
    # A command stands between backticks. Blank if the run did not reach the report.
    next_step: str
    report: str | None


def say_ending_at_exit(workflow: Any, directory: Path) -> None:
    """Snakemake's `onsuccess` is not called when all is up to date, nor ever for a module."""
    folder = directory.absolute()

    def is_ready(output: Path) -> bool:
        dag, wanted = workflow.dag, directory / output
        jobs = [it for it in dag.jobs if wanted in map(Path, it.output)]
        return any(dag.finished(job) or not dag.needrun(job) for job in jobs)

    def say() -> None:
        if workflow.output_settings.dryrun or workflow.scheduler is None:
            return
        made = read_record(folder / CALLS_MADE, CallsMade) if is_ready(CALLS_MADE) else None
        brief = read_record(folder / IN_BRIEF, InBrief) if is_ready(REPORT) else None
        ending = Ending(
            not any(workflow.dag.needrun_jobs()),
            brief.findings if brief else (),
            (*(unusable_shares(made) if made else ()), *(_warnings(brief) if brief else ())),
            brief.next_step if brief else "",
            str(folder / REPORT) if is_ready(REPORT) else None,
        )
        write_record(folder / ENDING, ending)
        terminal = Terminal()
        with suppress(OSError):
            if is_displayed() and not any(map(workflow.dag.needrun, workflow.dag.jobs)):
                terminal.say("Nothing to be done: all is up to date.")
            elif ending.finished and (progress := read_record(folder / PROGRESS, Progress)):
                terminal.say(_what_was_done(progress))
            elif is_displayed() and STOP.exists() and not any((folder / FAILURES).glob("*")):
                terminal.say("The run was stopped. The same command carries on from here.")
            for line in finding_lines(brief) if brief else ():
                terminal.say(line, wrap=False)
            for warning in ending.warnings:
                terminal.say(warning)
            if ending.next_step:
                terminal.say(f"Next: {ending.next_step}")
            if ending.report:
                terminal.say(f"The report is ready. Open it in a browser: {ending.report}", False)

    atexit.register(say)


def read_record(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None


def _what_was_done(progress: Progress) -> str:
    cost = "an unknown cost" if progress.spent is None else dollars(progress.spent)
    calls = (
        f"Calls made: {progress.calls:,}, for {cost}." if progress.calls else "No call was made."
    )
    return f"Done in {in_words(progress.seconds)}. {calls}"


def finding_lines(brief: InBrief) -> Iterator[str]:
    stated = sum(not it.exploratory for it in brief.findings)
    shown = brief.findings[: min(max(stated, FINDINGS_SHOWN), STATED_SHOWN)]
    if not shown:
        return
    units = {it.unit for it in shown}
    shared = f", in {shown[0].unit}" if len(units) == 1 else ""
    yield f"{'Simulated findings' if brief.simulated else 'Findings'}{shared} [{brief.level} CI]:"
    sizes = [
        it.estimate if shared or not it.estimate else f"{it.estimate} {it.unit}" for it in shown
    ]
    # A name with no estimate may run on into the estimates' column.
    named = max(len(it.name) for it in [it for it in shown if it.estimate] or shown)
    both = named + 1 + max(map(len, sizes))
    for it, size in zip(shown, sizes, strict=True):
        room = max(1, WIDTH - 3 - len(it.conclusion))
        start = f"{it.name:{max(1, min(named, room - 1 - len(size)))}} {size}".rstrip()
        yield f"  {start:{min(both, room)}} {it.conclusion}"
    if more := len(brief.findings) - len(shown):
        yield f"  and {more:,} more in the report"


def _warnings(brief: InBrief) -> Iterator[str]:
    if brief.tour:
        yield "This is a tour. It is too small to test anything, so draw no conclusion."
    elif brief.cautions:
        yield f"The report warns of: {'; '.join(brief.cautions)}."


def unusable_shares(made: CallsMade) -> Iterator[str]:
    for name, it in made.unusable.items():
        if not (lost := sum(it.reasons.values())):
            continue
        share = f"{lost / it.replies:.1%}".replace(".0%", "%")
        reasons = [f"{why} ({count:,})" for why, count in it.reasons.items()]
        shown = "; ".join(reasons[:REASONS_SHOWN] + ["and others"] * (len(reasons) > REASONS_SHOWN))
        said = f"Of {it.replies:,} replies from '{name}', {lost:,} ({share}) could not be used"
        high = [
            f" In the experiment '{experiment}', {own:.0%} could not."
            for experiment, own in it.shares.items()
            if own >= HIGH_SHARE
        ]
        yield f"{said}: {shown}.{''.join(high)}"
