"""OpenAI, or any server that speaks its chat API, through OpenAI's SDK."""

import asyncio
from typing import Any

import httpx2
import msgspec
import openai

from retold.backends.addresses import proxy_for, ssl_context
from retold.backends.wire import Outgoing, connection_failure
from retold.calls.backend import backend_of
from retold.calls.credentials import Redactor, api_key
from retold.calls.failures import AttemptError
from retold.calls.records import Call, RawReply
from retold.calls.replies import json_in
from retold.study.records import Access, Model


class OpenAIConnection:
    def __init__(self, name: str, model: Model, access: Access) -> None:
        key = api_key(name, model, access)
        self._redactor = Redactor(key)
        self._timeout = access.timeout
        address = model.base_url or backend_of(model).default_endpoint or ""
        client = openai.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=access.concurrency),
            # The SDK fails on a proxy of a kind that it lacks, even one that this call skips.
            trust_env=False,
            proxy=proxy_for(name, address),
            verify=ssl_context(),
        )
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=address,
            max_retries=0,
            timeout=access.timeout,
            http_client=client,
        )

    async def complete(self, call: Call) -> RawReply:
        try:
            # The SDK's time-out is for each read, so a server that trickles would outlast it.
            async with asyncio.timeout(self._timeout):
                # `post` sends and returns the JSON untouched, so what is stored is what was said.
                response = await self._client.post(
                    "/chat/completions", body=_body(call), cast_to=httpx2.Response
                )
            return self._redactor.reply(json_in(response.content))
        except openai.APIStatusError as error:
            message = self._redactor.message(error.response.text)
            raise AttemptError(message, error.status_code, error.response.headers) from None
        except (openai.APIConnectionError, TimeoutError) as error:
            raise connection_failure(error, self._redactor) from None
        except ValueError:
            raise AttemptError("The server's answer was not JSON.") from None

    async def outgoing(self, call: Call) -> Outgoing:
        url = f"{str(self._client.base_url).rstrip('/')}/chat/completions"
        return Outgoing(url, {"authorization": f"Bearer {self._client.api_key}"}, _body(call))

    async def read(self, call: Call, body: RawReply) -> RawReply:
        return self._redactor.reply(body)

    async def close(self) -> None:
        await self._client.close()


def _body(call: Call) -> dict[str, Any]:
    request = call.request
    messages = msgspec.to_builtins(request.messages)
    return {"model": request.model, "messages": messages} | request.settings
