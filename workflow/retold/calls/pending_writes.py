"""A reply that has arrived is kept, even when the store cannot be written at that moment."""

import asyncio
import gzip
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from retold.calls.records import StoredCall
from retold.calls.store import Store, decode, encode
from retold.core.files import digest, write_atomically
from retold.core.progress import Notices
from retold.errors import Problem, RetoldError

PAUSE = 1.0
TRIES_WITH_A_COPY = 5
TRIES_WITHOUT = 900
# Windows gives each user a temporary folder, and every file the owner 0.
USER = os.getuid() if hasattr(os, "getuid") else 0


class PendingWrites:
    def __init__(self, store: Store) -> None:
        self._store, self._notices = store, Notices()
        # While there are any, no new call is sent.
        self.unwritten: set[str] = set()

    def recover(self) -> None:
        """Stores what an earlier run had to leave waiting."""
        for folder in filter(_is_own, self._waiting_places()):
            for copy in sorted(folder.glob("*.json.gz")):
                with suppress(FileNotFoundError):
                    self._store.put(decode(gzip.decompress(copy.read_bytes()), copy))
                    copy.unlink()

    async def keep(self, drawn: StoredCall) -> StoredCall:
        copy, tries = None, 0
        while True:
            try:
                stored = await asyncio.to_thread(self._store.put, drawn)
                break
            except OSError as error:
                self.unwritten.add(drawn.key)
                copy, tries = copy or self._copy(drawn), tries + 1
                cause = f"A reply cannot be written to {self._store.root}: {error.strerror}."
                if tries >= (TRIES_WITH_A_COPY if copy else TRIES_WITHOUT):
                    raise RetoldError(Problem(cause, _way_on(copy))) from None
                self._notices.say(f"{cause} It is held, and no new call is sent. Free some space.")
            await asyncio.sleep(PAUSE)
        self.unwritten.discard(drawn.key)
        if copy:
            copy.unlink(missing_ok=True)
        return stored

    def _copy(self, drawn: StoredCall) -> Path | None:
        for folder in self._waiting_places():
            with suppress(OSError):
                folder.mkdir(mode=0o700, exist_ok=True)
                if _is_own(folder):
                    copy = folder / f"{drawn.key}.json.gz"
                    write_atomically(copy, gzip.compress(encode(drawn)))
                    return copy
        return None

    def _waiting_places(self) -> list[Path]:
        root = self._store.root
        places = [root / "waiting"]
        with suppress(OSError):
            name = f"retold-waiting-{digest([USER, str(root.resolve())])[:16]}"
            places.append(Path(tempfile.gettempdir(), name))
        return places


def _is_own(folder: Path) -> bool:
    """The temporary folder is shared, and what another user left there is no reply of ours."""
    return folder.is_dir() and folder.lstat().st_uid == USER


def _way_on(copy: Path | None) -> str:
    fix = "Free some space, or mend the folder's permissions, and run the same command"
    if copy:
        return f"It is safe in {copy.parent}. {fix} on this machine: it is stored from there."
    return f"No other place could hold it either, so it is lost. {fix}."
