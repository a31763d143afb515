"""A step of a chain as data: how its reply is read and simulated, and how long it may be."""

import math
import random
from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from retold.answers.refusals import assess_retelling
from retold.answers.wrappers import unwrapped
from retold.calls.records import Call, PassedOn
from retold.calls.replies import estimated_tokens
from retold.calls.simulation import chance, lasting_deviate
from retold.collecting.rows import DOUBTFUL, Response
from retold.collecting.turns import TurnTask
from retold.study.records import AMBIGUOUS, Proposition, Story
from retold.text.words import sentences

NOTHING_KEPT = "(Nothing more.)"
LONGEST_RETELLING = 3000


class RetellingTask(TurnTask, frozen=True):
    role: ClassVar[str] = "retelling"

    story: Story
    prompt: str
    text: str

    def pass_on(self, text: str) -> PassedOn:
        """Whether it is a refusal, and the retelling inside it if it has a wrapper."""
        if assess_retelling(text, self.text) == "refusal":
            return {"refusal": True}
        bare = unwrapped(text, self.story.text)
        return {} if bare == text else {"unwrapped": bare}

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        if self.text != self.story.text:
            return {"text": self.text, "survival": settings["survival"]}
        numbered = enumerate(sentences(self.text), 1)
        offered = self.story.propositions or [Proposition(str(n), text) for n, text in numbered]
        return planted(offered, settings, self.prompt) | {"count": 0}

    def simulate(self, call: Call, rng: random.Random) -> str:
        given = call.request.settings
        if "items" not in given:
            kept = [line for line in given["text"].split("\n") if rng.random() < given["survival"]]
            return "\n".join(kept) or NOTHING_KEPT
        base = math.log(given["retention"] / (1 - given["retention"])) + rng.gauss(
            0, given["chain_sd"]
        )
        kept = []
        for item in given["items"]:
            if rng.random() < chance(base + appeal(call, item)):
                negative, positive = item[3] or ("", "")
                draw = rng.random() - given["resolve_negative"]
                reading = (
                    negative if draw < 0 else positive if draw < given["resolve_positive"] else ""
                )
                kept.append(reading or item[1])
        return "\n".join(kept) or NOTHING_KEPT

    def forecast(self, high: bool) -> tuple[str | None, int]:
        tokens = round(estimated_tokens(self.text) * (1.2 if high else 0.5))
        return None, max(30, min(LONGEST_RETELLING, tokens))


def as_retelling(response: Response, task: RetellingTask, strip_wrappers: bool) -> Response:
    """The row, with the text that is passed on. A chain ends where any reading has ended it."""
    if response.problem:
        return response
    text, read = response.text, response.details
    assessment = assess_retelling(text, task.text)
    if assessment == "refusal" or read.get("refusal"):
        return replace(response, problem="refused in words")
    bare = read.get("unwrapped", text)
    wrapped = bare != text and not strip_wrappers
    return replace(
        response,
        text=bare if strip_wrappers else text,
        # `for_coders` is blank if they are to be sent the whole text.
        details={"wrapped": wrapped, "for_coders": read.get("for_coders", bare if wrapped else "")},
        # With nothing to retell, no reply can be unlike it.
        warning=response.warning or (DOUBTFUL if assessment == "doubtful" and task.text else None),
    )


def planted(
    offered: Sequence[Proposition], settings: dict[str, Any], prompt: str
) -> dict[str, Any]:
    numbers = ("retention", "proposition_sd", "chain_sd", "resolve_negative", "resolve_positive")
    items = [_item(proposition, settings, prompt) for proposition in offered]
    return {name: settings[name] for name in numbers} | {"items": items}


def _item(proposition: Proposition, settings: dict[str, Any], prompt: str) -> list[Any]:
    biases = settings.get("bias", {}), settings.get("prompt_bias", {}).get(prompt, {})
    bias = sum(float(given.get(tag, 0)) for given in biases for tag in proposition.tags)
    readings = [proposition.negative_reading, proposition.positive_reading]
    text = proposition.gloss or proposition.text
    return [proposition.id, text, bias, readings if AMBIGUOUS in proposition.tags else []]


def appeal(call: Call, item: list[Any]) -> float:
    spread = call.request.settings["proposition_sd"]
    own = spread * lasting_deviate(call, call.identity["story"], item[0]) if spread else 0
    return float(item[2] + own)
