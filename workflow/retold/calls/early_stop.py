"""Stops a job before it pays for the rest, when most of a model's first replies cannot be used.

In each experiment, a model's calls of one role (answers, verdicts) begin with a trial, as do its
codes: a few calls, spread evenly over the design, go first while the others wait. Stored replies
count towards it, but only a new call is ever held up or stopped.

For a model that takes batches, a trial's calls are ordinary ones, and are made only where so many
calls wait for them that a hopeless batch would be dear.
"""

import asyncio
import heapq
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import comb
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar
from zlib import crc32

from msgspec.structs import replace

from retold.calls.advice import unusable_replies
from retold.calls.backend import backend_of
from retold.calls.dispatcher import Dispatcher
from retold.calls.records import PlannedCall, Reply, ReplySource, Request, StoredCall
from retold.calls.store import FORMAT
from retold.study.records import Access

T = TypeVar("T")
AnyUnit = Callable[[ReplySource], Awaitable[Any]]
# From a unit's result and a call's key to the reason why that call's reply was of no use.
ProblemOf = Callable[[Any, str], str | None]
# A reply is `cut` if it is truncated or empty, and `lost` if it is unusable for another reason.
Outcome = Literal["usable", "cut", "lost"]

LONGEST_TRIAL = 60
# A trial stops the job if a sound study would lose as many replies with at most this chance.
FALSE_ALARM = 3e-4
# What a sound study may lose, as when one version out of two is always refused.
SOUND_LOSS = 0.5
FEWEST_PLAIN, NEARLY_ALL = 8, 0.9
# It ends well once a model with this share of usable replies would seldom have done so well.
POOR_SHARE, SELDOM = 0.25, 0.02
# So that one question which is always refused cannot fill a trial.
CALLS_OF_ONE_UNIT = 2
MOST_STORED_CANDIDATES = 5000
# The calls that a trial will probably not need are chosen among this many.
HASTY_CHOICE = 32
# A batch with no more calls than this goes untried. A larger one is tried a few calls at a time.
SMALL_BATCH, TRIED_AT_ONCE = 200, 3
# Turns of the event loop that a unit may take from one call to its next.
TURNS_TO_ASK = 10
NO_REPLY = StoredCall(
    FORMAT, "", {}, Request("", None, "", None, (), {}), Reply("empty", ""), {}, None, "", 0
)


@cache
def chance_of_at_least(count: int, out_of: int, rate: float) -> float:
    terms = range(count, out_of + 1)
    return sum(comb(out_of, n) * rate**n * (1 - rate) ** (out_of - n) for n in terms)


def is_hopeless(outcomes: Sequence[Outcome], one_prompt: bool) -> bool:
    unusable = len(outcomes) - outcomes.count("usable")
    # No version that is refused can explain these, so fewer of them will do.
    plain = unusable if one_prompt else outcomes.count("cut")
    if plain >= max(FEWEST_PLAIN, NEARLY_ALL * len(outcomes)):
        return True
    return chance_of_at_least(unusable, len(outcomes), SOUND_LOSS) < FALSE_ALARM


def is_sound(outcomes: Sequence[Outcome]) -> bool:
    chance = chance_of_at_least(outcomes.count("usable"), len(outcomes), POOR_SHARE)
    return chance < SELDOM or len(outcomes) >= LONGEST_TRIAL


@dataclass(eq=False)
class Candidate:
    """A call that a trial may choose."""

    ask: PlannedCall
    unit: "WatchedUnit"
    may_go: asyncio.Event = field(default_factory=asyncio.Event)
    stored: StoredCall | None = None
    failed: bool = False
    chosen: bool = False
    # Blank if the reply is usable, and None until it is read.
    problem: str | None = None

    def __post_init__(self) -> None:
        ask = self.ask
        prompt = ask.messages[-1].content
        self.levels: list[Hashable] = [*ask.identity.items(), *ask.messages, ask.temperature]
        # A prompt's two ends tell which template made it.
        self.levels += [prompt[:40], prompt[-40:]]
        # Any order but the design's, in which a sheet's hardest items may come first.
        self.lot = crc32(repr(self.levels).encode())


class Trial:
    def __init__(self, at_once: int, batched: bool = False) -> None:
        self._batched = batched
        self.candidates: list[Candidate] = []
        self.passed = False
        self._at_once = at_once
        self._chosen: list[Candidate] = []
        self._levels: Counter[Hashable] = Counter()
        self._units: Counter[WatchedUnit] = Counter()

    async def advance(self, problem_of: ProblemOf, idle: bool) -> list[Candidate]:
        """Lets further calls go, or returns the replies which show that they should not."""
        while any(not it.may_go.is_set() for it in self.candidates):
            outcomes: list[Outcome] = []
            sent = [it for it in self._chosen if not it.failed]
            one_prompt = len({it.ask.messages for it in (*sent, *self.candidates)}) == 1
            # In the order of sending, since refusals come back sooner than answers do.
            for it in sent:
                if not it.stored:
                    break
                if it.problem is None:
                    it.problem = await it.unit.problem(it.ask, it.stored, problem_of)
                cut = it.stored.reply.status in ("truncated", "empty")
                outcomes.append("usable" if not it.problem else "cut" if cut else "lost")
                if is_hopeless(outcomes, one_prompt):
                    return sent[: len(outcomes)]
                if is_sound(outcomes):
                    self.end()
                    return []
            in_hand, hopeful = len(outcomes), set(outcomes) == {"usable"}
            # As many go as would be needed to stop, even if every one of them were unusable.
            while len(outcomes) < LONGEST_TRIAL and not is_hopeless(outcomes, one_prompt):
                outcomes.append("cut")
            room = max(len(outcomes), self._at_once) - len(sent)
            if self._batched:
                room = 0 if sent[in_hand:] else min(room, TRIED_AT_ONCE)
                if not sent[in_hand:] and self._is_small():
                    self.end()
                    return []
            chosen = list(filter(None, (self._choose(idle) for _ in range(room))))
            if hopeful and not self._batched:
                # The rest of the longest trial goes too, so that a sound study loses no time.
                more = range(LONGEST_TRIAL - len(sent) - len(chosen))
                chosen += filter(None, (self._choose(idle, HASTY_CHOICE) for _ in more))
            if not any(it.stored or it.failed for it in chosen):
                break
            idle = idle and all(it.stored or it.failed for it in chosen)
        return []

    def _is_small(self) -> bool:
        """Whether no stored reply is left to read, and few calls wait."""
        return len(self.candidates) <= SMALL_BATCH and not any(it.stored for it in self.candidates)

    def _choose(self, idle: bool, among: int | None = None) -> Candidate | None:
        """The call whose story, version, persona and so on have been tried the least."""
        allowed = [it for it in self.candidates if idle or self._units[it.unit] < CALLS_OF_ONE_UNIT]
        if self._batched and (free := [it for it in self.candidates if it.stored]):
            allowed = [it for it in allowed if it.stored] or free
        elif self._batched and self._is_small():
            return None
        if not allowed:
            return None
        if among:
            allowed = heapq.nsmallest(among, allowed, key=attrgetter("lot"))
        tried = self._levels.__getitem__
        chosen = min(allowed, key=lambda it: (sum(map(tried, it.levels)), it.lot))
        self.candidates.remove(chosen)
        self._chosen.append(chosen)
        self._levels.update(chosen.levels)
        self._units[chosen.unit] += 1
        chosen.chosen = True
        chosen.may_go.set()
        return chosen

    def end(self) -> None:
        """Lets every call go."""
        for it in self.candidates:
            it.may_go.set()
        self.passed, self.candidates = True, []


class EarlyStop:
    """One job's trials. Without `problem_of` there are none."""

    def __init__(self, dispatcher: Dispatcher, problem_of: ProblemOf | None) -> None:
        self.dispatcher, self._problem_of = dispatcher, problem_of
        # By model, experiment and role.
        self._trials: dict[tuple[str, str, str], Trial | None] = {}
        self._changed = asyncio.Event()
        self._held = 0
        # By experiment.
        self._under_way: Counter[str] = Counter()

    async def beside(self, work: Awaitable[T]) -> T:
        """Holds the trials while the job's units run."""
        if not self._problem_of:
            return await work
        trials = asyncio.create_task(self._hold_trials(self._problem_of))
        shared = self.dispatcher.shared
        # If they fail, the calls that they hold must not wait for ever.
        trials.add_done_callback(
            lambda _: trials.cancelled() or shared.stopping or shared.cancel_units()
        )
        try:
            return await work
        finally:
            if not trials.cancel():
                trials.result()

    async def _hold_trials(self, problem_of: ProblemOf) -> None:
        while True:
            await self._changed.wait()
            # Every unit that can ask for a call has done so before any call is chosen.
            while self._changed.is_set():
                self._changed.clear()
                for _ in range(TURNS_TO_ASK):
                    await asyncio.sleep(0)
            for (name, experiment, _), trial in list(self._trials.items()):
                idle = not self._under_way[experiment]
                if trial and (read := await trial.advance(problem_of, idle)):
                    lost = [(it.problem, it.stored) for it in read if it.problem and it.stored]
                    model = self.dispatcher.models[name]
                    raise self.dispatcher.shared.stop(
                        unusable_replies(name, model, experiment, lost, len(read))
                    )

    async def ask(self, ask: PlannedCall, unit: "WatchedUnit") -> StoredCall:
        experiment = str(ask.identity.get("experiment", ""))
        trial = self._trial_of(ask, experiment)
        if trial and self.dispatcher.is_pending(ask):
            # An earlier run held this trial.
            trial.end()
            trial = None
        candidate = Candidate(ask, unit) if trial else None
        if trial and candidate:
            if self.dispatcher.has(ask):
                candidate.may_go.set()
            if not candidate.may_go.is_set() or len(trial.candidates) < MOST_STORED_CANDIDATES:
                trial.candidates.append(candidate)
            await self._hold(candidate)
        self._under_way[experiment] += 1
        stored = None
        try:
            stored = await self.dispatcher.ask(ask, bool(candidate and candidate.chosen))
            return stored
        finally:
            self._under_way[experiment] -= 1
            if candidate:
                candidate.stored, candidate.failed = stored, stored is None
            if self._held:
                self._changed.set()

    async def _hold(self, candidate: Candidate) -> None:
        if not candidate.may_go.is_set():
            self._held += 1
            self._changed.set()
            try:
                await candidate.may_go.wait()
            except asyncio.CancelledError:
                candidate.failed = True
                candidate.may_go.set()
                raise
            finally:
                self._held -= 1

    def _trial_of(self, ask: PlannedCall, experiment: str) -> Trial | None:
        """None if the call is free to go."""
        name = ask.model, experiment, ask.task.role
        if name not in self._trials:
            model, settings = self.dispatcher.models[ask.model], self.dispatcher.run_settings
            access = settings.access.get(ask.model, Access())
            tried = self._problem_of and access.stop_early and not settings.offline
            # A local model would lose more time on a small batch than a trial can save.
            at_once = access.batch_size if backend_of(model).in_process else 0
            new = Trial(at_once, self.dispatcher.is_batched(ask.model))
            self._trials[name] = new if tried and not model.simulated else None
        trial = self._trials[name]
        return None if trial is None or trial.passed else trial


class WatchedUnit:
    """Where one unit, such as a chain, gets its replies."""

    def __init__(self, early_stop: EarlyStop, unit: AnyUnit) -> None:
        self._early_stop, self._unit = early_stop, unit
        self._answered: list[tuple[PlannedCall, StoredCall]] = []

    def has(self, ask: PlannedCall) -> bool:
        return self._early_stop.dispatcher.has(ask)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        stored = await self._early_stop.ask(ask, self)
        self._answered.append((ask, stored))
        return stored

    async def problem(self, ask: PlannedCall, stored: StoredCall, read: ProblemOf) -> str:
        """Only the unit knows how to read a reply, and it may be far from its end. So it is run
        again, on the replies that it has had so far."""
        result = await self._unit(RepliesSoFar([(ask, stored), *self._answered]))
        return read(result, stored.key) or ""


class RepliesSoFar(NamedTuple):
    """Calls no model: a reply that has not come is empty."""

    answered: list[tuple[PlannedCall, StoredCall]]

    def has(self, ask: PlannedCall) -> bool:
        return any(ask == known for known, _ in self.answered)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        # Whichever model is asked, so that a vote of several coders is the first one's alone.
        same = (it for known, it in self.answered if replace(known, model=ask.model) == ask)
        return next(same, NO_REPLY)
