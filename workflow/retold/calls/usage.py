"""The tokens that a provider bills, however it reports them. An odd count is an unknown one."""

from typing import Any

from retold.calls.records import Usage

MOST_TOKENS = 10**9


def usage_of(raw: object) -> Usage:
    usage = mapping(mapping(raw).get("usage"))
    read = _count(usage, "prompt_tokens", "input_tokens")
    # litellm fills in zeros where the provider sent no usage, and no prompt has zero tokens.
    if not read:
        return Usage()
    details = mapping(usage.get("completion_tokens_details") or usage.get("output_tokens_details"))
    reasoning = _count(details | usage, "reasoning_tokens")
    written, total = (
        _count(usage, "completion_tokens", "output_tokens"),
        _count(usage, "total_tokens"),
    )
    # xAI and Gemini leave reasoning out of the completion's tokens, and bill it.
    if total is not None and total - read > (written or 0):
        if written is not None and not reasoning:
            reasoning = total - read - written
        written = total - read
    if written is not None and (reasoning or 0) > written:
        written += reasoning or 0
    return Usage(read, written, reasoning)


def cache_writes(raw: object) -> int:
    """The part of the prompt's tokens that was written to the provider's cache, at a premium."""
    usage = mapping(mapping(raw).get("usage"))
    counts = usage | mapping(usage.get("prompt_tokens_details"))
    return _count(counts, "cache_write_tokens", "cache_creation_input_tokens") or 0


def reported_cost(raw: object) -> float | None:
    """In dollars, as OpenRouter gives it. With your own key there, the model is billed apart."""
    usage = mapping(mapping(raw).get("usage"))
    cost = _number(usage, "cost")
    upstream = _number(mapping(usage.get("cost_details")), "upstream_inference_cost")
    return cost + upstream if cost is not None and upstream and usage.get("is_byok") else cost


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(usage: dict[str, Any], *names: str) -> int | None:
    return None if (count := _number(usage, *names)) is None else int(count)


def _number(usage: dict[str, Any], *names: str) -> float | None:
    for name in filter(usage.__contains__, names):
        try:
            count = float(usage[name])
        except (TypeError, ValueError, OverflowError):
            continue
        if 0 <= count < MOST_TOKENS:
            return count
    return None
