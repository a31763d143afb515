"""A stand-in model with planted biases, for tests and planning. Its output is not evidence."""

import random
from typing import Any

from retold.calls.backend import Backend
from retold.calls.records import Call, Connection, RawReply, Task, Usage
from retold.calls.replies import completion, estimated_tokens, prompt_tokens
from retold.core import registry
from retold.study.records import Access, Model
from retold.study.schema import kind_schema


class SimulatedBackend(Backend):
    simulated = True

    def schema(self) -> dict[str, Any]:
        known = {
            "backend": True,
            "model": {"$ref": "#/$defs/text"},
            "temperature": {"$ref": "#/$defs/temperature"},
        }
        for kind in registry.KINDS:
            known |= kind_schema(kind).get("simulated", {})
        return {"additionalProperties": False, "properties": known}

    def request_settings(self, settings: dict[str, Any], task: Task, seed: int) -> dict[str, Any]:
        shared = {"task": task.role, "temperature": settings.get("temperature")}
        return shared | task.simulation(settings) | {"seed": seed}

    def connect(self, name: str, model: Model, access: Access) -> Connection:
        return self

    async def complete(self, call: Call) -> RawReply:
        text = call.task.simulate(call, random.Random(call.key))
        usage = Usage(prompt_tokens(call.request), estimated_tokens(text))
        return completion(f"{call.request.model} (simulated)", text, "stop", usage)

    async def close(self) -> None:
        return
