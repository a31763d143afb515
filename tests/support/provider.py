"""A loopback server that speaks OpenAI's chat API, keeps its requests, and can be told to fail."""

import asyncio
import hashlib
import random
import re
import threading
import time

from aiohttp import web

PROBE = "Reply with the word OK."


def completion(text, reason="stop", model="loopback-1", prompt_tokens=100, **message):
    choice = {"index": 0, "finish_reason": reason}
    choice["message"] = {"role": "assistant", "content": text, **message}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20}
    usage["total_tokens"] = prompt_tokens + 20
    return {
        "id": "loopback",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice],
        "usage": usage,
    }


def failure(status, message="It failed.", code=None, **headers):
    return answering(status, {"error": {"message": message, "type": code, "code": code}}, **headers)


def answering(status, body, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda request: web.json_response(body, status=status, headers=named)


def not_json(request):
    return web.Response(text="<html>Bad gateway</html>", content_type="text/html")


def reset(request):
    request.transport.abort()
    return web.Response()


async def broken_off(request):
    response = web.StreamResponse(headers={"Content-Length": "900"})
    await response.prepare(request)
    await response.write(b'{"choices": [{"message": {"content": "The ferry')
    request.transport.close()
    return response


async def hang(request):
    await asyncio.sleep(5)
    return web.Response(status=504)


def retell(prompt, seed=None):
    """Drops about a fifth of the sentences. The same prompt gives the same reply, unless seeded."""
    rng = random.Random(seed or hashlib.sha256(prompt.encode()).hexdigest())
    sentences = re.split(r"(?<=\.)\s+", prompt.partition("information: ")[2] or prompt)
    return " ".join([s for s in sentences if rng.random() < 0.8] or sentences[:1])


def _prompt_in(body):
    """Anthropic, Gemini and the Responses API nest it in their own ways."""
    while not isinstance(body, str):
        names = ("messages", "contents", "input", "content", "parts", "text")
        body = body[-1] if isinstance(body, list) else next(body[n] for n in names if n in body)
    return body


class Provider:
    """`script` holds answers for the next requests; after those, `answer(prompt)` replies.

    An answer is a reply's text, a JSON body, or a function that takes aiohttp's request.
    """

    def __init__(self, answer=retell, latency=lambda: 0):
        self.answer, self.latency = answer, latency
        self.script, self.requests, self.times, self.keys = [], [], [], set()
        self.active = self.most_active = 0

    @property
    def prompts(self):
        return [_prompt_in(request) for request in self.requests]

    @property
    def asked(self):
        return [prompt for prompt in self.prompts if prompt != PROBE]

    @property
    def probes(self):
        return self.prompts.count(PROBE)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=2**30)
        self.add_routes(app.router)
        app.router.add_post("/{start:.*}api/show", self._not_found)
        app.router.add_post("/{path:.*}", self._handle)
        app.router.add_get("/file", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(
            web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        )
        self.root = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def add_routes(self, router):
        """For a server with more to it than chat."""

    async def _not_found(self, request):
        raise web.HTTPNotFound

    async def _handle(self, request):
        body = await request.json() if request.method == "POST" else {"messages": [{"content": ""}]}
        self.requests.append(body)
        self.times.append(time.monotonic())
        self.keys.add(request.headers.get("Authorization"))
        prompt = _prompt_in(body)
        answer = self.script.pop(0) if self.script else self.answer(prompt)
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            await asyncio.sleep(self.latency())
            if isinstance(answer, str):
                answer = completion(answer, prompt_tokens=len(prompt) // 4 + 1)
            answer = web.json_response(answer) if isinstance(answer, dict) else answer(request)
            return await answer if asyncio.iscoroutine(answer) else answer
        finally:
            self.active -= 1
