"""What a failed attempt means: try again, wait, store a refusal, or stop and say why."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Literal

from retold.calls.records import Usage

Remedy = Literal["retry", "wait", "refused", "stop"]

BILLING = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(usage|spend|budget|billing)\w*_limit_(exceeded|reached)"
    r"|exceeded your current quota, please check your plan and billing details(?!.*retry in)"
    r"|credit balance is too low",
    re.IGNORECASE | re.DOTALL,
)
FILTERED = re.compile(r"content_filter|content_policy_violation|ContentPolicyViolation")
TOO_LONG = re.compile(r"context.?(length|window)|too long|maximum context", re.IGNORECASE)
SETTINGS = ("max_completion_tokens", "max_tokens", "temperature", "top_p", "reasoning_effort")


@dataclass
class AttemptError(Exception):
    """`message` is the provider's, with any key taken out."""

    message: str
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    timed_out: bool = False
    # What the provider says that the failed attempt used.
    usage: Usage = field(default_factory=Usage)

    def __str__(self) -> str:
        text = " ".join(self.message.split())[:400]
        return f"HTTP {self.status}: {text}" if self.status else text


def is_billing(failure: AttemptError) -> bool:
    return failure.status == 402 or (
        failure.status in (400, 403, 429) and bool(BILLING.search(failure.message))
    )


def remedy(failure: AttemptError) -> Remedy:
    if is_billing(failure):
        return "stop"
    if failure.status == 429:
        return "wait"
    if failure.status is None or failure.status in (408, 409) or failure.status >= 500:
        return "retry"
    return "refused" if failure.status == 400 and FILTERED.search(failure.message) else "stop"


def advice(failure: AttemptError, name: str) -> str:
    at = f"models.{name}"
    if is_billing(failure):
        return "This is a billing limit: add credit or raise the limit with the provider."
    if failure.status == 429:
        return f"Lower {at}.concurrency, or set {at}.requests_per_minute."
    if failure.timed_out:
        return f"Raise {at}.timeout, or try later."
    if remedy(failure) == "retry":
        return f"Check the service and {at}.base_url, or raise {at}.retries."
    if failure.status in (401, 403):
        return f"Check the key in the variable that {at}.api_key_env names, and its access."
    if failure.status == 404:
        return f"Check {at}.model, which may have been retired, and {at}.base_url."
    if TOO_LONG.search(failure.message):
        return f"Shorten the text, lower {at}.max_tokens, or set {at}.model to a longer context."
    named = sorted((failure.message.find(s), s) for s in SETTINGS if s in failure.message)
    if named and named[0][1] == "max_completion_tokens":
        return f"Change {at}.max_tokens, or set {at}.max_tokens_parameter: max_tokens."
    return f"Change or remove {at}.{named[0][1]}." if named else f"Check the settings of {at}."


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds that the provider asks for, in any of the three ways that it may ask."""
    given = {name.lower(): value for name, value in headers.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(given[name]) * unit
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    try:
        return max(0.0, parsedate_to_datetime(given["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError, OverflowError):
        return None
