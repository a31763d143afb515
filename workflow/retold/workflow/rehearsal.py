"""Sets the calls that a study lacks beside the paid replies that it no longer uses."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from retold.calls.keys import build_call
from retold.calls.reading import read_for
from retold.calls.records import Call, Choose, Identity, PlannedCall, Request, StoredCall
from retold.calls.store import Store
from retold.core import registry
from retold.core.files import digest
from retold.workflow.admission import CheckedStudy
from retold.workflow.walking import ask_everything, stand_in_for

# Parts of an identity that the researcher does not name: the lock's label, and a digest of turns.
NOT_NAMES = ("draws", "relay")


class Replacement(NamedTuple):
    """A call that would be paid for, and the stored reply whose place it would take."""

    model: str
    call: Call
    stored: StoredCall
    # What the call would send if it had the stored reply's names.
    request: Request

    @property
    def renamed(self) -> dict[str, tuple[object, object]]:
        """Each name that differs, as it was and as it is."""
        old, new = self.stored.identity, self.call.identity
        fields = (it for it in old | new if it not in NOT_NAMES and old.get(it) != new.get(it))
        return {it: (old.get(it, ""), new.get(it, "")) for it in fields}

    @property
    def resettled(self) -> dict[str, tuple[object, object]]:
        """Each setting that differs, as it was and as it is."""
        old, new = _settings(self.stored.request), _settings(self.request)
        return {it: (old.get(it), new.get(it)) for it in old | new if old.get(it) != new.get(it)}


class Rehearsal:
    """One walk through a study, in which an `unused` reply answers a call that it fits."""

    def __init__(
        self, checked: CheckedStudy, store: Store, unused: Iterable[StoredCall] = ()
    ) -> None:
        self._checked, self._store = checked, store
        self._unused: dict[str, dict[str, StoredCall]] = defaultdict(dict)
        for stored in unused:
            self._unused[_likeness(stored)][stored.key] = stored
        # For the key of each stored reply that is used as things stand, the calls that use it.
        self.used: dict[str, dict[str, Call]] = defaultdict(dict)
        # By the call's key: those that send just what an unused reply was sent, and the rest.
        self.same: dict[str, Replacement] = {}
        self.missing: dict[str, PlannedCall] = {}

    def run(self, directory: Path) -> "Rehearsal":
        study = self._checked.study
        ready = {
            name: design
            for name, design in study.experiments.items()
            if all((directory / path).exists() for path in design.downloads())
        }
        checked = self._checked.with_study(replace(study, experiments=ready))
        asyncio.run(ask_everything(checked, directory, self))
        return self

    @property
    def answers(self) -> set[str]:
        """The keys of the replies that are used, or could be kept."""
        return {*self.used, *(it.stored.key for it in self.same.values())}

    def has(self, ask: PlannedCall) -> bool:
        return self._store.has(self._call(ask))

    async def ask(self, ask: PlannedCall) -> StoredCall:
        call = self._call(ask)
        if stored := self._store.reply_to(call):
            self.used[stored.key][call.key] = call
        elif found := self.same.get(call.key) or self._take_same(ask, call):
            self.same[call.key], stored = found, found.stored
        else:
            if is_paid(call.request):
                self.missing[call.key] = ask
            return stand_in_for(call)
        return read_for(ask.task, stored)

    def replacements(self) -> list[Replacement]:
        """The missing calls that ask what an unused reply answers, though not in the same way."""
        found = []
        for ask in self.missing.values():
            call = self._call(ask)
            # A reply that was cut, empty or blocked is no loss when the settings are mended.
            alike = [it for it in self._alike(ask, call) if it.stored.reply.status == "ok"]
            nearest = min(alike, key=lambda it: (len(it.resettled), len(it.renamed)), default=None)
            # With the same names and settings, other words mean that a text was edited. But the
            # order of a list to choose from is drawn by the study's seed.
            shuffled = isinstance(ask.task.answer_format, Choose)
            if nearest and (nearest.renamed or nearest.resettled or shuffled):
                found.append(nearest)
                del self._unused[_likeness(call)][nearest.stored.key]
        return found

    def _call(self, ask: PlannedCall) -> Call:
        study = self._checked.study
        return build_call(ask, study.models[ask.model], study.seed, self._checked.draw_label)

    def _alike(self, ask: PlannedCall, call: Call) -> list[Replacement]:
        unused = self._unused.get(_likeness(call), {}) if self._unused else {}
        return [
            Replacement(ask.model, call, it, self._request_at(it.identity, ask))
            for it in unused.values()
            if it.key not in self.used
        ]

    def _request_at(self, identity: Identity, ask: PlannedCall) -> Request:
        return self._call(replace(ask, identity=identity)).request

    def _take_same(self, ask: PlannedCall, call: Call) -> Replacement | None:
        same = [
            it for it in self._alike(ask, call) if digest(it.request) == digest(it.stored.request)
        ]
        nearest = min(same, key=lambda it: len(it.renamed), default=None)
        if nearest:
            del self._unused[_likeness(call)][nearest.stored.key]
        return nearest


def is_paid(request: Request) -> bool:
    """In money, or in a local model's time."""
    return not registry.backend(request.backend).simulated


def _likeness(call: Call | StoredCall) -> str:
    """Equal for calls with the same numbers (of chain, step or repeat) and the same words.

    The words may be in any order, since names and settings decide the order of options.
    """
    numbers = {name: it for name, it in call.identity.items() if isinstance(it, int)}
    words = sorted(word for message in call.request.messages for word in message.content.split())
    return digest([numbers, words])


def _settings(request: Request) -> dict[str, object]:
    """By their names in the config."""
    settings = dict(request.settings)
    # A local model is sent the options themselves, which are part of the question.
    for options in ("choose", "verdicts"):
        if settings.pop(options, None):
            settings["constrained"] = True
    if settings.pop("logprobs", None) and settings.pop("top_logprobs", None):
        settings["probabilities"] = True
    if "max_completion_tokens" in settings:
        settings["max_tokens"] = settings.pop("max_completion_tokens")
    elif "max_tokens" in settings and request.endpoint:
        settings["max_tokens_parameter"] = "max_tokens"
    own = {"backend": request.backend, "model": request.model, "revision": request.revision}
    return own | {"base_url": request.endpoint} | settings
