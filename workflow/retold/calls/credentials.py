"""Finds a model's key in the environment, and keeps keys out of all that is written."""

import json
import os
import re

from retold.calls.backend import backend_of
from retold.calls.records import RawReply
from retold.core.machine import setting_command
from retold.errors import Problem, RetoldError
from retold.study.records import Access, Model

SECRET_NAME = re.compile(r"API_KEY|SECRET|_TOKEN$")
# Shorter values are stand-ins such as "ollama", and masking them would alter real replies.
SHORTEST_SECRET = 12
MASK = "[key]"


def key_variable(model: Model, access: Access) -> str | None:
    """OpenAI's key is never sent to another server unless the config says so."""
    default = None if model.base_url else backend_of(model).default_key_variable
    return access.api_key_env or default


def api_key(name: str, model: Model, access: Access) -> str | None:
    variable = key_variable(model, access)
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key:
        cause = f"The model '{name}' needs a key, and the variable {variable} is not set."
        raise RetoldError(Problem(cause, f"Run `{setting_command(variable, '...')}` first."))
    if not re.fullmatch(r"[!-~]+", key):
        cause = f"The key in {variable} has a space or a special character in it."
        raise RetoldError(Problem(cause, "Copy it again."))
    return key


class Redactor:
    def __init__(self, key: str | None) -> None:
        # litellm reads each provider's own variables, so those are masked too.
        values = [value.strip() for name, value in os.environ.items() if SECRET_NAME.search(name)]
        self._secrets = [value for value in {key or "", *values} if len(value) >= SHORTEST_SECRET]
        self._key = key

    def message(self, text: str) -> str:
        text = self._masked(text)
        return re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", MASK, text) if self._key else text

    def reply(self, raw: object) -> RawReply:
        """Also mends what JSON files cannot hold: half a surrogate pair, and NaN."""
        text = self._masked(json.dumps(raw, ensure_ascii=False, default=str))
        clean: RawReply = json.loads(text.encode(errors="replace"), parse_constant=lambda _: None)
        return clean

    def _masked(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text
