"""Runs many units of work at once, such as chains, and stops them without losing a reply."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from retold.calls.batching.pending import BatchPendingError
from retold.calls.call_progress import CallProgress
from retold.calls.caller import CallFailedError
from retold.calls.dispatcher import Dispatcher, NotStoredError, place_of
from retold.calls.early_stop import EarlyStop, ProblemOf, WatchedUnit
from retold.calls.records import PlannedCall, ReplySource, StoredCall
from retold.core.processes import on_stop_signals
from retold.errors import Problem, RetoldError
from retold.paths import EXCLUSIONS

T = TypeVar("T")
Unit = Callable[[ReplySource], Awaitable[T]]

# Enough to keep any provider busy, and few enough to keep memory flat.
UNITS_AT_ONCE = 4096
MISSING_SHOWN = 50


class _Counted:
    """Counts one unit's replies, for the line of progress."""

    def __init__(self, replies: ReplySource) -> None:
        self._replies, self.answered = replies, 0

    def has(self, ask: PlannedCall) -> bool:
        return self._replies.has(ask)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        stored = await self._replies.ask(ask)
        self.answered += 1
        return stored


def run_units(
    units: Sequence[Unit[T]],
    dispatcher: Dispatcher,
    label: str,
    calls: Sequence[int] = (),
    problem_of: ProblemOf | None = None,
) -> list[T]:
    """Each unit advances on its own. The results are in the order of the units.

    `calls` is the most that each unit makes, if that is known, for counting progress. With
    `problem_of`, the job stops early if most of a model's first replies have a problem.
    """
    return asyncio.run(_supervise(units, dispatcher, label, calls, problem_of))


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like gather, but the first failure cancels the rest, so that nothing runs on unseen.

    One that waits for a batch lets the rest go as far as they can, so that they join that batch.
    """

    async def unless_pending(item: Awaitable[T]) -> list[T]:
        with suppress(BatchPendingError):
            return [await item]
        return []

    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        parts = await asyncio.gather(*map(unless_pending, tasks))
    except BaseException:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise
    if not all(parts):
        raise BatchPendingError
    return [part[0] for part in parts]


async def _supervise(
    units: Sequence[Unit[T]],
    dispatcher: Dispatcher,
    label: str,
    calls: Sequence[int],
    problem_of: ProblemOf | None,
) -> list[T]:
    results: dict[int, T] = {}
    missing: list[str] = []
    failed: list[CallFailedError] = []
    pending: list[int] = []
    waiting, progress = enumerate(units), CallProgress(dispatcher, len(units), calls)
    early_stop = EarlyStop(dispatcher, problem_of)

    async def work() -> None:
        for index, unit in waiting:
            counted = _Counted(WatchedUnit(early_stop, unit))
            try:
                results[index] = await unit(counted)
            except NotStoredError as error:
                missing.append(str(error))
            except CallFailedError as error:
                failed.append(error)
            except BatchPendingError:
                pending.append(index)
            progress.unit_ended(index, counted.answered)
            # Stored and simulated replies never wait, and signals need a turn of the loop.
            await asyncio.sleep(0)

    everyone = together(work() for _ in range(min(len(units), UNITS_AT_ONCE)))
    workers = asyncio.create_task(early_stop.beside(everyone))
    dispatcher.shared.cancel_units = workers.cancel
    loop = asyncio.get_running_loop()
    with on_stop_signals(lambda _: loop.call_soon_threadsafe(_stop, workers, dispatcher)):
        try:
            await progress.show(label, workers)
        finally:
            await dispatcher.close()
    stops = [problem for error in dispatcher.shared.errors for problem in error.problems]
    if workers.cancelled() and not stops:
        fix = "All finished calls are kept; run the same command to carry on."
        raise RetoldError(Problem("The run was interrupted.", fix))
    if stops:
        if not workers.cancelled():
            workers.exception()
        # Calls in flight meet the same fault, and would each report it in slightly other words.
        distinct = {problem.cause[:25]: problem for problem in reversed(stops)}
        error = RetoldError(*reversed(distinct.values()))
        dispatcher.stop_later_jobs(error)
        raise error
    workers.result()
    if missing:
        raise RetoldError(_missing_problem(missing))
    if pending:
        raise BatchPendingError(b"".join(dispatcher.queued.values()))
    if failed:
        raise RetoldError(*_failed_problems(failed, len(results)))
    return [results[index] for index in range(len(units))]


def _stop(workers: asyncio.Task[list[None]], dispatcher: Dispatcher) -> None:
    if not dispatcher.shared.stopping and dispatcher.shared.in_flight:
        count = len(dispatcher.shared.in_flight)
        with suppress(OSError):
            sys.stderr.write(f"\nStoring {count} replies that are on their way, then stopping.\n")
    dispatcher.shared.stopping = True
    workers.cancel()


def _missing_problem(missing: list[str]) -> Problem:
    cause = "This run is offline, and these replies, with any that follow them, are missing:\n"
    fix = "\n`retold plan` counts them all. Run without --offline to draw them."
    return Problem(cause + _listed(missing), fix)


def _failed_problems(failed: list[CallFailedError], finished: int) -> list[Problem]:
    by_fix: dict[str, list[CallFailedError]] = defaultdict(list)
    for error in failed:
        by_fix[error.problems[0].fix].append(error)
    problems = []
    for fix, errors in by_fix.items():
        places = sorted(f"{place_of(it.call.identity)} (key {it.call.key[:12]})" for it in errors)
        cause = f"{errors[0].problems[0].cause}\nThese calls got no reply:"
        problems.append(Problem(f"{cause}\n{_listed(places)}", fix))
    cause = f"Of {len(failed) + finished:,} chains or items, {len(failed):,} could not finish."
    fix = (
        "The same command tries only those again. To end one there instead, add its key and a "
        f"reason to {EXCLUSIONS}."
    )
    return [*problems, Problem(cause, fix)]


def _listed(places: list[str]) -> str:
    more = [f"and {len(places) - MISSING_SHOWN} more"] if len(places) > MISSING_SHOWN else []
    return "\n".join(f"  {line}" for line in (*places[:MISSING_SHOWN], *more))
