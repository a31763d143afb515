"""Reads a raw chat completion: its text, whether it is whole, and what it used."""

import json
import re
from functools import lru_cache
from typing import Any, Literal

from retold.calls.markers import answer_in
from retold.calls.records import RawReply, Reply, Request, Status, Usage
from retold.calls.usage import mapping, usage_of

REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
NO_FINISH_REASON = "The server gave no finish reason, so a reply that was cut short would pass."

# What the reason that a provider gives for the end of a reply means.
Finish = Literal["whole", "cut", "filtered", "broken", "unknown", "unstated"]

REASONS: dict[Finish, str] = {
    "whole": r"stop|stopped|stop_(sequence|token|word)|eos|eos_token|eot|end|end_?turn"
    r"|end_of_(turn|text|sequence)|complete|completed|finish|finished|done|normal|success",
    "filtered": r".*(filter|safety|recitation|block_?list|prohibited|toxic|guardrail|moderat).*"
    r"|refus(al|ed)|blocked|spii|sensitive|censored|language",
    "cut": r".*(length|max_?(\w+_)?tokens|token_limit|context_window|error_limit).*"
    r"|limit|repetition|incomplete|truncated|continuation|pause_turn|compaction",
    "broken": r"(\w+_)?error|abort(ed)?|cancell?ed|user_cancel|failed|interrupted|time_?out"
    r"|timed_out|insufficient_system_resource|malformed_\w+|overloaded|unload",
}
PATTERNS = {finish: re.compile(pattern) for finish, pattern in REASONS.items()}


def json_in(content: bytes) -> object:
    """A stray byte or control character must not make a paid reply be drawn again."""
    return json.loads(content.decode("utf-8-sig", errors="replace"), strict=False)


@lru_cache
def meaning_of(reason: str | None) -> Finish:
    if not reason:
        return "unstated"
    name = reason.lower().strip().removeprefix("finish_reason_")
    return next((it for it, pattern in PATTERNS.items() if pattern.fullmatch(name)), "unknown")


def finish_reason(raw: RawReply) -> str | None:
    choice = raw["choices"][0]
    reason = choice.get("finish_reason")
    # litellm and OpenRouter turn a reason that they do not know into "stop", and keep the real one.
    native = (choice | mapping(choice.get("provider_specific_fields"))).get("native_finish_reason")
    return str(native or reason).lower() if reason == "stop" else str(reason) if reason else None


def is_completion(raw: object) -> bool:
    """False for a 200 that holds no reply, or one that the server broke off."""
    choices = mapping(raw).get("choices")
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        return False
    finish = meaning_of(finish_reason(mapping(raw)))
    if finish == "filtered":
        return True
    if finish == "broken" or choices[0].get("error"):
        return False
    return isinstance(choices[0].get("message"), dict) or finish == "cut"


def read_reply(raw: RawReply) -> Reply:
    message = mapping(raw["choices"][0].get("message"))
    reason = finish_reason(raw)
    finish = meaning_of(reason)
    text, still_reasoning = answer_in(_parts(message.get("content"), "text"))
    fields = message | mapping(message.get("provider_specific_fields"))
    refusal = message.get("refusal") or fields.get("refusal")
    refusal = refusal or _parts(message.get("content"), "refusal")
    status: Status = "ok"
    if refusal or finish == "filtered":
        status, text = "refused", text or str(refusal or "").strip()
    elif finish in ("cut", "broken", "unknown") or still_reasoning:
        status = "truncated"
    elif not text:
        status = "empty"
    own, usage = mapping(raw.get("retold")), usage_of(raw)
    provider = raw.get("provider")
    via = f" via {provider}" if provider and isinstance(provider, str) else ""
    return Reply(
        status=status,
        text=text,
        answered_by=f"{raw.get('model') or ''}{via}",
        finish_reason=reason,
        usage=Usage(usage.prompt_tokens) if text and not usage.completion_tokens else usage,
        decoding=own.get("decoding", "free"),
        doubt=_doubt(status, reason, fields),
    )


def _doubt(status: Status, reason: str | None, fields: dict[str, Any]) -> str | None:
    held = [name for name in REASONING_FIELDS if str(fields.get(name) or "").strip()]
    if status == "empty" and held:
        return (
            f"The reply is empty, and all that the model wrote is in the field `{held[0]}`, which "
            "is never passed on. The server may be taking the answer for reasoning: turn off or "
            "correct its reasoning parser."
        )
    if status == "truncated" and meaning_of(reason) == "unknown":
        return (
            f"The finish reason {str(reason)[:40]!r} is not known to mean a whole reply, so the "
            "reply counts as truncated."
        )
    return NO_FINISH_REASON if status == "ok" and not reason else None


def completion(model: str, text: str, reason: str, usage: Usage, **details: object) -> RawReply:
    """A reply that was made here, in the shape that providers use."""
    return {
        "model": model,
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
        },
        "retold": details,
    }


def estimated_tokens(text: str) -> int:
    return len(text.encode()) // 4 + 1


def prompt_tokens(request: Request) -> int:
    return sum(estimated_tokens(message.content) + 4 for message in request.messages)


def token_limit(request: Request) -> int | None:
    limit: int | None = request.settings.get("max_completion_tokens")
    return limit or request.settings.get("max_tokens")


def prompt_looks_cut(request: Request, reply: Reply) -> bool:
    """Some servers drop the start of a long prompt, and say so only through their count."""
    sent, counted = prompt_tokens(request), reply.usage.prompt_tokens
    return bool(counted and sent > 200 and counted < sent / 2)


def limit_was_ignored(request: Request, reply: Reply) -> bool:
    limit = token_limit(request)
    # A word is at least a token, and providers count a few closing tokens beyond the limit.
    written = reply.usage.completion_tokens or len(reply.text.split())
    return bool(limit and written > 1.05 * limit + 16)


def _parts(content: object, kind: str) -> str:
    if isinstance(content, list):
        parts = [{"type": "text", "text": it} if isinstance(it, str) else it for it in content]
        return "".join(
            str(it.get(kind) or "") for it in map(mapping, parts) if it.get("type") == kind
        )
    return "" if content is None or kind != "text" else str(content)
