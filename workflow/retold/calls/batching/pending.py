"""The stored record of each batch whose replies are not yet in the store.

A record is written before its batch is sent, and removed only once every reply is stored. No call
that a record lists is sent again in any way. It holds no path, so it moves with its study.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from retold.calls.records import Call, Identity, Request, Task
from retold.calls.store import Store
from retold.core.files import digest, readable_json, write_atomically
from retold.errors import Problem, RetoldError
from retold.study.records import Access, Model

FORMAT = 1
# Every provider promises its answers within this time.
WINDOW = timedelta(hours=24)


class QueuedCall(Struct, frozen=True):
    """One line of a file of calls. `model` is the name in the config."""

    model: str
    key: str
    identity: Identity
    request: Request
    parents: tuple[str, ...] = ()

    def has_key(self, key: str) -> bool:
        return key == self.key == digest([self.identity, self.request])

    def call(self, task: Task | None = None) -> Call:
        return Call(self.key, self.identity, self.request, task or Task(), self.parents)


class SentBatch(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    # retold's name for it, which its files have.
    label: str
    # The provider's name for it. Blank until the provider is known to have accepted it.
    id: str = ""
    # The model's name in the config, and how it was reached.
    name: str
    model: Model
    access: Access
    draw_label: str = ""
    sent: datetime
    kept_days: int
    # The most that it could cost, in US dollars. A budget counts this until it is stored.
    reserved: float | None
    size: int
    # The uploaded file, by which a batch with no `id` is found again.
    file_id: str = ""
    # Where there is no such file: the provider's newest batches before it was sent, and later
    # ones that looked like it but proved to be somebody else's.
    before: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    # How many of the likeliest tokens were asked for, if the server allows fewer than usual.
    top_tokens: int | None = None
    # As the provider last said.
    answered: int = 0
    keys: tuple[str, ...]

    @property
    def due(self) -> datetime:
        return self.sent + WINDOW

    @property
    def kept_until(self) -> datetime:
        """After this, the provider may delete the replies."""
        return self.sent + timedelta(self.kept_days)


class BatchPendingError(RetoldError):
    """A reply must come by a batch. `queued` holds the lines of calls that are yet to be sent."""

    def __init__(self, queued: bytes = b"") -> None:
        cause = "Some replies are waiting in a provider's batch."
        super().__init__(Problem(cause, "`retold run` fetches them."))
        self.queued = queued


class PendingBatches:
    def __init__(self, store: Store) -> None:
        self.folder = store.root / "batches"

    def __iter__(self) -> Iterator[SentBatch]:
        """The oldest first. A copy that a syncing service makes has a longer name."""
        found = filter(None, map(_read, self.folder.glob(f"{'[0-9a-f]' * 16}.json")))
        return iter(sorted(found, key=lambda it: (it.sent, it.label)))

    def keys(self) -> set[str]:
        return {key for batch in self for key in batch.keys}

    def lock(self) -> FileLock:
        """Held while batches are sent or fetched. The system drops it if its owner is killed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock")

    def calls_file(self, label: str) -> Path:
        return self.folder / f"{label}.jsonl"

    def save(self, batch: SentBatch) -> SentBatch:
        write_atomically(self.folder / f"{batch.label}.json", readable_json(batch))
        return batch

    def remove(self, batch: SentBatch) -> None:
        (self.folder / f"{batch.label}.json").unlink(missing_ok=True)
        self.calls_file(batch.label).unlink(missing_ok=True)


def outbox_name(log: Path) -> str:
    """The name of the file in which the job with this log queues its calls."""
    return f"{log.parent.name}-{log.stem}.jsonl"


def damaged(path: Path, why: object) -> RetoldError:
    cause = f"This record of a pending batch is damaged: {why}."
    fix = "Restore it from a backup. If you delete the batch's files, its calls are bought again."
    return RetoldError(Problem(cause, fix, path))


def _read(path: Path) -> SentBatch | None:
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict[str, object])
        if msgspec.convert(content.get("format"), int) <= FORMAT:
            return msgspec.convert(content, SentBatch)
    except FileNotFoundError:
        # Another process has just stored its replies.
        return None
    except msgspec.DecodeError as error:
        raise damaged(path, error) from None
    raise RetoldError(Problem("A later version of retold stored this.", "Upgrade retold.", path))
