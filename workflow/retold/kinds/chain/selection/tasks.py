"""A step of a selection as data: its answer's format, and how it is simulated."""

import math
import random
from typing import Any, ClassVar

from retold.calls.records import Call, Choose, PassedOn
from retold.calls.replies import estimated_tokens
from retold.collecting.turns import TurnTask
from retold.kinds.chain.selection.matching import match_statements
from retold.kinds.chain.tasks import appeal, planted
from retold.study.records import Proposition


class SelectionTask(TurnTask, frozen=True):
    role: ClassVar[str] = "selection"

    prompt: str
    offered: tuple[Proposition, ...]

    @property
    def answer_format(self) -> Choose:
        return Choose(tuple(it.text for it in self.offered), len(self.offered) - 1)

    def pass_on(self, text: str) -> PassedOn:
        """The places of the chosen statements among those offered, or why there are none."""
        asked = self.answer_format
        return match_statements(text, asked.options, asked.count)._asdict()

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return planted(self.offered, settings, self.prompt) | {"count": self.answer_format.count}

    def simulate(self, call: Call, rng: random.Random) -> str:
        items = call.request.settings["items"]
        # Gumbel noise makes this a draw without replacement, with weights exp(appeal).
        ranked = sorted(items, key=lambda item: math.log(rng.expovariate(1)) - appeal(call, item))
        return "\n".join(f"{number}. {item[1]}" for number, item in enumerate(ranked[:-1], 1))

    def forecast(self, high: bool) -> tuple[str | None, int]:
        text = "\n".join(self.answer_format.options[:-1])
        return text, estimated_tokens(text)
