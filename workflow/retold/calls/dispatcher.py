"""Answers each ask from the store, or else from its model."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from retold.calls.batching.pending import BatchPendingError, PendingBatches, QueuedCall
from retold.calls.budget import Budget
from retold.calls.caller import CallFailedError, ModelCaller
from retold.calls.keys import build_call
from retold.calls.prices import price_of, prices_of
from retold.calls.reading import read_for
from retold.calls.records import Call, Identity, PlannedCall, StoredCall
from retold.calls.sending import PROBE, ProbeTask
from retold.calls.store import Store
from retold.calls.under_way import CallsUnderWay
from retold.core.files import write_atomically
from retold.core.machine import open_files_allowed
from retold.core.progress import Notices
from retold.errors import Problem, RetoldError
from retold.study.records import Access, Model, Price, RunSettings

# For the threads that store replies, the journal, the libraries, and connections being closed.
OTHER_FILES = 96


class Probe(Struct, frozen=True):
    name: str
    model: Model
    temperature: float | None = None

    def ask(self) -> PlannedCall:
        return PlannedCall(self.name, PROBE, {"probe": 1}, ProbeTask(), self.temperature)


class CallSettings(Struct, frozen=True):
    """What a job needs to make calls. None of it can change a reply, so it reruns nothing."""

    run_settings: RunSettings
    # Hosted models to try before any other call, where there are several, or batches.
    probes: tuple[Probe, ...] = ()
    # The file in which a job tells the run's later jobs why calls must stop.
    stop_note: str | None = None
    # Whether a run will send the calls that its jobs queue. If not, every call is an ordinary one.
    batches: bool = False
    # By key, the calls that failed in a batch and are not tried again for now: the cause and fix.
    given_up: dict[str, tuple[str, str]] = {}


class NotStoredError(Exception):
    """An offline run needs a reply that is not in the store."""


def place_of(identity: Identity) -> str:
    hidden = ("draws", "relay")
    return ", ".join(
        f"{name} {it}" for name, it in identity.items() if name not in hidden and it != ""
    )


class Dispatcher:
    def __init__(
        self,
        models: Mapping[str, Model],
        seed: int,
        draw_label: str,
        settings: CallSettings,
        store: Store,
    ) -> None:
        self._models = {probe.name: probe.model for probe in settings.probes} | dict(models)
        self._seed, self._draws, self._settings = seed, draw_label, settings
        self.models, self.run_settings = self._models, settings.run_settings
        self._callers: dict[str, ModelCaller] = {}
        self._unusable: dict[str, RetoldError] = {}
        self._preparation: asyncio.Task[None] | None = None
        self._prices: dict[str, Price | None] = {}
        self.shared = CallsUnderWay(store)
        self.shared.pending.recover()
        self.keys: set[str] = set()
        # Read before any reply is, so that a batch being stored is never missed.
        self._in_batches = PendingBatches(store).keys()
        # The calls for the next batch, a line each.
        self.queued: dict[str, bytes] = {}
        self.reused = 0
        self.drawn = 0
        # What the replies that were drawn have cost. None if a price is unknown.
        self.spent: float | None = 0

    def has(self, ask: PlannedCall) -> bool:
        call = build_call(ask, self._models[ask.model], self._seed, self._draws)
        return self.shared.store.has(call)

    def is_batched(self, name: str) -> bool:
        return self._settings.batches and self.run_settings.access.get(name, Access()).batch

    def is_pending(self, ask: PlannedCall) -> bool:
        """Whether it has been sent in a batch."""
        model = self._models[ask.model]
        return bool(self._in_batches) and (
            build_call(ask, model, self._seed, self._draws).key in self._in_batches
        )

    async def ask(self, ask: PlannedCall, at_once: bool = False) -> StoredCall:
        """With `at_once`, a model that takes batches is sent an ordinary call."""
        call = build_call(ask, self._models[ask.model], self._seed, self._draws)
        stored = self.shared.store.reply_to(call)
        if not isinstance(ask.task, ProbeTask):
            self.keys.add((stored or call).key)
        if stored:
            self.reused += 1
            return read_for(ask.task, stored, self._price(ask.model))
        if self._settings.run_settings.offline:
            place = place_of(ask.identity)
            raise NotStoredError(f"{place}, model {ask.model} ({self.shared.store.path(call.key)})")
        # Even if `batch` has been turned off since, it is paid for.
        if call.key in self._in_batches:
            raise BatchPendingError
        if not isinstance(ask.task, ProbeTask):
            self._preparation = self._preparation or asyncio.create_task(self._prepare())
            await self._preparation
            if self.is_batched(ask.model) and not at_once:
                raise self._queue(ask.model, call)
        stored = await self._caller(ask.model).draw(call)
        self.drawn += 1
        self.spent = None if self.spent is None or stored.cost is None else self.spent + stored.cost
        return read_for(ask.task, stored)

    async def close(self) -> None:
        self.shared.stopping = True
        while self.shared.in_flight:
            await asyncio.wait(self.shared.in_flight)
        for caller in self._callers.values():
            await caller.sender.connection.close()

    def stop_later_jobs(self, error: RetoldError) -> None:
        """A run otherwise goes on after a job fails, so that the healthy units finish."""
        if self._settings.stop_note:
            with suppress(OSError):
                write_atomically(Path(self._settings.stop_note), f"{error}\n".encode())

    def _queue(self, name: str, call: Call) -> RetoldError:
        if failure := self._settings.given_up.get(call.key):
            return CallFailedError(Problem(*failure), call)
        queued = QueuedCall(name, call.key, call.identity, call.request, call.parents)
        self.queued[call.key] = msgspec.json.encode(queued) + b"\n"
        return BatchPendingError()

    async def _prepare(self) -> None:
        run_settings = self._settings.run_settings
        if run_settings.budget is not None:
            prices = prices_of(self._models, run_settings)
            self.shared.budget = Budget(run_settings.budget, self.shared.store, prices)
        for probe in self._settings.probes:
            await self.ask(probe.ask())

    def _price(self, name: str) -> Price | None:
        if name not in self._prices:
            access = self._settings.run_settings.access.get(name, Access())
            self._prices[name] = price_of(self._models[name], access)
        return self._prices[name]

    def _within_open_files(self, name: str) -> Access:
        """Each call holds a connection, and its reply needs a file to be written to."""
        given = self._settings.run_settings.access
        shares = {
            n: given[n].concurrency // given[n].parallel_jobs
            for n, model in self._models.items()
            if model.hosted
        }
        access, wanted = given[name], sum(shares.values())
        room = open_files_allowed(wanted + OTHER_FILES) - OTHER_FILES
        if name not in shares or room >= wanted:
            return access
        share = max(1, shares[name] * room // wanted)
        Notices().say(
            f"This machine's limit on open files (`ulimit -n`) allows '{name}' {share} calls at "
            f"once, not {shares[name]}."
        )
        return replace(access, concurrency=share * access.parallel_jobs)

    def _caller(self, name: str) -> ModelCaller:
        # Or every waiting call would load the model again, only to fail in the same way.
        if name in self._unusable:
            raise RetoldError(*self._unusable[name].problems)
        if name not in self._callers:
            if (note := self._settings.stop_note) and Path(note).exists():
                raise RetoldError(Problem(Path(note).read_text("utf-8").removeprefix("error: ")))
            access = self._within_open_files(name)
            try:
                self._callers[name] = ModelCaller(name, self._models[name], access, self.shared)
            except RetoldError as error:
                self._unusable[name] = error
                raise
        return self._callers[name]
