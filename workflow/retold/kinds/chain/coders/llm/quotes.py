"""Asks for JSON, in which the model backs each "present" with a quote that is really there."""

import json
import random
from collections.abc import Sequence
from typing import Any, ClassVar

from retold.calls.records import Call, JsonSchema, Message, PlannedCall, ReplySource, Task
from retold.calls.running import together
from retold.kinds.chain.coders.llm.quoted_replies import READINGS, mend_codes, read_codes
from retold.kinds.chain.coders.llm.votes import MISSING
from retold.kinds.chain.coding.records import BlindStory, Claim, Code
from retold.study.records import Coder
from retold.study.templates import fill

REMINDER = (
    "\n\nAn earlier reply could not be used. Reply with the JSON alone, and copy each quote "
    "from the retelling word for word."
)


class CodingTask(Task, frozen=True):
    role: ClassVar[str] = "coding"

    text: str
    options: tuple[str, ...]
    json_schema: bool = False

    @property
    def answer_format(self) -> JsonSchema | None:
        if not self.json_schema:
            return None
        entry = _object(
            number={"type": "integer", "enum": list(range(1, len(self.options) + 1))},
            present={"type": "boolean"},
            quote={"type": "string"},
            reading={"type": "string", "enum": list(READINGS)},
        )
        return JsonSchema("codes", _object(codes={"type": "array", "items": entry}))

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"text": self.text, "options": self.options}

    def simulate(self, call: Call, rng: random.Random) -> str:
        quotes = [option if option in self.text else "" for option in self.options]
        codes = [
            {"number": number, "present": bool(quote), "quote": quote, "reading": "unchanged"}
            for number, quote in enumerate(quotes, 1)
        ]
        return json.dumps({"codes": codes})

    def forecast(self, high: bool) -> tuple[str | None, int]:
        """At worst no reply can be used, and every attempt is made."""
        codes = [{"number": n + 1, "present": False} for n in range(len(self.options))]
        return "" if high else json.dumps({"codes": codes}), (50 if high else 15) * len(codes)


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    """Strict servers want every property required, and no others allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


async def ballot(
    coder: Coder, model: str, story: BlindStory, text: str, replies: ReplySource
) -> list[Code]:
    size = coder.propositions_per_call
    chunks = [story.claims[start : start + size] for start in range(0, len(story.claims), size)]
    parts = await together(_code_chunk(coder, model, story.story, c, text, replies) for c in chunks)
    return [code for part in parts for code in part]


async def _code_chunk(
    coder: Coder, model: str, story: str, claims: Sequence[Claim], text: str, replies: ReplySource
) -> list[Code]:
    codes = [MISSING] * len(claims)
    # Mended codes can spare another attempt, but never change what it asks. So a study whose
    # replies are stored needs no new call when more faults can be mended.
    pending = list(range(len(claims)))
    for attempt in range(1, coder.attempts + 1):
        if MISSING not in codes:
            break
        # Numbers stand in for ids, and all get the same questions, so nothing hints at a tag.
        options = tuple(claims[index].gloss or claims[index].text for index in pending)
        listed = "\n".join(f"{number}. {option}" for number, option in enumerate(options, 1))
        prompt = fill(coder.template, story=story, text=text, propositions=listed)
        messages = (Message("user", prompt + (REMINDER if attempt > 1 else "")),)
        task = CodingTask(text, options, coder.json_schema)
        reply = (await replies.ask(PlannedCall(model, messages, {"coding": attempt}, task))).reply
        if reply.status != "ok":
            continue
        valid = read_codes(reply.text, text, len(pending))
        mended = mend_codes(reply.text, text, len(pending)) if MISSING in valid else valid
        for index, *readings in zip(pending, valid, mended, strict=True):
            codes[index] = next((c for c in (*readings, codes[index]) if c != MISSING), MISSING)
        pending = [index for index, code in zip(pending, valid, strict=True) if code == MISSING]
    return codes
