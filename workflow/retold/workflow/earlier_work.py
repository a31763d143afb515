"""Guards the replies that earlier results rest on. Snakemake itself never looks at the store."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from retold.calls.store import Store
from retold.errors import Problem, RetoldError
from retold.paths import RESPONSES, WORK

SHOWN = 20


class UsedReply(msgspec.Struct, gc=False):
    key: str | None = None


class UsedReplies(msgspec.Struct):
    """What a collecting job wrote, or one of a kind's later jobs."""

    responses: list[UsedReply] = []
    call_keys: list[str] = []


class EarlierWork:
    def __init__(self, directory: Path) -> None:
        self._store = Store(directory / RESPONSES)
        # For each reply in use, when the results that use it were written.
        self._used: dict[str, float] = {}
        for keys, written in _keys_in_use(directory / WORK):
            self._used |= dict.fromkeys(keys, written)

    def require_replies(self) -> None:
        """Stops a run that would draw a lost reply again, or build on one that was changed."""
        store, missing = self._store, []
        if displaced := list(store.displaced().items()):
            raise RetoldError(*(_displaced(*it) for it in displaced[:SHOWN]))
        for key, written in self._used.items():
            try:
                changed = store.path(key).stat().st_mtime > written
            except FileNotFoundError:
                missing.append(f"\n  {store.path(key)}")
                continue
            if changed:
                store.get(key)
        if missing:
            more = f"\n  and {len(missing) - SHOWN:,} more" if len(missing) > SHOWN else ""
            cause = f"Replies that earlier results use are missing:{''.join(missing[:SHOWN])}{more}"
            fix = "\nRestore them. To draw them again, and say so in your paper, delete results/."
            raise RetoldError(Problem(cause, fix))


def _displaced(path: Path, place: Path) -> Problem:
    cause = (
        "This looks like the copy or the placeholder that a syncing service left of a reply. "
        "The reply itself is missing, and would be paid for again."
    )
    return Problem(cause, f"Let the folder finish syncing, or move a copy to {place}.", path)


def _keys_in_use(work: Path) -> Iterator[tuple[list[str], float]]:
    """The keys in each job's file that can be read, with when it was written."""
    # Earlier releases listed a coder's keys in a file of their own.
    decoder = msgspec.json.Decoder(UsedReplies | list[str])
    for path in work.glob("*/[!.]*.json"):
        try:
            written, used = path.stat().st_mtime, decoder.decode(path.read_bytes())
        except (OSError, msgspec.DecodeError):
            continue
        if isinstance(used, UsedReplies):
            used = [row.key for row in used.responses if row.key] + used.call_keys
        yield used, written
