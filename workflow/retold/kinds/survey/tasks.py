"""An item as data: its answer's format, and how it is simulated."""

import math
import random
from typing import Any, ClassVar

import msgspec

from retold.answers.forms import Choice, Form, Number, Rating
from retold.calls.records import Call, OneLabel, Task
from retold.calls.simulation import lasting_deviate
from retold.kinds.survey.design import AnswerKind, Wording
from retold.kinds.survey.sheets import name_key

# A wider scale is written freely, since a server gives only the 20 likeliest tokens.
MOST_LABELS = 11


class ItemTask(Task, frozen=True):
    role: ClassVar[str] = "survey"

    wording: Wording
    answer: AnswerKind
    # The label to reply with for each place in the list, and the option that stands there.
    labels: tuple[str, ...]
    order: tuple[int, ...]

    @property
    def form(self) -> Form:
        """What a reply is read as."""
        answer, options = self.answer, self.wording.options
        if answer.form == "choice":
            return Choice(self.labels, tuple(options[option] for option in self.order if options))
        return Number() if answer.form == "number" else Rating(answer.lowest, answer.highest)

    @property
    def answer_format(self) -> OneLabel | None:
        ratings = range(self.answer.lowest, self.answer.highest + 1)
        if self.answer.form == "rating" and len(ratings) <= MOST_LABELS:
            return OneLabel(tuple(map(str, ratings)))
        return OneLabel(self.labels) if self.labels else None

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        planted = {"item_sd": 1.0, "effect_sd": 0.0, "first_position": 0.0, "unreadable": 0.0}
        planted |= settings.get("survey", {})
        biases = {name_key(v): it for v, it in settings.get("survey", {}).get("bias", {}).items()}
        bias = biases.get(name_key(self.wording.version), 0)
        return planted | {"bias": bias, "answer": msgspec.to_builtins(self.answer)}

    def simulate(self, call: Call, rng: random.Random) -> str:
        given, wording, answer = call.request.settings, self.wording, self.answer
        if rng.random() < given["unreadable"]:
            return "It depends."
        pull = given["bias"] + given["item_sd"] * lasting_deviate(call, wording.item)
        pull += given["effect_sd"] * lasting_deviate(call, wording.item, wording.version)
        if answer.form == "choice":
            weights = [
                math.exp(min(50, pull * (option == 0) + given["first_position"] * (place == 0)))
                for place, option in enumerate(self.order)
            ]
            return rng.choices(self.labels, weights)[0]
        if answer.form == "number":
            return f"{100 + 10 * rng.gauss(pull):.0f}"
        rating = round((answer.lowest + answer.highest) / 2 + rng.gauss(pull))
        return str(min(answer.highest, max(answer.lowest, rating)))

    def forecast(self, high: bool) -> tuple[str | None, int]:
        return "", 200 if high else 2
