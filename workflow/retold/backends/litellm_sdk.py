"""Any other provider, through litellm, with its retries and its silent changes turned off."""

import asyncio
import json
import logging
import os
import warnings
from typing import Any

import msgspec
from msgspec.structs import replace

from retold.backends.wire import EXCHANGE, Exchange, Outgoing, connection_failure, listen
from retold.calls.credentials import Redactor, api_key
from retold.calls.failures import AttemptError
from retold.calls.records import Call, Message, RawReply
from retold.calls.replies import json_in
from retold.calls.usage import mapping
from retold.study.records import Access, Model

# Cohere's, Anthropic's, Bedrock's and Ollama's. litellm turns a value it does not know into "stop".
FINISH_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
SHAPES_KEPT = 1000


class LiteLLMConnection:
    def __init__(self, name: str, model: Model, access: Access) -> None:
        key = api_key(name, model, access)
        # Without these, litellm downloads tables from GitHub and reads any .env file.
        os.environ["LITELLM_OFFLINE_MODE"] = "true"
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        os.environ["LITELLM_MODE"] = "PRODUCTION"
        import litellm

        litellm.drop_params = litellm.modify_params = litellm.telemetry = False
        litellm.suppress_debug_info = True
        warnings.filterwarnings("ignore", module="pydantic")
        logging.getLogger("LiteLLM").disabled = True
        listen()
        self._litellm = litellm
        self._redactor = Redactor(key)
        self._timeout = access.timeout
        self._shapes: dict[bytes, Outgoing] = {}
        # Such a server must not get a provider's usual key. Azure's address is always given, and
        # any key there would turn off the sign-in through Entra.
        azure = model.model.startswith("azure/")
        own_server = model.base_url and not azure
        self._options = {
            "api_key": key or ("none" if own_server else None),
            "api_base": model.base_url,
            "timeout": access.timeout,
            "num_retries": 0,
            "max_retries": 0,
            "drop_params": False,
        }
        if azure and not key:
            self._options["azure_ad_token"] = os.environ.get("AZURE_AD_TOKEN") or None

    async def complete(self, call: Call) -> RawReply:
        return await self._exchange(call, Exchange())

    async def outgoing(self, call: Call) -> Outgoing:
        """litellm takes milliseconds to translate a call. So it is given stand-ins for the texts,
        once for each shape of call, unless it would alter a text."""
        messages = call.request.messages
        if messages[-1].role != "user" or not all(it.content.strip() for it in messages):
            return await self._translated(call)
        marks = [Message(it.role, f"retold-text-{at}") for at, it in enumerate(messages)]
        marked = replace(call, request=replace(call.request, messages=tuple(marks)))
        shape = msgspec.json.encode(marked.request)
        if shape not in self._shapes:
            self._shapes[shape] = await self._translated(marked)
        texts = {mark.content: it.content for mark, it in zip(marks, messages, strict=True)}
        sent = self._shapes[shape]._replace(body=_filled(self._shapes[shape].body, texts))
        if len(self._shapes) > SHAPES_KEPT:
            self._shapes.clear()
        # A text that litellm joined to another has no place of its own.
        return await self._translated(call) if "retold-text-" in repr(sent.body) else sent

    async def read(self, call: Call, body: RawReply) -> RawReply:
        return await self._exchange(call, Exchange(answer=json.dumps(body).encode()))

    async def _translated(self, call: Call) -> Outgoing:
        await self._exchange(call, exchange := Exchange(answer=b"{}"))
        request = exchange.request
        return Outgoing(str(request.url), dict(request.headers), _json(request.content))

    async def _exchange(self, call: Call, exchange: Exchange) -> RawReply:
        request, translated = call.request, None
        messages = msgspec.to_builtins(request.messages)
        listening = EXCHANGE.set(exchange)
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._litellm.acompletion(
                    model=request.model,
                    messages=msgspec.to_builtins(request.messages),
                    **request.settings | self._options,
                )
            translated = response.model_dump(warnings=False)
        except Exception as error:
            if exchange.response is None:
                raise self._failure(error, exchange) from None
        finally:
            EXCHANGE.reset(listening)
        if exchange.response is None:
            return self._redactor.reply(translated)
        if (answer := exchange.response).status_code >= 400:
            message = self._redactor.message(answer.text)
            raise AttemptError(message, answer.status_code, answer.headers)
        raw = _as_received(_json(answer.content), translated)
        sent = {
            name: value
            for name, value in _json(exchange.request.content).items()
            if value != messages
        }
        address = str(exchange.request.url.copy_with(query=None, userinfo=b""))
        own = mapping(raw.get("retold")) | {"sent": sent, "sent_to": address}
        return self._redactor.reply(raw | {"retold": own})

    def _failure(self, error: Exception, exchange: Exchange) -> AttemptError:
        if exchange.request is not None or isinstance(error, TimeoutError):
            return connection_failure(exchange.error or error, self._redactor)
        # Nothing was sent: litellm itself refused the model or a setting.
        message = self._redactor.message(str(error).partition("Traceback")[0])
        status = 401 if "Missing credentials" in message else getattr(error, "status_code", None)
        return AttemptError(message, status, unreached=(status or 500) >= 500)

    async def close(self) -> None:
        await self._litellm.close_litellm_async_clients()


def _as_received(received: RawReply, translated: RawReply | None) -> RawReply:
    """The server's own words where they are in OpenAI's shape, and else litellm's, mended."""
    if translated is None or received.get("error"):
        return received
    choices = received.get("choices")
    first = mapping(choices[0]) if isinstance(choices, list) and choices else {}
    # litellm gets some providers to follow a JSON schema through a tool call.
    if "choices" in received and not mapping(first.get("message")).get("tool_calls"):
        named = str(translated.get("model"))
        return received | ({"model": named} if named.endswith(str(received.get("model"))) else {})
    for choice in translated["choices"][:1]:
        reason = next(filter(None, map(received.get, FINISH_FIELDS)), None)
        if reason and reason != "tool_use":
            choice["native_finish_reason"] = reason
        output = received.get("output")
        for item in map(mapping, output if isinstance(output, list) else ()):
            for part in map(mapping, item.get("content") or ()):
                if part.get("type") == "refusal":
                    choice["message"]["refusal"] = part.get("refusal") or "Refused."
    return translated | {"retold": {"received": received}}


def _filled(value: Any, texts: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _filled(it, texts) for name, it in value.items()}
    if isinstance(value, list):
        return [_filled(it, texts) for it in value]
    return texts.get(value, value) if isinstance(value, str) else value


def _json(content: bytes) -> RawReply:
    try:
        return mapping(json_in(content))
    except (ValueError, RecursionError):
        return {}
