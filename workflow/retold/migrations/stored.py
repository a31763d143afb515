"""Which experiments and models of a study have replies that an earlier release drew."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from retold.calls.store import FORMAT_OF_TURNS, Store
from retold.core.files import read_json, write_atomically
from retold.errors import RetoldError
from retold.paths import RESPONSES, RUN_STATE
from retold.study.seeds import holds_seed

CACHE = RUN_STATE / "earlier-replies.json"
# The format is on a reply's second line.
HEAD_BYTES = 120
FORMAT_LINE = re.compile(rb'"format": (\d+)')


class EarlierReplies(msgspec.Struct, frozen=True):
    experiments: set[str] = set()
    # As their providers name them.
    models: set[str] = set()
    seeded_models: set[str] = set()
    stories: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self.models)


def stored_by_release(directory: Path) -> EarlierReplies:
    """Only the folders of the store that have changed since the last time are read."""
    store, cached = Store(directory / RESPONSES), {}
    with suppress(OSError, msgspec.DecodeError):
        cached = read_json(directory / CACHE, dict[str, EarlierReplies])
    stamps = {f"{it.name} {it.stat().st_mtime_ns}": it for it in store.folders()}
    found = {
        stamp: cached[stamp] if stamp in cached else _in_folder(store, folder)
        for stamp, folder in stamps.items()
    }
    if found != cached and (directory / RUN_STATE).is_dir():
        with suppress(OSError):
            write_atomically(directory / CACHE, msgspec.json.encode(found))
    return EarlierReplies(
        {name for it in found.values() for name in it.experiments},
        {name for it in found.values() for name in it.models},
        {name for it in found.values() for name in it.seeded_models},
        {name for it in found.values() for name in it.stories},
    )


def _in_folder(store: Store, folder: Path) -> EarlierReplies:
    found = EarlierReplies()
    for key in store.keys_in(folder):
        # A damaged reply is reported by whatever needs it.
        with suppress(OSError, RetoldError), store.path(key).open("rb", buffering=0) as stream:
            version = FORMAT_LINE.search(stream.read(HEAD_BYTES))
            call = store.get(key) if version and int(version[1]) < FORMAT_OF_TURNS else None
            if call and call.is_data:
                found.experiments.add(str(call.identity.get("experiment", "")))
                found.stories.add(str(call.identity.get("story", "")))
                found.models.add(call.request.model)
                if holds_seed(call.request.settings):
                    found.seeded_models.add(call.request.model)
    return found
