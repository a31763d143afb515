"""Providers' batch interfaces, through their own SDKs and with those SDKs' retries off.

Requests and replies pass as plain JSON, as they do in an ordinary call. The address and the key are
those that an ordinary call to the model would use.
"""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any
from urllib.parse import parse_qsl, quote, urlsplit

import httpx2
from msgspec.structs import replace

from retold.backends.adapting import Adapted
from retold.backends.addresses import proxy_for, ssl_context
from retold.backends.wire import Outgoing, connection_failure
from retold.calls import health
from retold.calls.batching.pending import SentBatch
from retold.calls.batching.service import RemoteBatch, Result, State
from retold.calls.credentials import Redactor
from retold.calls.failures import AttemptError
from retold.calls.keys import build_call
from retold.calls.records import Call, PlannedCall, RawReply, Task
from retold.calls.replies import json_in
from retold.calls.sending import PROBE
from retold.calls.usage import mapping

PAGE = 100
# Azure checks an uploaded file before it can be used.
FILE_CHECKS = 40
ENDINGS: dict[str, State] = {
    "completed": "completed",
    "failed": "failed",
    "expired": "cut short",
    "cancelled": "cut short",
}


class SdkBatches:
    """What OpenAI's and Anthropic's SDKs have in common."""

    library: str
    PATH = "/batches"

    def __init__(self, connection: Adapted) -> None:
        self._connection, self._sdk = connection, import_module(self.library)
        self._client: Any = None
        self._redactor = Redactor(None)

    async def read(self, batch: SentBatch, call: Call, body: RawReply) -> RawReply:
        return await self._connection.read(call, body, batch.top_tokens)

    async def newest(self) -> tuple[str, ...]:
        page = await self._ask("get", self.PATH, options={"params": {"limit": 20}})
        return tuple(it["id"] for it in page.get("data") or ())

    async def look(self, batch_id: str) -> RemoteBatch:
        return self._remote(await self._ask("get", f"{self.PATH}/{_quoted(batch_id)}"))

    async def cancel(self, batch_id: str) -> None:
        await self._ask("post", f"{self.PATH}/{_quoted(batch_id)}/cancel")

    async def download(self, file: str, into: IO[bytes]) -> None:
        client = await self._connected()
        with self._failures():
            response = await client.get(file, cast_to=httpx2.Response, stream=True)
            try:
                async for chunk in response.aiter_bytes():
                    into.write(chunk)
            finally:
                await response.aclose()

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _client_like(self, ordinary: Outgoing, key: str, **options: Any) -> Any:
        raise NotImplementedError

    def _remote(self, batch: dict[str, Any]) -> RemoteBatch:
        raise NotImplementedError

    async def _connected(self) -> Any:
        if self._client is None:
            connection, access = self._connection, self._connection.access
            ask = PlannedCall(connection.name, PROBE, {}, Task())
            ordinary = await connection.outgoing(build_call(ask, connection.model, 0, ""))
            headers = ordinary.headers
            key = headers.get("api-key") or headers.get("x-api-key") or headers["authorization"]
            self._redactor = Redactor(key := key.removeprefix("Bearer "))
            http = self._sdk.DefaultAsyncHttpxClient(
                trust_env=False,
                proxy=proxy_for(connection.name, ordinary.url),
                verify=ssl_context(),
            )
            self._client = self._client_like(
                ordinary, key, max_retries=0, timeout=access.timeout, http_client=http
            )
        return self._client

    async def _ask(self, method: str, path: str, **given: Any) -> dict[str, Any]:
        client = await self._connected()
        with self._failures():
            response = await getattr(client, method)(path, cast_to=httpx2.Response, **given)
            answer = json_in(response.content)
        if not isinstance(answer, dict) or (answer.get("error") and "id" not in answer):
            raise AttemptError(self._redactor.message(response.text))
        return answer

    async def _listed(self, cursor: str) -> AsyncIterator[dict[str, Any]]:
        """All the account's batches, the newest first."""
        query: dict[str, object] = {"limit": PAGE}
        while True:
            page = await self._ask("get", self.PATH, options={"params": query})
            for it in (found := _field(page, "data")):
                yield it
            if not page.get("has_more") or not found or query.get(cursor) == found[-1]["id"]:
                return
            query[cursor] = found[-1]["id"]

    def _failure(self, error: object, status: int | None) -> AttemptError:
        return AttemptError(self._redactor.message(json.dumps(error, ensure_ascii=False)), status)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._sdk.APIStatusError as error:
            message = self._redactor.message(error.response.text)
            raise AttemptError(message, error.status_code, error.response.headers) from None
        except (self._sdk.APIConnectionError, httpx2.HTTPError) as error:
            raise connection_failure(error, self._redactor) from None
        except ValueError:
            raise AttemptError("The server's answer was not JSON.") from None


class OpenAIBatches(SdkBatches):
    """OpenAI, Azure, and servers that imitate them."""

    library = "openai"

    async def line(self, call: Call) -> bytes:
        sent = await self._connection.outgoing(call)
        deployment = self._connection.access.batch_deployment
        body = sent.body | ({"model": deployment} if deployment else {})
        line = {"custom_id": call.key, "method": "POST", "url": _endpoint(sent), "body": body}
        return _encoded(line)

    async def prepare(self, batch: SentBatch, lines: IO[bytes]) -> SentBatch:
        client = await self._connected()
        lines.seek(0)
        with self._failures():
            named = (f"retold-{batch.label}.jsonl", lines, "application/jsonl")
            response = await client.files.with_raw_response.create(file=named, purpose="batch")
            file = mapping(json_in(response.content))
        for checks in range(1, FILE_CHECKS):
            if file.get("status") not in ("pending", "running"):
                break
            await health.pause(health.backoff(checks))
            file = await self._ask("get", f"/files/{_quoted(_field(file, 'id'))}")
        return replace(batch, file_id=_field(file, "id"))

    async def create(self, batch: SentBatch, lines: IO[bytes]) -> str:
        lines.seek(0)
        body = {"input_file_id": batch.file_id, "endpoint": json.loads(lines.readline())["url"]}
        labelled = body | {"completion_window": "24h", "metadata": {"retold": batch.label}}
        return str(_field(await self._ask("post", "/batches", body=labelled), "id"))

    async def find(self, batch: SentBatch) -> list[RemoteBatch]:
        async for it in self._listed("after"):
            labelled = mapping(it.get("metadata")).get("retold") == batch.label
            if labelled or it.get("input_file_id") == batch.file_id:
                return [self._remote(it)]
        return []

    def result(self, line: dict[str, Any]) -> Result:
        response, error = mapping(line.get("response")), line.get("error")
        body, status = response.get("body"), response.get("status_code")
        if mapping(error).get("code") in ("batch_expired", "batch_cancelled"):
            return None
        if isinstance(body, str):
            try:
                body = json_in(body.encode(errors="replace"))
            except ValueError:
                body = {"error": body}
        if isinstance(status, int) and status >= 400:
            return self._failure(body or error, status)
        return mapping(body) or {"error": error}

    def _client_like(self, ordinary: Outgoing, key: str, **options: Any) -> Any:
        address = urlsplit(ordinary.url)
        root = address._replace(query="").geturl().removesuffix(_endpoint(ordinary)[3:])
        if version := dict(parse_qsl(address.query)).get("api-version"):
            options["api_key" if "api-key" in ordinary.headers else "azure_ad_token"] = key
            root = root.partition("/deployments/")[0]
            return self._sdk.AsyncAzureOpenAI(base_url=root, api_version=version, **options)
        return self._sdk.AsyncOpenAI(base_url=root, api_key=key, **options)

    def _remote(self, batch: dict[str, Any]) -> RemoteBatch:
        status, errors = _field(batch, "status"), batch.get("errors")
        files = filter(None, (batch.get("output_file_id"), batch.get("error_file_id")))
        return RemoteBatch(
            _field(batch, "id"),
            ENDINGS.get(status, "running"),
            mapping(batch.get("request_counts")).get("completed") or 0,
            [f"/files/{_quoted(it)}/content" for it in files],
            str(self._failure(mapping(errors).get("data", errors), None)) if errors else "",
        )


class XAIBatches(OpenAIBatches):
    """xAI takes OpenAI's file, but has its own records, which litellm translates."""

    async def create(self, batch: SentBatch, lines: IO[bytes]) -> str:
        body = {"name": f"retold-{batch.label}", "input_file_id": batch.file_id}
        return str(_field(await self._ask("post", "/batches", body=body), "batch_id"))

    async def find(self, batch: SentBatch) -> list[RemoteBatch]:
        pages = [page async for page in self._pages("/batches")]
        found = (it for page in pages for it in page.get("batches") or ())
        return [self._remote(it) for it in found if it.get("name") == f"retold-{batch.label}"]

    async def cancel(self, batch_id: str) -> None:
        await self._ask("post", f"/batches/{_quoted(batch_id)}:cancel")

    async def download(self, file: str, into: IO[bytes]) -> None:
        from litellm.llms.xai.batches import transformation as xai

        async for page in self._pages(file):
            with self._failures():
                results = xai.XAIBatchResultsPage.model_validate(page).results
            into.write(xai.results_to_openai_jsonl(results))

    async def _pages(self, path: str) -> AsyncIterator[dict[str, Any]]:
        query: dict[str, object] = {"limit": PAGE}
        while True:
            yield (page := await self._ask("get", path, options={"params": query}))
            if (token := page.get("pagination_token")) in (None, "", query.get("pagination_token")):
                return
            query["pagination_token"] = token

    def _remote(self, batch: dict[str, Any]) -> RemoteBatch:
        from litellm.llms.xai.batches import transformation as xai

        with self._failures():
            translated = xai.to_litellm_batch(xai.XAIBatch.model_validate(batch))
        remote = super()._remote(translated.model_dump())
        return remote._replace(files=[f"/batches/{_quoted(remote.id)}/results"])


class AnthropicBatches(SdkBatches):
    library = "anthropic"
    PATH = "/v1/messages/batches"
    # A line has the kind of an error, where an ordinary call has its status.
    STATUSES = (
        *(("invalid_request_error", 400), ("authentication_error", 401), ("billing_error", 402)),
        *(("permission_error", 403), ("not_found_error", 404), ("request_too_large", 413)),
        ("rate_limit_error", 429),
    )

    def __init__(self, connection: Adapted) -> None:
        super().__init__(connection)
        self._betas: set[str] = set()

    async def line(self, call: Call) -> bytes:
        sent = await self._connection.outgoing(call)
        self._betas.update(filter(None, sent.headers.get("anthropic-beta", "").split(",")))
        return _encoded({"custom_id": call.key, "params": sent.body})

    async def prepare(self, batch: SentBatch, lines: IO[bytes]) -> SentBatch:
        """A batch can have no label here, so it is known by being newer than these."""
        return replace(batch, before=await self.newest())

    async def create(self, batch: SentBatch, lines: IO[bytes]) -> str:
        lines.seek(0)
        # JSON has no line ends of its own, so each of these ends a request.
        content = b'{"requests":[%b]}' % lines.read(batch.size - 1).replace(b"\n", b",")
        headers = {"anthropic-beta": ",".join(sorted(self._betas))} if self._betas else {}
        created = await self._ask("post", self.PATH, content=content, options={"headers": headers})
        return str(_field(created, "id"))

    async def find(self, batch: SentBatch) -> list[RemoteBatch]:
        found = []
        async for it in self._listed("after_id"):
            if it["id"] in batch.before:
                break
            if sum(mapping(it.get("request_counts")).values()) == len(batch.keys):
                found.append(self._remote(it)._replace(certain=False))
        return found[::-1]

    def result(self, line: dict[str, Any]) -> Result:
        result = mapping(line.get("result"))
        if result.get("type") in ("canceled", "expired"):
            return None
        if result.get("type") == "succeeded":
            return mapping(result.get("message"))
        error = mapping(result.get("error"))
        kind = mapping(error.get("error", error)).get("type")
        return self._failure(error, dict(self.STATUSES).get(str(kind), 500))

    def _client_like(self, ordinary: Outgoing, key: str, **options: Any) -> Any:
        options["api_key" if "x-api-key" in ordinary.headers else "auth_token"] = key
        root = ordinary.url.removesuffix("/v1/messages")
        return self._sdk.AsyncAnthropic(base_url=root, **options)

    def _remote(self, batch: dict[str, Any]) -> RemoteBatch:
        ended, results = _field(batch, "processing_status") == "ended", batch.get("results_url")
        return RemoteBatch(
            _field(batch, "id"),
            "completed" if ended else "running",
            mapping(batch.get("request_counts")).get("succeeded") or 0,
            [results] if results else [],
        )


def _endpoint(sent: Outgoing) -> str:
    responses = urlsplit(sent.url).path.endswith("/responses")
    return "/v1/responses" if responses else "/v1/chat/completions"


def _field(answer: dict[str, Any], name: str) -> Any:
    if answer.get(name) is None:
        raise AttemptError(f"The server's answer has no `{name}`.")
    return answer[name]


def _quoted(name: str) -> str:
    return quote(name, safe="")


def _encoded(line: dict[str, Any]) -> bytes:
    """In ASCII, since some servers also end a line at Unicode's line separators."""
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"
