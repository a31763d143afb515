"""What a backend provides so that its calls can go in batches."""

from collections.abc import Sequence
from typing import IO, Any, Literal, NamedTuple, Protocol

from retold.calls.batching.pending import SentBatch
from retold.calls.failures import AttemptError
from retold.calls.records import Call, RawReply

# One request's reply as the provider wrote it, or its failure. None if it was never tried.
Result = RawReply | AttemptError | None
# A batch is `cut short` if it expired or was cancelled, and `failed` if it was turned down whole.
State = Literal["running", "completed", "cut short", "failed"]


class BatchTerms(NamedTuple):
    """A provider's limits on one batch, and how long it keeps the replies."""

    calls: int
    size: int
    kept_days: int


class RemoteBatch(NamedTuple):
    """A batch as its provider describes it."""

    id: str
    state: State
    answered: int = 0
    # Where its results are.
    files: Sequence[str] = ()
    # Why it failed.
    errors: str = ""
    # False for one that only resembles the batch that was looked for.
    certain: bool = True


class BatchService(Protocol):
    """Each method makes one attempt, and raises an `AttemptError` if that fails."""

    async def line(self, call: Call) -> bytes:
        """The call as a line of a batch. It holds just what an ordinary call would send."""
        ...

    async def prepare(self, batch: SentBatch, lines: IO[bytes]) -> SentBatch:
        """Costs nothing. Returns the record, with what `find` needs to recognise the batch."""
        ...

    async def create(self, batch: SentBatch, lines: IO[bytes]) -> str:
        """The one step that is billed, and must not be repeated blindly. Returns the batch's id."""
        ...

    async def find(self, batch: SentBatch) -> list[RemoteBatch]:
        """The provider's batches that could be this one, whose `create` got no answer."""
        ...

    async def newest(self) -> tuple[str, ...]:
        """The ids of the account's last few batches."""
        ...

    async def look(self, batch_id: str) -> RemoteBatch: ...

    async def cancel(self, batch_id: str) -> None: ...

    async def download(self, file: str, into: IO[bytes]) -> None: ...

    def result(self, line: dict[str, Any]) -> Result: ...

    async def read(self, batch: SentBatch, call: Call, body: RawReply) -> RawReply:
        """The reply as an ordinary call would have returned it."""
        ...

    async def close(self) -> None: ...
