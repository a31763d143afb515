"""Reads a raw chat completion: its text, whether it is whole, and what it used."""

import re

from retold.calls.records import RawReply, Reply, Request, Status, Usage

CUT_SHORT = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
FILTERED = {"content_filter", "refusal", "safety", "recitation", "prohibited_content"}
THOUGHT = re.compile(r"<(think|thinking)>.*?</\1>", re.DOTALL | re.IGNORECASE)
# Some chat templates open the block themselves, so only its end is in the reply.
UNOPENED_THOUGHT = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
UNCLOSED_THOUGHT = re.compile(r"<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)


def finish_reason(raw: RawReply) -> str | None:
    choice = raw["choices"][0]
    # litellm turns a reason that it does not know into "stop", and keeps the real one here.
    native = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
    reason = choice.get("finish_reason")
    return str(native or reason).lower() if reason == "stop" else reason and str(reason)


def is_completion(raw: object) -> bool:
    """False for a 200 that holds no reply, which is worth another attempt."""
    if not isinstance(raw, dict) or not isinstance(raw.get("choices"), list) or not raw["choices"]:
        return False
    choice = raw["choices"][0]
    if not isinstance(choice, dict) or finish_reason(raw) == "error":
        return False
    return isinstance(choice.get("message"), dict) or finish_reason(raw) in FILTERED


def read_reply(raw: RawReply) -> Reply:
    message = raw["choices"][0].get("message") or {}
    reason = finish_reason(raw)
    text = UNOPENED_THOUGHT.sub("", THOUGHT.sub("", _content(message.get("content"))))
    text, unclosed = UNCLOSED_THOUGHT.subn("", text)
    refusal = message.get("refusal") or (message.get("provider_specific_fields") or {}).get(
        "refusal"
    )
    status: Status = "ok"
    if refusal or reason in FILTERED:
        status, text = "refused", text or str(refusal or "")
    elif reason in CUT_SHORT or unclosed:
        status = "truncated"
    elif not text.strip():
        status = "empty"
    own = raw.get("retold") or {}
    return Reply(
        status=status,
        text=text.strip(),
        answered_by=str(raw.get("model") or ""),
        finish_reason=reason,
        usage=usage_of(raw),
        decoding=own.get("decoding", "free"),
        p_first=own.get("p_first"),
    )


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
    # Providers count a few closing tokens beyond the limit.
    return bool(limit and (reply.usage.completion_tokens or 0) > 1.05 * limit + 16)


def _content(content: object) -> str:
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        return "".join(str(part.get("text", "")) for part in parts)
    return "" if content is None else str(content)


def usage_of(raw: object) -> Usage:
    usage = raw.get("usage") if isinstance(raw, dict) else None
    if not isinstance(usage, dict):
        return Usage()
    details = usage.get("completion_tokens_details") or {}
    given = (
        usage.get("prompt_tokens"),
        usage.get("completion_tokens"),
        details.get("reasoning_tokens"),
    )
    counts = [int(count) if isinstance(count, int | float) else None for count in given]
    # litellm fills in zeros where the provider sent no usage, and no prompt has zero tokens.
    return Usage(*counts) if counts[0] else Usage()
