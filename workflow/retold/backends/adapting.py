"""Fits a request to its server as it is sent. The call's key stays that of the config's request."""

import re
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from retold.backends.wire import HostedConnection, Outgoing
from retold.calls.failures import AttemptError
from retold.calls.records import Call, RawReply, Request
from retold.calls.usage import mapping
from retold.study.records import Access, Model

# The most tokens that OpenAI's older models list for one position, and its newer ones and Azure.
TOP_TOKENS, FEW_TOP_TOKENS = 20, 5
ABOUT_TOP_TOKENS = re.compile(r"top_logprobs|logprobs.{0,40}\b20\b", re.IGNORECASE)


class Adapted:
    def __init__(
        self, connection: HostedConnection, name: str, model: Model, access: Access
    ) -> None:
        self._connection, self.name, self.model, self.access = connection, name, model, access
        self._top_tokens = TOP_TOKENS

    async def complete(self, call: Call) -> RawReply:
        sent = _fitted(call, self._top_tokens, "flex" if self.access.flex else None)
        try:
            return _noted(await self._connection.complete(sent), call, sent)
        except AttemptError as failure:
            too_many = failure.status in (400, 422) and ABOUT_TOP_TOKENS.search(failure.message)
            if not too_many or sent.request.settings.get("top_logprobs") != TOP_TOKENS:
                raise
            self._top_tokens = FEW_TOP_TOKENS
            return await self.complete(call)

    async def outgoing(self, call: Call) -> Outgoing:
        """What a batch sends for the call."""
        return await self._connection.outgoing(_fitted(call, self._top_tokens, "batch"))

    async def read(self, call: Call, body: RawReply, top_tokens: int | None) -> RawReply:
        """A reply from a batch, as `complete` would have returned it."""
        sent = _fitted(call, top_tokens or TOP_TOKENS, "batch")
        return _noted(await self._connection.read(sent, body), call, sent)

    async def close(self) -> None:
        await self._connection.close()


def _fitted(call: Call, top_tokens: int, tier: str | None) -> Call:
    settings = dict(_for_router(call.request))
    if settings.get("top_logprobs") == TOP_TOKENS:
        settings["top_logprobs"] = top_tokens
    if tier == "batch":
        settings.pop("service_tier", None)
    elif tier:
        settings["service_tier"] = tier
    return replace(call, request=replace(call.request, settings=settings))


def _noted(raw: RawReply, call: Call, sent: Call) -> RawReply:
    if sent.request.settings == call.request.settings or not isinstance(raw, dict):
        return raw
    own: dict[str, Any] = {"sent": sent.request.settings}
    # litellm's record of what it sent replaces that one, and has each provider's own names.
    if tier := sent.request.settings.get("service_tier"):
        own["service_tier"] = tier
    return raw | {"retold": own | mapping(raw.get("retold"))}


def is_router(address: str | None) -> bool:
    return f".{urlsplit(address or '').hostname}".endswith(".openrouter.ai")


def _for_router(request: Request) -> dict[str, Any]:
    """Unless it is told not to, OpenRouter drops any setting that the provider it picks lacks."""
    if not (is_router(request.endpoint) or request.model.startswith("openrouter/")):
        return request.settings
    settings = dict(request.settings)
    # Its providers list the limit under the older name, and would all be ruled out by the newer.
    if "max_completion_tokens" in settings:
        settings["max_tokens"] = settings.pop("max_completion_tokens")
    return settings | {"provider": {"require_parameters": True} | mapping(settings.get("provider"))}
