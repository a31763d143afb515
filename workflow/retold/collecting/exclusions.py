"""Marks the replies that the researcher set aside, whatever kind of experiment asked for them."""

from collections.abc import Mapping

from msgspec.structs import asdict

from retold.calls.records import PlannedCall, ReplySource, StoredCall

SET_ASIDE = "set aside by the researcher: "


class SetAside(StoredCall, frozen=True, kw_only=True):
    reason: str


class Excluding:
    def __init__(self, replies: ReplySource, reasons: Mapping[str, str]) -> None:
        self._replies, self._reasons = replies, reasons

    def has(self, ask: PlannedCall) -> bool:
        return self._replies.has(ask)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        stored = await self._replies.ask(ask)
        reason = self._reasons.get(stored.key)
        return SetAside(**asdict(stored), reason=reason) if reason else stored
