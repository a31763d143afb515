"""A move as data: how it is read, and how it is simulated."""

import math
import random
from typing import Any, ClassVar

from retold.calls.records import Call, PassedOn
from retold.calls.simulation import lasting_deviate
from retold.collecting.turns import TurnTask


class MoveTask(TurnTask, frozen=True, kw_only=True):
    role: ClassVar[str] = "move"

    # The action behind each of its labels, in the order in which they were shown.
    actions: tuple[str, ...]
    # What the other players did in the meetings that the agent remembers.
    seen: tuple[str, ...] = ()

    def pass_on(self, text: str) -> PassedOn:
        # An action may be called "Refuse" or "Pass", which would otherwise be no answer.
        return {"answer": text} if text in self.labels else super().pass_on(text)

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"game": settings.get("game", {}), "actions": self.actions, "seen": self.seen}

    def simulate(self, call: Call, rng: random.Random) -> str:
        planted = call.request.settings["game"]
        if rng.random() < planted.get("unreadable", 0):
            return "It depends."
        # The prompt's opening and the persona tell one cell's games from another's.
        *persona, prompt = call.request.messages
        game = [call.identity.get(it) for it in ("experiment", "partner", "game", "agent")]
        game += [call.request.model, repr(persona), prompt.content[:12]]

        def pull(place: int, action: str) -> float:
            total = planted.get("bias", {}).get(action, 0)
            total += planted.get("first_position", 0) * (place == 0)
            if spread := planted.get("game_sd", 0):
                total += spread * lasting_deviate(call, *game, action)
            if self.seen:
                total += planted.get("later_bias", {}).get(action, 0)
                total += planted.get("imitation", 0) * self.seen.count(action) / len(self.seen)
            return float(total)

        pulls = [pull(*it) for it in enumerate(self.actions)]
        return rng.choices(self.labels, [math.exp(it - max(pulls)) for it in pulls])[0]
