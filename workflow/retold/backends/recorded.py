"""Outputs that were made elsewhere. A kind replays them, so nothing is ever called."""

from typing import Any

from retold.calls.backend import Backend


class RecordedBackend(Backend):
    recorded = True

    def schema(self) -> dict[str, Any]:
        text = {"$ref": "#/$defs/text"}
        known = {"backend": True, "model": text, "transcripts": text}
        # Chains of people are set beside the models', with how their task differed.
        people = {"people": {"type": "boolean"}, "task": text}
        # How a survey's answers are written.
        codes = {"type": "array", "items": {"type": ["string", "number"]}}
        cells = {"missing": codes, "decimal": {"enum": ["point", "comma"]}}
        return {"additionalProperties": False, "properties": known | people | cells}
