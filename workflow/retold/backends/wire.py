"""What really passed between an SDK and the server."""

from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from retold.calls.credentials import Redactor
from retold.calls.failures import AttemptError
from retold.calls.records import Call, Connection, RawReply

# By name, since httpx, httpx2 and aiohttp each have their own. OpenAI's SDK calls any lost
# connection a ConnectTimeout, so that one tells nothing.
NOTHING_SENT = {
    "ClientConnectorError",
    "ConnectionTimeoutError",
    "ConnectionRefusedError",
    "gaierror",
    "ProxyError",
}
JSON = {"content-type": "application/json"}
TIMED_OUT = {"TimeoutError", "ReadTimeout"}


class Outgoing(NamedTuple):
    """An HTTP request. The headers' names are in lower case."""

    url: str
    headers: Mapping[str, str]
    body: dict[str, Any]


class HostedConnection(Connection, Protocol):
    """The two halves of `complete` send nothing. A batch's calls and replies go through them."""

    async def outgoing(self, call: Call) -> Outgoing: ...

    async def read(self, call: Call, body: RawReply) -> RawReply: ...


@dataclass
class Exchange:
    """The last request of one attempt, and its response or its error."""

    request: Any = None
    response: Any = None
    error: Exception | None = None
    # If this is given, nothing is sent, and it is the body of the response.
    answer: bytes | None = None


EXCHANGE: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


def connection_failure(error: BaseException, redactor: Redactor) -> AttemptError:
    causes = list(_causes(error))
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    unreached = bool(kinds & NOTHING_SENT)
    if kinds & TIMED_OUT and not unreached:
        return AttemptError("The call timed out.", timed_out=True)
    said = next((str(cause) for cause in causes[1:] if str(cause)), str(error))
    return AttemptError(redactor.message(f"The connection failed: {said}"), unreached=unreached)


@cache
def listen() -> None:
    """litellm rewrites requests and replies, and for some providers has no hook that shows them.

    So its HTTP client's `send` is wrapped. It is unchanged wherever EXCHANGE is not set.
    """
    for library in ("httpx", "httpx2"):
        module = import_module(library)
        module.AsyncClient.send = _recorded(module.AsyncClient.send, module.Response)


def _recorded(send: Any, response_class: Any) -> Any:
    async def recorded(client: Any, request: Any, **options: Any) -> Any:
        exchange = EXCHANGE.get()
        if exchange is None or request.method != "POST":
            return await send(client, request, **options)
        if exchange.error and exchange.request.url == request.url:
            # litellm sends again after a broken connection, which the budget would not see.
            raise exchange.error
        exchange.request, exchange.response, exchange.error = request, None, None
        if exchange.answer is not None:
            exchange.response = response_class(
                200, content=exchange.answer, headers=JSON, request=request
            )
            return exchange.response
        try:
            response = await send(client, request, **options)
            await response.aread()
        except Exception as error:
            exchange.error = error
            raise
        exchange.response = response
        return response

    return recorded


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
