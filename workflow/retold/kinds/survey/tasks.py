"""An item as data: its answer's format, and how it is simulated."""

import math
import random
from typing import Any, ClassVar

from retold.calls.records import Call, PassedOn
from retold.calls.simulation import lasting_deviate
from retold.collecting.turns import TurnTask
from retold.kinds.survey.design import AnswerKind, Wording
from retold.kinds.survey.sheets import name_key


class ItemTask(TurnTask, frozen=True):
    role: ClassVar[str] = "survey"
    has_children: ClassVar[bool] = False

    wording: Wording
    answer: AnswerKind
    # The option that stands at each place in the list.
    order: tuple[int, ...]

    def pass_on(self, text: str) -> PassedOn:
        """With the columns of the table `answers`, where a choice has the sheet's label."""
        read = super().pass_on(text)
        if (shown := read.get("answer")) is None:
            # The probabilities of a first word that was no answer say nothing of the options.
            return read | {"probabilities": None}
        if self.answer.form != "choice":
            return read | {"value": shown, "number": float(shown)}
        place = self.labels.index(shown)
        return read | {"value": self.answer.labels[self.order[place]], "position": place + 1}

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        planted = {"item_sd": 1.0, "effect_sd": 0.0, "first_position": 0.0, "unreadable": 0.0}
        planted |= settings.get("survey", {})
        biases = {name_key(v): it for v, it in settings.get("survey", {}).get("bias", {}).items()}
        bias = biases.get(name_key(self.wording.version), 0)
        answer = {it: getattr(self.answer, it) for it in ("form", "labels", "lowest", "highest")}
        return planted | {"bias": bias, "answer": answer}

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
