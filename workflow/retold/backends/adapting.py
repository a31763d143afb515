"""Fits a request to its server as it is sent. The call's key stays that of the config's request."""

import re
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from retold.calls.failures import AttemptError
from retold.calls.records import Call, Connection, RawReply, Request
from retold.calls.usage import mapping

# The most tokens that OpenAI's older models list for one position, and its newer ones and Azure.
TOP_TOKENS, FEW_TOP_TOKENS = 20, 5
ABOUT_TOP_TOKENS = re.compile(r"top_logprobs|logprobs.{0,40}\b20\b", re.IGNORECASE)


class Adapted:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._top_tokens = TOP_TOKENS

    async def complete(self, call: Call) -> RawReply:
        settings = _for_router(call.request)
        if settings.get("top_logprobs") == TOP_TOKENS:
            settings = settings | {"top_logprobs": self._top_tokens}
        try:
            sent = replace(call, request=replace(call.request, settings=settings))
            raw = await self._connection.complete(sent)
        except AttemptError as failure:
            too_many = failure.status in (400, 422) and ABOUT_TOP_TOKENS.search(failure.message)
            if not too_many or settings.get("top_logprobs") != TOP_TOKENS:
                raise
            self._top_tokens = FEW_TOP_TOKENS
            return await self.complete(call)
        if settings == call.request.settings or not isinstance(raw, dict):
            return raw
        return raw | {"retold": {"sent": settings} | mapping(raw.get("retold"))}

    async def close(self) -> None:
        await self._connection.close()


def _for_router(request: Request) -> dict[str, Any]:
    """Unless it is told not to, OpenRouter drops any setting that the provider it picks lacks."""
    host = urlsplit(request.endpoint or "").hostname or ""
    if not (f".{host}".endswith(".openrouter.ai") or request.model.startswith("openrouter/")):
        return request.settings
    settings = dict(request.settings)
    # Its providers list the limit under the older name, and would all be ruled out by the newer.
    if "max_completion_tokens" in settings:
        settings["max_tokens"] = settings.pop("max_completion_tokens")
    return settings | {"provider": {"require_parameters": True} | mapping(settings.get("provider"))}
