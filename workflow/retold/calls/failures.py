"""What a failed attempt means: try again, wait, store an outcome, or give up."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Literal

from retold.calls.records import Usage
from retold.calls.replies import finish_reason
from retold.calls.usage import mapping, usage_of
from retold.errors import RetoldError

# `reject` may be about one prompt only, where `stop` is about every call to the model.
Remedy = Literal["retry", "wait", "refused", "truncated", "reject", "stop"]


def _wordings(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.DOTALL)


BILLING = _wordings(
    r"insufficient[_ ](quota|balance|credits?|funds)|credit_balance_exhausted|arrearage",
    r"(usage|spend|budget|billing)\w*_limit_(exceeded|reached)|credit balance is too low",
    r"exceeded your current quota, please check your plan and billing details(?!.*retry in)",
    r"key limit exceeded|reached your specified[\w ]* usage limits|used all available credits",
)
DAILY_QUOTA = _wordings(r"quotaId\W+[\w-]*PerDay", r"models-per-day")
SHORT_QUOTA = _wordings(r"quotaId\W+[\w-]*Per(Minute|Second)")
BLOCKED = _wordings(
    r"invalid_prompt|flagged_input|content exists risk|data_?inspection_?failed|ResponsibleAI",
    r"content[_ ]?(management |moderation |safety )?(filter|polic|blocked)|prohibited.content",
    r"(inappropriate|sensitive|unsafe) content|considered high risk|safety (system|filter|reasons)",
    r"(was|been|is) flagged|moderation_blocked|violat\w+ (our|the) usage (polic|guidelines)",
    r"(blocked|rejected) (by|due to|for) (the |our |a )?(safety|moderation|guardrail)",
)
LIMIT_REACHED = _wordings(r"could not finish.{0,60}(max_\w*tokens|output limit)")
TOO_LARGE = _wordings(r"request too large")
TOO_LONG = _wordings(r"context.?(length|window|size)|too long|maximum context|input token count")
BAD_KEY = _wordings(r"API_KEY_INVALID|api.key (not valid|expired)|(invalid|incorrect).api.key")
SETTING = re.compile(
    r"max_completion_tokens|max_tokens|temperature|top_p|reasoning_effort|response_format"
    r"|(?:top_)?logprobs|service_tier|api-version"
)
NO_SYSTEM_MESSAGE = _wordings(
    r"\b(system|developer)\W{1,3}(role|message|prompt|instruction)|\broles?\b.{0,80}\bsystem\b",
    r"\bsystem\b.{0,80}\broles?\b|system_?instruction|roles must alternate",
)
WAIT_IN_BODY = _wordings(r"(?:retryDelay\W+|(?:retry|try again) in )(\d+(?:\.\d+)?) ?(ms|s)")
# A gateway gave up, and the model behind it may have gone on.
GATEWAY_TIMEOUTS = (504, 524)


class UnfitPromptError(RetoldError):
    """A model in this process cannot take one prompt. Its other calls go on."""


@dataclass
class AttemptError(Exception):
    """`message` is the provider's, with any key taken out."""

    message: str
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    timed_out: bool = False
    # No connection was made, so nothing was sent.
    unreached: bool = False
    # What the provider says that the failed attempt used.
    usage: Usage = field(default_factory=Usage)

    def __str__(self) -> str:
        text = " ".join(self.message.split())[:400]
        return f"HTTP {self.status}: {text}" if self.status else text

    @property
    def may_be_billed(self) -> bool:
        return self.status in GATEWAY_TIMEOUTS or (self.status is None and not self.unreached)


def failure_in(raw: object) -> AttemptError:
    """For a 200 with no whole reply. OpenRouter puts an error, and its status, in the body."""
    body = mapping(raw[0] if isinstance(raw, list) and raw else raw)
    choices = body.get("choices")
    choice = mapping(choices[0]) if isinstance(choices, list) and choices else {}
    if error := body.get("error") or choice.get("error"):
        code = str(mapping(error).get("code"))
        # After a server's error, the part that was written may still be billed.
        status = int(code) if re.fullmatch(r"4\d\d", code) else None
        return AttemptError(json.dumps(error, ensure_ascii=False), status, usage=usage_of(body))
    if choice and (reason := finish_reason(body)):
        message = f"The server broke off its reply, with the finish reason {reason!r}."
        return AttemptError(message, usage=usage_of(body))
    return AttemptError("The server answered, but with no reply in it.", usage=usage_of(body))


def is_billing(failure: AttemptError) -> bool:
    if failure.status == 402:
        return True
    worded = BILLING.search(failure.message) and not SHORT_QUOTA.search(failure.message)
    return failure.status in (None, 400, 403, 429) and bool(worded)


def remedy(failure: AttemptError) -> Remedy:
    status, message = failure.status, failure.message
    if is_billing(failure) or DAILY_QUOTA.search(message) or status in (401, 404, 405, 407):
        return "stop"
    if status == 429:
        return "reject" if TOO_LARGE.search(message) else "wait"
    if status in (408, 409) or (status or 0) >= 500 or failure.unreached:
        return "retry"
    if BLOCKED.search(message) and not TOO_LONG.search(message):
        return "refused"
    if status is None:
        return "retry"
    if LIMIT_REACHED.search(message):
        return "truncated"
    return "stop" if BAD_KEY.search(message) else "reject"


def rejected_setting(failure: AttemptError) -> str | None:
    """The first that the message names. A refused system message is the setting `persona`."""
    if TOO_LONG.search(failure.message):
        return None
    if found := SETTING.search(failure.message):
        return found[0]
    return "persona" if NO_SYSTEM_MESSAGE.search(failure.message) else None


def wait_asked(failure: AttemptError) -> float | None:
    seconds = retry_after(failure.headers)
    if seconds is None and (found := WAIT_IN_BODY.search(failure.message)):
        return float(found[1]) / (1000 if found[2] == "ms" else 1)
    return seconds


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
