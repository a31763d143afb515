"""Tries each hosted model with one short call."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from retold.calls.backend import backend_of
from retold.calls.budget import Budget
from retold.calls.dispatcher import Probe
from retold.calls.failures import AttemptError
from retold.calls.health import Health, is_blocked
from retold.calls.keys import build_call
from retold.calls.prices import prices_of
from retold.calls.records import StoredCall
from retold.calls.sending import Sender
from retold.calls.store import Store
from retold.calls.under_way import KEPT, CallsUnderWay
from retold.errors import Problem, RetoldError
from retold.paths import RESPONSES
from retold.workflow.admission import CheckedStudy, admit
from retold.workflow.slicing import called_models


@dataclass(frozen=True)
class Connected:
    model: str
    # Why the model could not be used. None if it answered.
    problem: Problem | None
    # The name under which the provider answered, and the call's cost in US dollars, if known.
    answered_by: str = ""
    cost: float | None = None


def connect(
    directory: str | Path = ".", config_files: Sequence[str | Path] = (), only: str | None = None
) -> tuple[Connected, ...]:
    """Each call counts towards the budget, and is no part of the study's data."""
    checked = admit(Path(directory), [*map(Path, config_files)])
    if checked.run_settings.offline:
        raise RetoldError(Problem("This study is set to `offline`.", "Remove that to call models."))
    models, store = checked.study.models, Store(Path(directory) / RESPONSES)
    probes = [Probe(name, models[name], it) for name, it in called_models(checked.study).items()]
    return tuple(
        _tried(it, checked, store) for it in probes if it.model.hosted and only in (None, it.name)
    )


def _tried(probe: Probe, checked: CheckedStudy, store: Store) -> Connected:
    try:
        drawn = asyncio.run(_call(probe, checked, store))
    except RetoldError as error:
        problem = error.problems[0]
        return Connected(probe.name, Problem(problem.cause, problem.fix.removesuffix(KEPT)))
    return Connected(probe.name, None, drawn.reply.answered_by, drawn.cost)


async def _call(probe: Probe, checked: CheckedStudy, store: Store) -> StoredCall:
    settings, shared = checked.run_settings, CallsUnderWay(store)
    if settings.budget is not None:
        shared.budget = Budget(settings.budget, store, prices_of(checked.study.models, settings))
    sender = Sender(probe.name, probe.model, settings.access[probe.name], shared)
    doing = ""
    try:
        drawn = await sender.probe(build_call(probe.ask(), probe.model, 0, ""))
        if sender.access.batch:
            doing = " to list its batches"
            service = backend_of(probe.model).batch_service(sender.connection)
            try:
                await service.newest()
            finally:
                await service.close()
    except AttemptError as failure:
        raise RetoldError(Health(sender).problem(failure, doing)) from None
    finally:
        await sender.connection.close()
    if is_blocked(drawn):
        raise RetoldError(Health(sender).barred(drawn))
    return drawn
