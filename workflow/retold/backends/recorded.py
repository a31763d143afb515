"""Replies that were given elsewhere. A call is answered by the row of a table with its identity."""

from collections.abc import Iterable, Mapping
from typing import Any

from retold.calls.backend import Backend
from retold.calls.records import PlannedCall, Reply, ReplySource, Request, StoredCall
from retold.calls.store import FORMAT
from retold.reading.transcripts import RecordedRow
from retold.study.records import Model

# A model's table serves every experiment that names it.
NOT_PLACE = ("experiment", "text", "participant", "chain_id", "probabilities")


class RecordedBackend(Backend):
    recorded = True

    def schema(self) -> dict[str, Any]:
        text = {"$ref": "#/$defs/text"}
        known = {"backend": True, "model": text, "transcripts": text}
        # People are set beside the models, with how their task differed.
        people = {"people": {"type": "boolean"}, "task": text}
        # How a survey's answers are written.
        codes = {"type": "array", "items": {"type": ["string", "number"]}}
        cells = {"missing": codes, "decimal": {"enum": ["point", "comma"]}}
        names = {"type": "object", "additionalProperties": {"type": ["string", "number"]}}
        cells |= {"recode": names, "blanks": {"enum": ["invalid", "not_shown"]}}
        # The table's headers, where they are not the usual ones.
        known["columns"] = {"type": "object", "additionalProperties": text}
        return {"additionalProperties": False, "properties": known | people | cells}

    def replay(self, model: Model, rows: Iterable[RecordedRow]) -> ReplySource:
        return Recording(model, rows)


class Recording:
    """Its replies were made by no call, so they have no key and are not stored."""

    def __init__(self, model: Model, rows: Iterable[RecordedRow]) -> None:
        self._request = Request(model.backend, None, model.model, None, (), {})
        self._rows = {_place(row): row for row in rows}

    def has(self, ask: PlannedCall) -> bool:
        return True

    async def ask(self, ask: PlannedCall) -> StoredCall:
        row = self._rows.get(_place(ask.identity), {})
        reply = Reply(
            "ok" if row.get("text") else "empty",
            row.get("text", ""),
            answered_by=self._request.model,
            decoding="recorded",
            probabilities=row.get("probabilities"),
        )
        return StoredCall(FORMAT, "", ask.identity, self._request, reply, row, None, "", 0)


def _place(named: Mapping[str, Any]) -> frozenset[tuple[str, Any]]:
    return frozenset(it for it in named.items() if it[0] not in NOT_PLACE)
