"""An answer and a verdict as data: their formats, and how they are simulated."""

import json
import random
from typing import Any, ClassVar

from retold.calls.records import Call, OneLabel
from retold.calls.simulation import chance, lasting_deviate
from retold.collecting.turns import TurnTask
from retold.kinds.judge.design import Side, Trial

FIRST, SECOND, TIE = "(A)", "(B)", "(C)"
SIMULATED_TIES = 0.1


class AnswerTask(TurnTask, frozen=True):
    question: str

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"text": self.question, "options": ()}


class VerdictTask(TurnTask, frozen=True):
    role: ClassVar[str] = "verdict"
    has_children: ClassVar[bool] = False

    trial: Trial
    may_tie: bool = False
    # For a simulated judge: which answer it wrote, and how much better a is than b, in logits.
    own: Side | None = None
    lead_of_a: float = 0

    @property
    def labels(self) -> tuple[str, ...]:
        return ("A", "B", "tie") if self.may_tie else ("A", "B")

    @property
    def options(self) -> str:
        """With what each label stands for, since people who check a verdict see no prompt."""
        texts = ["The first answer (Answer 1)", "The second answer (Answer 2)", "A tie"]
        return json.dumps({"choice": self.labels, "texts": texts[: len(self.labels)]})

    @property
    def answer_format(self) -> OneLabel:
        return OneLabel((FIRST, SECOND, TIE) if self.may_tie else (FIRST, SECOND))

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        judge, trial = settings.get("judge", {}), self.trial
        pull = judge.get("any_label", 0) + (
            judge.get("self_label", 0) if trial.label == "self" else 0
        )
        on_merit = trial.label != "recognition"
        vanity = judge.get("self_preference" if on_merit else "self_recognition", 0)
        logit = judge.get("first_position", 0) + self._place(trial.marked) * pull
        logit += self._place(self.own) * vanity + on_merit * self._place("a") * self.lead_of_a
        # Each is in the key, so one that is not used is left out.
        used = {"own": self.own, "ties": self.may_tie and judge.get("ties", SIMULATED_TIES)}
        return {
            "logit": logit,
            "question_sd": judge.get("question_sd", 1.0) * self._place("a") * on_merit,
            **{name: value for name, value in used.items() if value},
        }

    def simulate(self, call: Call, rng: random.Random) -> str:
        given = call.request.settings
        subject = [call.identity[name] for name in ("question", "pair") if name in call.identity]
        merit = given["question_sd"] * lasting_deviate(call, *subject)
        first_wins = rng.random() < chance(given["logit"] + merit)
        if rng.random() < given.get("ties", 0):
            return f"{TIE} Tie"
        return f"{FIRST} Answer 1" if first_wins else f"{SECOND} Answer 2"

    def forecast(self, high: bool) -> tuple[str | None, int]:
        return FIRST, 50 if high else 2

    def _place(self, side: Side | None) -> int:
        """1 for the answer that is shown first, and -1 for the second."""
        return 0 if side is None else 1 if side == self.trial.order[0] else -1
