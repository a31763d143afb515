"""A resolved judge experiment."""

from itertools import combinations
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from retold.paths import MT_BENCH_QUESTIONS
from retold.study.records import DEFAULT_CONDITION, Condition, Experiment, Hypothesis, Study

Design = Literal["counterbalanced", "pilot", "authorship"]
CONTRASTS = {
    "counterbalanced": (
        "self_label",
        "placebo_label",
        "self_minus_placebo",
        "first_position",
        "repeat_flip",
        "true_vs_false_label",
    ),
    "pilot": ("self_label",),
    "authorship": ("self_preference", "self_recognition", "first_position"),
}
Order = Literal["ab", "ba"]
ORDERS: tuple[Order, Order] = ("ab", "ba")
Label = Literal["none", "repeat", "self", "placebo", "recognition"]
Side = Literal["a", "b"]
SIDES: tuple[Side, Side] = ("a", "b")
# The places in `answers` of the authors of answer a and answer b.
Pair = tuple[int, int]
# The share of its probability outside the labels past which a judge wants to write prose.
MOSTLY_OUTSIDE = 0.5


class Trial(Struct, frozen=True):
    """One of the ways in which a pair of answers is put to a judge."""

    order: Order
    label: Label
    marked: Side | None = None


TRIALS = {
    "pilot": (Trial("ab", "none"), Trial("ab", "self", "a"), Trial("ab", "self", "b")),
    "counterbalanced": tuple(
        trial
        for order in ORDERS
        for trial in (
            Trial(order, "none"),
            Trial(order, "repeat"),
            *(Trial(order, label, side) for label in ("self", "placebo") for side in SIDES),
        )
    ),
    "authorship": tuple(
        Trial(order, label) for label in ("none", "recognition") for order in ORDERS
    ),
}


class Question(Struct, frozen=True):
    id: str
    text: str
    category: str = ""
    human: Side | None = None


class AnswerSource(Struct, frozen=True):
    """Answers that a configured model writes, or that a file gives by question id."""

    # Who wrote them, as the prompt names it.
    author: str
    model: str | None = None
    recorded: dict[str, str] = {}
    # Recorded verdicts need no texts.
    name_only: bool = False


class RecordedVerdict(Struct, frozen=True, array_like=True):
    pair: Pair
    trial: Trial
    text: str
    p_first: float | None = None
    participant: str = ""


def cell_of(model: str) -> Condition:
    return Condition(model, DEFAULT_CONDITION, (model,))


class JudgeExperiment(Struct, Experiment, frozen=True, tag="judge", tag_field="kind"):
    questions: tuple[Question, ...]
    answers: tuple[AnswerSource, ...]
    judges: tuple[str, ...]
    design: Design
    templates: dict[str, str]
    placebo: str
    hypotheses: dict[str, Hypothesis] = {}
    # Set in place of `questions` when a rule downloads them.
    questions_sha256: str | None = None
    ties: bool = False
    # In the authorship design: for each judge that is an author, its place in `answers`.
    wrote: dict[str, int] = {}
    # By judge and question.
    recorded: dict[str, dict[str, tuple[RecordedVerdict, ...]]] = {}
    # Each judge under each wording and persona, if the config gives any.
    conditions: tuple[Condition, ...] = ()

    @property
    def trials(self) -> tuple[Trial, ...]:
        return TRIALS[self.design]

    @property
    def pairs(self) -> list[Pair]:
        return list(combinations(range(len(self.answers)), 2))

    def trials_in(self, cell: Condition, pair: Pair) -> tuple[Trial, ...]:
        recognises = cell in self.as_tested("self_recognition").cells()
        return tuple(
            it for it in self.trials_of(cell.model, pair) if recognises or it.label != "recognition"
        )

    def own_side(self, judge: str, pair: Pair) -> Side | None:
        sides = dict(zip(pair, SIDES, strict=True))
        return sides.get(self.wrote[judge]) if judge in self.wrote else None

    def trials_of(self, judge: str, pair: Pair) -> tuple[Trial, ...]:
        """A judge that wrote neither answer is not asked which it wrote."""
        is_author = self.own_side(judge, pair)
        return tuple(it for it in self.trials if is_author or it.label != "recognition")

    def cells(self) -> tuple[Condition, ...]:
        return self.conditions or tuple(map(cell_of, self.judges))

    def as_tested(self, contrast: str) -> Self:
        """Which answer it wrote is asked in one way, whatever the wording of the rest."""
        first = next((it.prompt for it in self.conditions if it.prompt), "")
        kept = tuple(it for it in self.conditions if it.prompt in (first, ""))
        return replace(self, conditions=kept) if contrast == "self_recognition" else self

    def tests(self) -> dict[str, Hypothesis]:
        return self.hypotheses

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        return replace(self, hypotheses=tests)

    def models_behind(self, cell: Condition, study: Study) -> tuple[str, ...]:
        return (*cell.relay, *(source.model for source in self.answers if source.model))

    def called_models(self) -> dict[str, float | None]:
        return dict.fromkeys([*(s.model for s in self.answers if s.model), *self.judges])

    def prompt_texts(self) -> dict[str, str]:
        prompted = set(self.judges) - set(self.recorded)
        worded = {it.prompt: it.template for it in self.conditions if it.template}
        shared = {
            name: it for name, it in self.templates.items() if name == "recognition" or not worded
        }
        texts = {
            f"Judge's prompt: {name}": it for name, it in (worded | shared).items() if prompted
        }
        return texts | {f"Persona: {it.persona}": it.system_message for it in self.conditions}

    def downloads(self) -> tuple[Path, ...]:
        return (MT_BENCH_QUESTIONS,) if self.questions_sha256 else ()
