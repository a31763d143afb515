"""What the researcher can do about a failure, or about replies that cannot be used."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from retold.calls import failures
from retold.calls.failures import AttemptError, is_billing, rejected_setting, remedy
from retold.calls.prices import abilities
from retold.calls.records import StoredCall
from retold.calls.replies import token_limit
from retold.calls.under_way import KEPT
from retold.calls.usage import mapping
from retold.errors import Problem
from retold.study.records import Model

CHARACTERS_SHOWN = 300
RESPONSES_ONLY = re.compile(r"v1/responses|responses api", re.IGNORECASE)
NO_PROVIDER = re.compile(r"no endpoints found that (can handle|support)", re.IGNORECASE)
NO_DEPLOYMENT = re.compile(r"DeploymentNotFound|deployment for this resource", re.IGNORECASE)
# Some models take these only while they do not reason.
WITHOUT_REASONING = ("temperature", "top_p", "logprobs")


def advice(failure: AttemptError, name: str, model: Model, key_variable: str | None) -> str:
    at, message = f"models.{name}", failure.message
    if failures.DAILY_QUOTA.search(message):
        return (
            "This is a daily quota: run the same command tomorrow, or raise it with the provider."
        )
    if is_billing(failure):
        return "This is a billing limit: add credit or raise the limit with the provider."
    if failures.TOO_LARGE.search(message) and failure.status == 429:
        return (
            "This one call is larger than your account's limit of tokens a minute, so waiting "
            f"cannot help. Lower {at}.max_tokens, shorten the text, or have the limit raised."
        )
    if failure.status == 429:
        return f"Lower {at}.concurrency, or set {at}.requests_per_minute."
    if failure.timed_out:
        return f"Raise {at}.timeout, or try later."
    if failure.unreached:
        proxies = " or ".join(proxy_variables())
        proxy = f" The proxy in {proxies} may be at fault." if proxies else ""
        return f"Check {at}.base_url, and that the server is running.{proxy}"
    if remedy(failure) == "retry":
        return f"Check the service and {at}.base_url, and run the same command."
    if RESPONSES_ONLY.search(message):
        return (
            "Only the Responses API serves this model. Use `backend: litellm`, with "
            f"openai/responses/ before the name in {at}.model."
        )
    if failure.status in (401, 403) or failures.BAD_KEY.search(message):
        variable = key_variable or "the provider's usual variable"
        return f"Check the key in {variable} ({at}.api_key_env), and its access."
    if NO_PROVIDER.search(message):
        return (
            "None of OpenRouter's providers takes all of the settings for this model, and one "
            f"that is dropped would do nothing. Remove what the model lacks from {at}."
        )
    if NO_DEPLOYMENT.search(message):
        return f"Write {at}.model as azure/ and the deployment's name, and not the model's."
    if failure.status == 404:
        return f"Check {at}.model, which may have been retired, and {at}.base_url."
    if failures.TOO_LONG.search(message) or failure.status == 413:
        return f"Shorten the text, lower {at}.max_tokens, or set {at}.model to a longer context."
    if setting := rejected_setting(failure):
        return _setting_fix(setting, message, at, model)
    return f"Check the settings of {at}."


def _setting_fix(setting: str, message: str, at: str, model: Model) -> str:
    """Names only keys that the config has, or that it should gain."""
    given = model.settings
    listed = mapping(given.get("parameters"))
    if setting == "top_logprobs" and not re.search(r"(?<![\w.-])(?!40\d)\d+\b", message):
        setting = "logprobs"
    key = f"{at}.parameters.{setting}" if setting in listed else f"{at}.{setting}"
    fixes = {
        "persona": (
            "This model takes no system message, which is how a persona is sent. Remove "
            "`personas` from the experiment, and put the persona's words in the prompt."
        ),
        "top_logprobs": f"Set {at}.parameters.top_logprobs to a number that this model allows.",
        "logprobs": "This model gives no token probabilities as it is set: remove "
        + (f"{at}.probabilities." if given.get("probabilities") else f"{at}.parameters.logprobs."),
        "max_completion_tokens": (
            f"Change {at}.max_tokens, or set {at}.max_tokens_parameter: max_tokens."
        ),
        "api-version": f"Set {at}.parameters.api_version to a version that Azure lists.",
    }
    if "max_tokens_parameter" in given:
        fixes["max_tokens"] = f"Change {at}.max_tokens, or remove {at}.max_tokens_parameter."
    if "response_format" not in listed:
        fixes["response_format"] = (
            "This server may not enforce a JSON schema: remove coder.json_schema."
        )
    if setting == "temperature":
        own = f"{key}, and any `temperatures`" if setting in given else "`temperatures`"
        fixes[setting] = f"Change or remove {own} of the experiments that use this model."
    fix = fixes.get(setting, f"Change or remove {key}.")
    known = abilities(model)
    may_not_reason = not known or known.get("supports_none_reasoning_effort")
    if setting in WITHOUT_REASONING and may_not_reason and given.get("reasoning_effort") != "none":
        which = "This model allows it" if known else "Some models allow it"
        return f"{fix} {which} with {at}.reasoning_effort: none."
    return fix


def proxy_variables() -> list[str]:
    names = ("all_proxy", "http_proxy", "https_proxy")
    return sorted(name for name, value in os.environ.items() if value and name.lower() in names)


def unusable_replies(
    name: str, model: Model, experiment: str, lost: Sequence[tuple[str, StoredCall]], out_of: int
) -> Problem:
    """`lost` holds each unusable reply with its reason. One with the commonest reason is shown."""
    ((reason, count),) = Counter(why for why, _ in lost).most_common(1)
    example = next(stored for why, stored in lost if why == reason)
    status, where = example.reply.status, f" in '{experiment}'" if experiment else ""
    cause = (
        f"{len(lost)} of the first {out_of} replies from '{name}'{where} cannot be used, so the "
        f"run stopped before it asked for the rest. The reason for {count} of them: "
        f"{(reason if status == 'ok' else status).removesuffix('.')}. One of these:\n"
        f"  Prompt: {_shown(example.request.messages[-1].content)}\n"
        f"  Reply:  {_shown(example.reply.text)}"
    )
    return Problem(
        cause, f"\n{_change(f'models.{name}', model, reason, example)}\n{going_on(name)}"
    )


def going_on(name: str) -> str:
    return (
        f"To go on regardless, add `stop_early: false` under models.{name}, and run the same "
        f"command. {KEPT}"
    )


def _change(at: str, model: Model, reason: str, example: StoredCall) -> str:
    reply, limit = example.reply, token_limit(example.request)
    longer = f"Raise {at}.max_tokens from {limit:,}" if limit else f"Set a high {at}.max_tokens"
    if reply.status in ("truncated", "empty") and reply.doubt:
        return reply.doubt
    if reply.status == "truncated" and (reply.usage.reasoning_tokens or not reply.text):
        less = (
            f"set {at}.reasoning_effort to none or low"
            if model.hosted
            else f"set {at}.thinking to false"
        )
        return f"The model used up its tokens on reasoning. {longer}, or {less}."
    if reply.status == "truncated":
        return f"The reply was cut off at its limit. {longer}, or ask for a shorter reply."
    if reply.status == "empty":
        return f"The model wrote nothing. {longer}, or check that {at}.model is a chat model."
    if reply.status == "refused" or "refus" in reason:
        return "The model declines the task. Reword the prompt, or use another model."
    return (
        "Make the prompt say exactly what form the answer must have, and that the reply must hold "
        "nothing else, or use another model."
    )


def _shown(text: str) -> str:
    """Its beginning and its end, on one line, with nothing that a terminal would obey."""
    line, half = " ".join(text.split()), CHARACTERS_SHOWN // 2
    if len(line) > CHARACTERS_SHOWN:
        line = f"{line[:half]} … {line[-half:]}"
    return "".join(it if it.isprintable() else "?" for it in line) or "(nothing)"
