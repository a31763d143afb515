"""Earlier releases sent a coder or a rater each text with its wrapper and its layout on."""

from typing import NamedTuple, TypeVar

from retold.calls.dispatcher import NotStoredError
from retold.calls.records import PlannedCall, ReplySource, StoredCall
from retold.calls.running import Unit

T = TypeVar("T")


class StoredOnly(NamedTuple):
    replies: ReplySource

    def has(self, ask: PlannedCall) -> bool:
        return self.replies.has(ask)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        if not self.has(ask):
            raise NotStoredError
        return await self.replies.ask(ask)


def unless_stored(earlier: Unit[T], current: Unit[T]) -> Unit[T]:
    """`current`, unless every reply that `earlier` needs has been paid for already."""

    async def unit(replies: ReplySource) -> T:
        try:
            return await earlier(StoredOnly(replies))
        except NotStoredError:
            return await current(replies)

    return unit
