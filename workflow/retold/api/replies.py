"""The replies that are stored so far. It can be asked again and again while a run goes on."""

from dataclasses import dataclass
from heapq import nlargest
from pathlib import Path

from retold.api.planning import total
from retold.calls.records import StoredCall
from retold.calls.store import Store
from retold.core import registry
from retold.paths import RESPONSES
from retold.workflow.jobs.prompts import place_of


@dataclass(frozen=True)
class LatestReply:
    model: str
    place: str
    text: str
    simulated: bool


@dataclass(frozen=True)
class Stored:
    replies: int
    # In US dollars. None if a price is unknown.
    spent: float | None
    # The newest comes first.
    latest: tuple[LatestReply, ...]


class ReplyWatcher:
    """Reads each reply once, however often it is asked."""

    def __init__(self, directory: str | Path = ".") -> None:
        self._store = Store(Path(directory) / RESPONSES)
        self._read: dict[str, tuple[str, float | None]] = {}

    def look(self, latest: int = 3) -> Stored:
        keys = list(self._store.keys())
        for call in filter(None, map(self._store.get, set(keys).difference(self._read))):
            self._read[call.key] = call.created, call.cost
        seen = {key: self._read[key] for key in keys if key in self._read}
        newest = map(self._store.get, nlargest(latest, seen, key=lambda key: seen[key][0]))
        shown = (
            LatestReply(
                it.request.model,
                place_of(it.identity | {"draws": ""}),
                it.reply.text,
                _is_simulated(it),
            )
            for it in filter(None, newest)
        )
        return Stored(len(seen), total(cost for _, cost in seen.values()), tuple(shown))


def _is_simulated(call: StoredCall) -> bool:
    return bool(registry.backend(call.request.backend).simulated)
