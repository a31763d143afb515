"""A Hugging Face chat model, run in this process."""

import re
from pathlib import Path
from typing import Any

from retold.backends.local.connection import LocalConnection
from retold.backends.local.download import model_folder, pinning_advice
from retold.calls.backend import Backend
from retold.calls.records import Choose, Connection, OneLabel, StoredCall, Task
from retold.core.machine import require_local_libraries
from retold.errors import Problem, RetoldError
from retold.study.records import Access, Model
from retold.study.schema import read_schema


class LocalBackend(Backend):
    in_process = True
    libraries = ("torch", "transformers")

    def schema(self) -> dict[str, Any]:
        return read_schema(Path(__file__).with_name("schema.yaml"))

    def request_settings(self, settings: dict[str, Any], task: Task, seed: int) -> dict[str, Any]:
        answer = task.answer_format if settings.pop("constrained") else None
        if isinstance(answer, Choose):
            settings["choose"] = {"options": answer.options, "count": answer.count}
        if isinstance(answer, OneLabel):
            settings["verdicts"] = list(answer.labels)
        return settings | {"seed": seed}

    def settings_sent(self, stored: StoredCall) -> dict[str, Any]:
        """With the precision that `auto` or `fast` came to on the machine that ran it."""
        given = stored.request.settings | {"dtype": stored.raw["retold"].get("dtype")}
        return {
            name: it for name, it in given.items() if name not in ("choose", "verdicts", "seed")
        }

    def connect(self, name: str, model: Model, access: Access) -> Connection:
        return LocalConnection(name, model, access)

    def require_ready(self, name: str, model: Model, access: Access) -> None:
        require_local_libraries(f"The local model '{name}'")

    def require_pinned(self, name: str, model: Model) -> None:
        in_folder = Path(model.model).expanduser().is_dir()
        if not in_folder and not re.fullmatch(r"[0-9a-f]{40}", model.revision or ""):
            cause = f"The local model '{name}' is not pinned to a commit."
            raise RetoldError(Problem(cause, pinning_advice(name, model)))

    def download(self, model: Model) -> None:
        require_local_libraries(f"The local model {model.model}")
        model_folder(model)
