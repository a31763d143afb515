"""Models behind a server, through OpenAI's SDK or litellm."""

from pathlib import Path
from typing import Any, cast

from retold.backends.adapting import TOP_TOKENS, Adapted, is_router
from retold.backends.addresses import provider_of, proxy_for, refuse_redirection, refuse_variables
from retold.backends.listed import NOTICE_DAYS, idle_settings, retirement
from retold.backends.litellm_sdk import LiteLLMConnection
from retold.calls.backend import Backend
from retold.calls.batching.service import BatchService, BatchTerms
from retold.calls.credentials import api_key
from retold.calls.records import Connection, JsonSchema, OneLabel, StoredCall, Task
from retold.calls.usage import mapping
from retold.study.records import Access, Model
from retold.study.schema import read_schema
from retold.study.seeds import shares_one_seed

# The names under which providers take the prompt, and the form that the answer must have.
NOT_SETTINGS = {
    *("model", "messages", "contents", "input", "prompt", "message", "chat_history", "preamble"),
    *("system", "system_instruction", "systemInstruction", "instructions"),
    *("tools", "tool_choice", "toolConfig", "schema", "response_schema", "response_json_schema"),
}
SETTING_GROUPS = ("generationConfig", "inferenceConfig", "options")
# A little under the providers' 200 MB and 256 MB.
OPENAI_TERMS = BatchTerms(calls=50_000, size=195_000_000, kept_days=30)
ANTHROPIC_TERMS = BatchTerms(calls=100_000, size=250_000_000, kept_days=29)
# By litellm's name for a provider: its limits, and its class in batch_apis.py.
BATCHES = {
    **dict.fromkeys(
        ("openai", "azure", "hosted_vllm", "litellm_proxy"), (OPENAI_TERMS, "OpenAIBatches")
    ),
    "xai": (OPENAI_TERMS, "XAIBatches"),
    "anthropic": (ANTHROPIC_TERMS, "AnthropicBatches"),
}
FLEX = ("openai", "azure", "gemini", "vertex_ai", "openrouter", "litellm_proxy")


class HostedBackend(Backend):
    hosted = True

    def schema(self) -> dict[str, Any]:
        return read_schema(Path(__file__).with_name("hosted.schema.yaml"))

    def request_settings(self, settings: dict[str, Any], task: Task, seed: int) -> dict[str, Any]:
        limit_name = settings.pop("max_tokens_parameter", "max_completion_tokens")
        if "max_tokens" in settings:
            settings[limit_name] = settings.pop("max_tokens")
        parameters: dict[str, Any] = settings.pop("parameters", {})
        answer = task.answer_format
        if settings.pop("probabilities", False) and isinstance(answer, OneLabel):
            parameters = {"logprobs": True, "top_logprobs": TOP_TOKENS} | parameters
        if isinstance(answer, JsonSchema):
            shape = {"name": answer.name, "strict": True, "schema": answer.schema}
            settings["response_format"] = {"type": "json_schema", "json_schema": shape}
        return parameters | settings

    def settings_sent(self, stored: StoredCall) -> dict[str, Any]:
        return flattened(mapping(stored.raw.get("retold")).get("sent") or stored.request.settings)

    def require_ready(self, name: str, model: Model, access: Access) -> None:
        api_key(name, model, access)
        proxy_for(name, access.moved_to or model.base_url or self.default_endpoint)

    def provider(self, model: Model) -> str:
        return provider_of(model)

    def has_flex(self, model: Model) -> bool:
        return self.provider(model) in FLEX

    def batch_terms(self, model: Model) -> BatchTerms | None:
        return BATCHES.get(self.provider(model), (None,))[0]

    def batch_service(self, connection: Connection) -> BatchService:
        from retold.backends import batch_apis

        assert isinstance(connection, Adapted)
        _, name = BATCHES[self.provider(connection.model)]
        return cast(BatchService, getattr(batch_apis, name)(connection))

    def problems(self, model: Model) -> list[tuple[str, str, str]]:
        return retirement(model) + idle_settings(model)

    def coming_problems(self, model: Model) -> list[tuple[str, str, str]]:
        return retirement(model, within_days=NOTICE_DAYS)

    def weaknesses(self, model: Model) -> list[tuple[str, str, str]]:
        if not shares_one_seed(model):
            return []
        cause = (
            "Every call is sent the same seed, so chains and repeats that begin with the same "
            "prompt will be copies of each other, and not separate draws."
        )
        return [("parameters", cause, "Set `seed_per_call: true`, and draw the replies anew.")]


def flattened(body: dict[str, Any]) -> dict[str, Any]:
    """A request's settings, as in `thinking.budget_tokens`, whichever provider it was for."""
    settings: dict[str, Any] = {}
    for name, value in body.items():
        if name in NOT_SETTINGS or (name == "stream" and not value):
            continue
        if isinstance(value, dict) and name != "logit_bias":
            prefix = "" if name in SETTING_GROUPS else f"{name}."
            settings |= {prefix + inner: it for inner, it in flattened(value).items()}
        else:
            settings[name] = value
    return settings


class OpenAIBackend(HostedBackend):
    libraries = ("openai",)
    default_endpoint = "https://api.openai.com/v1"
    default_key_variable = "OPENAI_API_KEY"

    def provider(self, model: Model) -> str:
        return "openrouter" if is_router(model.base_url) else "openai"

    def require_ready(self, name: str, model: Model, access: Access) -> None:
        if not model.base_url and not access.moved_to:
            refuse_variables(name, ["OPENAI_BASE_URL"])
        super().require_ready(name, model, access)

    def connect(self, name: str, model: Model, access: Access) -> Connection:
        from retold.backends.openai_sdk import OpenAIConnection

        self.require_ready(name, model, access)
        return Adapted(OpenAIConnection(name, model, access), name, model, access)


class LiteLLMBackend(HostedBackend):
    libraries = ("litellm", "openai")

    def problems(self, model: Model) -> list[tuple[str, str, str]]:
        if not model.model.startswith("ollama/"):
            return super().problems(model)
        cause = (
            "With ollama/, litellm joins the messages into one prompt, and reports a reply that "
            "was cut short as whole."
        )
        return [("model", cause, f"Write {model.model.replace('ollama/', 'ollama_chat/', 1)}.")]

    def require_ready(self, name: str, model: Model, access: Access) -> None:
        super().require_ready(name, model, access)
        if not model.base_url and not access.moved_to:
            refuse_redirection(name, provider_of(model))

    def connect(self, name: str, model: Model, access: Access) -> Connection:
        self.require_ready(name, model, access)
        return Adapted(LiteLLMConnection(name, model, access), name, model, access)
