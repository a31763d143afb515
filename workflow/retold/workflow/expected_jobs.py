"""How long each job of a run should take, before anything has been timed.

Seconds are those of two cores of an AMD Zen 1. `time_left.py` corrects them as the run goes on.
"""

import asyncio
from dataclasses import dataclass
from math import ceil, log2
from pathlib import Path

from retold.calls.store import Store
from retold.collecting.batches import Batch, units_of
from retold.core.machine import usable_cores
from retold.core.progress import effort_of
from retold.errors import RetoldError
from retold.paths import RESPONSES
from retold.workflow.admission import CheckedStudy
from retold.workflow.forecast import StandIn
from retold.workflow.pipeline import LOCAL_MODELS, Pipeline

STARTING_SNAKEMAKE = 4
STARTING_A_JOB = 1.2
LOADING_A_MODEL = 13
LOADING_A_CODER = 3
A_LOCAL_CALL = 2
# For a local model: the share of prompts that is not a shared beginning, and the tokens that a
# step reads as guesses.
UNSHARED, GUESSED = 0.3, 7
# Each doubling of a batch adds this share of the usual reply to its longest.
LONGER = 0.25
STARTING_R = 6
# For each reply: a local network's coding or measuring, and any other job's reading or writing.
CODING, HANDLING = 0.5, 0.0005
# Rules that run one after another at the end: what each does, its seconds, and more for each cell.
LAST_RULES = {
    "tabulate": ("Writing the tables", 3.0, 0.02),
    "as_registered": ("Running the registered design", 15.0, 0.3),
    "estimate": ("Testing the hypotheses", 2.5, 0.3),
    "build_report": ("Writing the report", 4.0, 0.7),
}
ASKING, READING = "Asking the models", "Coding the replies"
STAGES = (ASKING, READING, *(stage for stage, *_ in LAST_RULES.values()))


@dataclass(frozen=True)
class ExpectedJob:
    stage: str
    # The seconds that pass before it counts anything, or all of them if it counts nothing.
    fixed: float
    # The seconds for what it counts. For hosted models, whose pace must be seen, its replies.
    work: float = 0
    hosted: bool = False
    # Jobs of one stage and lane go at one pace, and `abreast` of them run at once.
    lane: str = ""
    abreast: int = 1
    calls: int = 0


def expected_job(
    rule: str, name: str, pipeline: Pipeline, checked: CheckedStudy, directory: Path
) -> ExpectedJob | None:
    """None for a rule that holds nothing up, or is the user's own. `name` is the job's batch."""
    study = checked.study
    if rule in LAST_RULES:
        stage, seconds, a_cell = LAST_RULES[rule]
        cells = sum(len(it.cells()) for it in study.experiments.values())
        seconds += STARTING_R if rule == "estimate" and study.analysis.engine == "lme4" else 0
        replies = sum(map(_calls, pipeline.batches.values()))
        return ExpectedJob(stage, seconds + a_cell * cells + HANDLING * replies)
    if rule in pipeline.jobs:
        replies = sum(_calls(pipeline.batches[it]) for it in pipeline.jobs[rule][name].batches)
        stage, calls, lanes = READING, 0, pipeline.uses(rule, name)
    elif rule == "collect_batch":
        calls = replies = _calls(pipeline.batches[name])
        stage, lanes = ASKING, pipeline.uses("collect", name)
    else:
        return None
    if not lanes:
        work = HANDLING * replies
        return ExpectedJob(stage, STARTING_A_JOB, work, abreast=usable_cores(), calls=calls)
    if hosted := lanes - {LOCAL_MODELS}:
        abreast = min(map(pipeline.capacities().__getitem__, lanes))
        return ExpectedJob(stage, STARTING_A_JOB, replies, True, min(hosted), abreast, calls)
    if stage == READING:
        return ExpectedJob(stage, LOADING_A_CODER, CODING * replies, lane=rule)
    try:
        work = asyncio.run(_effort(pipeline.batches[name], checked, directory))
    except (OSError, RetoldError):
        # Its questions may not be downloaded yet. Any other fault is for its job to report.
        work = calls * A_LOCAL_CALL
    fixed = LOADING_A_MODEL if work else STARTING_A_JOB
    return ExpectedJob(stage, fixed, work, lane=LOCAL_MODELS, calls=calls)


def _calls(batch: Batch) -> int:
    return sum(it.calls_a_unit * (it.stop - it.start) for it in batch.work)


async def _effort(batch: Batch, checked: CheckedStudy, directory: Path) -> float:
    """From the tokens that the last unit of each piece of work is still to read and write."""
    units, last = units_of(batch, directory), -1
    read = written = longest = 0
    for work in batch.work:
        stand_in = StandIn(checked, Store(directory / RESPONSES), high=False)
        last = min(len(units) - 1, last + (count := work.stop - work.start))
        await units[last](stand_in)
        own = sum(it.written for it in stand_in.tallies.values())
        read += count * sum(it.read for it in stand_in.tallies.values())
        written, longest = written + count * own, max(longest, own)
    size = min(checked.run_settings.access[name].batch_size for name in batch.models)
    # The units of a batch write side by side, until the longest reply has ended.
    steps = (1 + LONGER * log2(min(size, len(units)))) * longest * ceil(len(units) / size)
    return effort_of(UNSHARED * read + written + GUESSED * steps, steps)
