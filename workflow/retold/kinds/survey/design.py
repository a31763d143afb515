"""A resolved survey."""

from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from retold.kinds.survey.codebook.design import Coding
from retold.kinds.survey.contrasts import Contrast
from retold.kinds.survey.places import movable
from retold.study.records import Condition, Experiment, Hypothesis, Study

# The name of the opening turn.
FIRST = "first"
# The factor of a sheet whose config names no others.
VERSION = "version"
# The version of an item that has no others.
ONLY_VERSION = "default"


class Wording(Struct, frozen=True, omit_defaults=True):
    """One version of one item: a row of the sheet."""

    item: str
    # It tells the item's rows apart. In a factorial design it joins their levels: "gain, high".
    version: str
    text: str
    # In the order of the answer's labels, if the sheet gives them apart from the text.
    options: tuple[str, ...] = ()
    # Each factor with its level. Empty if `version` is the only factor.
    levels: tuple[tuple[str, str], ...] = ()
    # The right answer: a label of the sheet, or a number.
    key: str = ""
    scale: str = ""
    reversed: bool = False
    # Each other column that a later turn names in braces, with its cell.
    fills: tuple[tuple[str, str], ...] = ()

    @property
    def is_version(self) -> bool:
        """Whether the sheet names versions at all."""
        return self.version != ONLY_VERSION

    def level(self, factor: str) -> str:
        return dict(self.levels).get(factor, self.version)


class AnswerKind(Struct, frozen=True):
    form: Literal["choice", "rating", "number", "codebook", "measures"]
    # Of the choices, the codes, or the several values that one reply holds.
    labels: tuple[str, ...] = ()
    # A rating's ends.
    lowest: int = 0
    highest: int = 0
    # What each code means.
    definitions: tuple[str, ...] = ()
    # The kind of each of several values.
    parts: tuple["AnswerKind", ...] = ()

    @property
    def measures(self) -> dict[str, "AnswerKind"]:
        """The kind of each value in a reply, by its label. A lone value's label is empty."""
        return dict(zip(self.labels, self.parts, strict=True)) if self.parts else {"": self}

    @property
    def main(self) -> "AnswerKind":
        """The value that an item's options, key and scale belong to: the first."""
        return self.parts[0] if self.parts else self

    @property
    def choices(self) -> tuple[str, ...]:
        """The labels of an item's options."""
        return self.main.labels if self.main.form == "choice" else ()


class FollowUp(Struct, frozen=True):
    """A later turn of each item's conversation."""

    name: str
    say: str
    # None if it asks the item again.
    answer: AnswerKind | None = None


class Respondent(Struct, frozen=True):
    name: str
    # The system message, filled in from the respondent's row.
    persona: str


class RecordedAnswer(Struct, frozen=True, array_like=True):
    item: str
    version: str
    repeat: int
    text: str
    # Who gave it, if the table says.
    participant: str = ""
    turn: str = FIRST
    # Blank for a lone value, and for a whole reply that holds several.
    measure: str = ""


class SurveyExperiment(Struct, Experiment, frozen=True, tag="survey", tag_field="kind"):
    wordings: tuple[Wording, ...]
    conditions: tuple[Condition, ...]
    repeats: int
    answer: AnswerKind
    counterbalance: bool = False
    # Whether an option such as "None of the above" keeps its place.
    pins_options: bool = False
    contrasts: dict[str, Contrast] = {}
    # People's answers, or others made elsewhere, by the recorded model's name.
    recorded: dict[str, tuple[RecordedAnswer, ...]] = {}
    # Columns of the sheet. With the item, their levels identify a wording.
    factors: tuple[str, ...] = (VERSION,)
    then: tuple[FollowUp, ...] = ()
    respondents: tuple[Respondent, ...] = ()
    conversation: Literal["each", "one"] = "each"
    # How many rows of a recorded model's table were previews, spam or withdrawn.
    left_out: dict[str, int] = {}
    # None if the rules alone read its replies.
    coding: Coding | None = None

    @property
    def turns(self) -> dict[str, AnswerKind]:
        """Each turn's kind of answer, in the order of the conversation."""
        return {FIRST: self.answer} | {it.name: it.answer or self.answer for it in self.then}

    @property
    def askings(self) -> int:
        """How often a model is asked each wording, in each condition."""
        return self.repeats * max(1, len(self.respondents))

    @property
    def scales(self) -> dict[str, list[str]]:
        """The items of each scale that has a score. Choices have none."""
        scales: dict[str, list[str]] = {}
        for scale, item in dict.fromkeys((it.scale, it.item) for it in self.wordings if it.scale):
            scales.setdefault(scale, []).append(item)
        return scales if self.answer.main.form in ("rating", "number") else {}

    @property
    def open_turns(self) -> list[str]:
        return [name for name, it in self.turns.items() if it.form == "codebook"]

    @property
    def calls_coder(self) -> bool:
        return bool(self.coding and self.coding.template)

    def needs_coding(self) -> bool:
        return self.coding is not None

    def models_behind(self, cell: Condition, study: Study) -> tuple[str, ...]:
        return (*cell.relay, *(study.coder.models if self.calls_coder else ()))

    def prompt_texts(self) -> dict[str, str]:
        coding = {"Coder's prompt for answers": self.coding.template} if self.coding else {}
        return Experiment.prompt_texts(self) | coding

    def answer_of(self, turn: str = FIRST, measure: str = "") -> AnswerKind:
        return self.turns[turn].measures[measure]

    def answers_item(self, turn: str = FIRST, measure: str = "") -> bool:
        """Whether this value answers the item itself, so that its options, key and scale apply.

        It does in the opening turn, and in a later one with no `answer` or with the same choice.
        """
        own = next((it.answer for it in self.then if it.name == turn), None)
        again = own is None or (own.main == self.answer.main and own.main.form == "choice")
        return again and measure == next(iter(self.turns[turn].measures))

    def levels(self, factor: str) -> tuple[str, ...]:
        """In the order of the sheet."""
        return tuple(dict.fromkeys(it.level(factor) for it in self.wordings))

    def is_within(self, factor: str) -> bool:
        """Whether the factor varies within items. If not, each item has one level of it."""
        pairs = {(it.item, it.level(factor)) for it in self.wordings}
        return len(pairs) > len({item for item, _ in pairs})

    def cells(self) -> tuple[Condition, ...]:
        return self.conditions

    def tests(self) -> dict[str, Hypothesis]:
        return {name: contrast.hypothesis for name, contrast in self.contrasts.items()}

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        kept = {name: replace(self.contrasts[name], hypothesis=it) for name, it in tests.items()}
        return replace(self, contrasts=kept)

    def with_cells(self, cells: tuple[Condition, ...]) -> Self:
        return replace(self, conditions=cells)

    def without_recordings(self) -> Self:
        coding = self.coding and replace(
            self.coding, recorded=tuple(replace(it, codes=()) for it in self.coding.recorded)
        )
        return replace(self, recorded=dict.fromkeys(self.recorded, ()), coding=coding)

    def as_tested(self, contrast: str) -> Self:
        return self.with_cells(tuple(self.contrasts[contrast].places(self.conditions)))

    def labels_of(self, wording: Wording) -> tuple[str, ...]:
        """An item may have fewer options than the longest."""
        return self.answer.choices[: len(wording.options) or None]

    def lists_options(self, wording: Wording) -> bool:
        """Whether retold lays out the item's options. If not, they are part of its text."""
        templates = [cell.template for cell in self.conditions if cell.template]
        asked = "{options}" in wording.text or all("{options}" in it for it in templates)
        return bool(wording.options) or asked

    def movable(self, wording: Wording) -> int:
        """How many of an item's options, from the first, could change places. 1 if none could."""
        if not self.lists_options(wording):
            return 1
        return movable(wording.text, wording.options, self.labels_of(wording))

    def moving(self, wording: Wording) -> int:
        """How many do."""
        if not self.counterbalance:
            return 1
        return self.movable(wording) if self.pins_options else len(self.labels_of(wording))


def temperature_of(cell: Condition, study: Study) -> float | None:
    own: float | None = study.models[cell.model].settings.get("temperature")
    return own if cell.temperature is None else cell.temperature
