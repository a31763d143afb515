"""A loopback server with the batch interfaces of OpenAI, Azure, Anthropic and xAI, and a bill."""

import asyncio
import json
import random
import re
import shutil
from collections import Counter, defaultdict
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from aiohttp import web
from msgspec.structs import replace

from retold.calls.batching.pending import BatchPendingError
from retold.collecting.batches import plan_batches
from retold.collecting.rows import Collected
from retold.core.files import read_json
from retold.errors import RetoldError
from retold.paths import CALL_SETTINGS, OUTBOX
from retold.workflow.admission import admit
from retold.workflow.batching import StudyBatches, read_setbacks
from retold.workflow.jobs import collect
from retold.workflow.slicing import call_settings
from support.provider import Provider, _prompt_in, completion

KEY = {"api_key_env": "LAB_KEY"}
MODELS = {
    "openai": lambda it: {"backend": "openai", "model": "loopback", "base_url": it.url},
    "litellm": lambda it: {"backend": "litellm", "model": "openai/loopback", "base_url": it.url},
    "xai": lambda it: {"backend": "litellm", "model": "xai/loopback", "base_url": it.url},
    "anthropic": lambda it: {
        "backend": "litellm",
        "model": "anthropic/claude-haiku-4-5",
        "base_url": it.root,
    },
    "azure": lambda it: {
        "backend": "litellm",
        "model": "azure/mine",
        "base_url": it.root,
        "parameters": {"api_version": "2025-04-01-preview"},
    },
}
ERROR_KINDS = {400: "invalid_request_error", 402: "billing_error", 500: "api_error"}


@dataclass
class Held:
    id: str
    # Each request's body, by its id.
    requests: dict
    given: dict
    size: int = 0
    status: str = "in_progress"
    # By a request's id: a reply's body, a status with a message, or None if it was not tried.
    results: dict = field(default_factory=dict)
    errors: dict | None = None


def message(text):
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-4-5",
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


class BatchProvider(Provider):
    """A batch ends when it is first looked at, unless `holding`.

    `faults[step]` holds functions that stand in for that step's next requests. Each is given the
    request, and a function that does the step.
    """

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.files, self.batches, self.billed, self.steps = {}, {}, Counter(), []
        self.faults, self.holding, self.mangle = defaultdict(list), False, lambda lines: lines
        # From a request's prompt to a status and a message, if it is to fail.
        self.failing = lambda prompt: None

    @property
    def sizes(self):
        return [len(it.requests) for it in self.batches.values()]

    def end(self, batch, status="completed", answered=None):
        for at, (key, body) in enumerate(batch.requests.items()):
            prompt = _prompt_in(body)
            if answered is not None and at >= answered:
                batch.results[key] = None
            elif failure := self.failing(prompt):
                batch.results[key] = failure
            else:
                self.billed[key] += 1
                batch.results[key] = self._body(self.answer(prompt), "requests" in batch.given)
        batch.status = status

    def add_routes(self, router):
        for method, path, step, handler in (
            ("POST", "messages", "chat", self._chat),
            ("POST", "chat/completions", "chat", self._chat),
            ("POST", "files", "upload", self._upload),
            ("GET", "files/{id}/content", "download", self._download),
            ("GET", "batches/{id}/results", "download", self._download),
            ("POST", "batches", "create", self._create),
            ("GET", "batches", "list", self._list),
            ("GET", "batches/{id}", "look", self._look),
            ("POST", "batches/{id:\\w+}{_:[/:]}cancel", "cancel", self._cancel),
        ):
            router.add_route(method, "/{start:.*}/" + path, self._with_faults(step, handler))

    def _with_faults(self, step, handler):
        async def handle(request):
            self.steps.append((step, request.path_qs, request.headers))
            if not self.faults[step]:
                return await handler(request)
            answer = self.faults[step].pop(0)(request, handler)
            return await answer if asyncio.iscoroutine(answer) else answer

        return handle

    def _body(self, answer, anthropic):
        return (message if anthropic else completion)(answer) if isinstance(answer, str) else answer

    async def _chat(self, request):
        self.requests.append(body := await request.json())
        answer = self.script.pop(0) if self.script else self.answer(_prompt_in(body))
        if callable(answer):
            return answer(request)
        return web.json_response(self._body(answer, request.path.endswith("messages")))

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        self.files[name := f"file-{len(self.files)}"] = form["file"].file.read()
        return web.json_response({"id": name, "status": "processed"})

    async def _create(self, request):
        given = await request.json()
        lines = given.get("requests") or map(
            json.loads, self.files[given["input_file_id"]].splitlines()
        )
        pairs = [(it["custom_id"], it.get("params") or it["body"]) for it in lines]
        assert all(re.fullmatch(r"[\w-]{1,64}", key) for key, _ in pairs)
        assert len(dict(pairs)) == len(pairs)
        size = len(self.files.get(given.get("input_file_id"), "")) or request.content_length
        batch = Held(f"batch_{len(self.batches)}", dict(pairs), given, size)
        self.batches[batch.id] = batch
        return web.json_response(self._shown(batch, request))

    async def _list(self, request):
        """Two to a page."""
        names = list(self.batches)[::-1]
        after = request.query.get("after") or request.query.get("after_id")
        names = names[names.index(after) + 1 :] if after else names
        shown = [self._shown(self._advanced(name), request) for name in names]
        if shown and "batch_id" in shown[0]:
            return web.json_response({"batches": shown})
        return web.json_response({"data": shown[:2], "has_more": len(shown) > 2})

    async def _look(self, request):
        return web.json_response(self._shown(self._advanced(request.match_info["id"]), request))

    async def _cancel(self, request):
        batch = self.batches[request.match_info["id"]]
        self.end(batch, "cancelled", len(batch.requests) // 2)
        return web.json_response(self._shown(batch, request))

    def _advanced(self, name):
        if name not in self.batches:
            raise web.HTTPNotFound(text="No such batch.")
        if self.batches[name].status == "in_progress" and not self.holding:
            self.end(self.batches[name])
        return self.batches[name]

    def _shown(self, batch, request):
        good = sum(isinstance(it, dict) for it in batch.results.values())
        total, running = len(batch.requests), batch.status == "in_progress"
        if "requests" in batch.given:
            results = f"{self.root}/v1/messages/batches/{batch.id}/results"
            return {
                "id": batch.id,
                "processing_status": "in_progress" if running else "ended",
                "request_counts": {"succeeded": good, "processing": total - good},
                "results_url": None if running else results,
            }
        if "name" in batch.given:
            state = {"num_requests": total, "num_pending": total * running, "num_success": good}
            return {"batch_id": batch.id, "name": batch.given["name"], "state": state}
        return batch.given | {
            "id": batch.id,
            "status": batch.status,
            "errors": batch.errors,
            "request_counts": {"total": total, "completed": good},
            "output_file_id": f"{batch.id}-out" if good else None,
            "error_file_id": f"{batch.id}-errors" if len(batch.results) > good else None,
        }

    async def _download(self, request):
        name, _, part = request.match_info["id"].partition("-")
        batch = self.batches[name]
        results = list(batch.results.items())
        random.Random(1).shuffle(results)
        if "name" in batch.given:
            wrapped = [(key, {"response": {"chat_get_completion": it}}) for key, it in results]
            rows = [{"batch_request_id": key, "batch_result": it} for key, it in wrapped]
            return web.json_response({"results": rows})
        lines = [
            json.dumps({"custom_id": key} | (_openai_line if part else _anthropic_line)(it))
            for key, it in results
            if not part or isinstance(it, dict) == (part == "out")
        ]
        return web.Response(text="\n".join(self.mangle(lines)))


def _openai_line(result):
    if result is None:
        return {"response": None, "error": {"code": "batch_expired", "message": "Too late."}}
    status, body = (200, result) if isinstance(result, dict) else (result[0], {"error": result[1]})
    return {"response": {"status_code": status, "body": body}, "error": None}


def _anthropic_line(result):
    if result is None:
        return {"result": {"type": "expired"}}
    if isinstance(result, dict):
        return {"result": {"type": "succeeded", "message": result}}
    error = {"type": "error", "error": {"type": ERROR_KINDS[result[0]], "message": result[1]}}
    return {"result": {"type": "errored", "error": error}}


def run_once(study, checked=None):
    """What `retold run collect` does, in this process. The replies, or None if some are pending."""
    with chdir(study.folder):
        checked = checked or admit(Path())
        batches, responses = StudyBatches(checked, Path()), []
        if problems := batches.receive().problems:
            raise RetoldError(*problems)
        settings = call_settings(checked.study, checked.run_settings)
        given_up = read_setbacks(Path()).given_up
        settings = replace(settings, batches=True, given_up=given_up, stop_note=None)
        shutil.rmtree(OUTBOX, ignore_errors=True)
        OUTBOX.mkdir(parents=True)
        CALL_SETTINGS.write_bytes(msgspec.json.encode(settings))
        size = checked.run_settings.shard_size
        for name, job in plan_batches(checked.study, checked.draw_label, size).items():
            Path("job.json").write_bytes(msgspec.json.encode(job))
            try:
                collect.run(Path("job.json"), Path("collected.json"))
                responses += read_json(Path("collected.json"), Collected).responses
            except BatchPendingError as waiting:
                (OUTBOX / f"{name}.jsonl").write_bytes(waiting.queued)
        if not any(OUTBOX.iterdir()):
            return responses
        if problems := batches.send():
            raise RetoldError(*problems)
        return None


def run_to_end(study, checked=None, most=12):
    for _ in range(most):
        if (responses := run_once(study, checked)) is not None:
            return responses
    raise AssertionError(f"Still pending after {most} runs.")
