"""A resolved survey."""

from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from retold.kinds.survey.places import movable
from retold.study.analysis import Analysis
from retold.study.records import Condition, Experiment, Hypothesis, Study

# The outcome that replaces each number by its rank among its item's answers.
RANK = "rank"
# The outcome that keeps each number as it is.
MEAN = "mean"


class Wording(Struct, frozen=True):
    """One version of one item."""

    item: str
    version: str
    text: str
    # In the order of the answer's labels, if the sheet gives them apart from the text.
    options: tuple[str, ...] = ()


class AnswerKind(Struct, frozen=True):
    form: Literal["choice", "rating", "number"]
    labels: tuple[str, ...] = ()
    # A rating's ends.
    lowest: int = 0
    highest: int = 0


class VersionContrast(Struct, frozen=True):
    focal: tuple[str, ...]
    reference: tuple[str, ...]
    # The choices that count as 1; or `rank` or `mean`; or nothing, for the default.
    outcome: tuple[str, ...] = ()
    hypothesis: Hypothesis = Hypothesis()


class RecordedAnswer(Struct, frozen=True, array_like=True):
    item: str
    version: str
    repeat: int
    text: str
    # Who gave it, if the table says.
    participant: str = ""


class SurveyExperiment(Struct, Experiment, frozen=True, tag="survey", tag_field="kind"):
    wordings: tuple[Wording, ...]
    conditions: tuple[Condition, ...]
    repeats: int
    answer: AnswerKind
    counterbalance: bool = False
    # Whether an option such as "None of the above" keeps its place.
    pins_options: bool = False
    contrasts: dict[str, VersionContrast] = {}
    # People's answers, or others made elsewhere, by the recorded model's name.
    recorded: dict[str, tuple[RecordedAnswer, ...]] = {}

    def cells(self) -> tuple[Condition, ...]:
        return self.conditions

    def tests(self) -> dict[str, Hypothesis]:
        return {name: contrast.hypothesis for name, contrast in self.contrasts.items()}

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        kept = {name: replace(self.contrasts[name], hypothesis=it) for name, it in tests.items()}
        return replace(self, contrasts=kept)

    def with_cells(self, cells: tuple[Condition, ...]) -> Self:
        return replace(self, conditions=cells)

    def items_of(self, contrast: VersionContrast) -> set[str]:
        """The items that have a version on each side."""
        focal, reference = (
            {wording.item for wording in self.wordings if wording.version in side}
            for side in (contrast.focal, contrast.reference)
        )
        return focal & reference

    def is_ranked(self, contrast: VersionContrast, analysis: Analysis) -> bool:
        """Numbers over several items are ranked by default, since their scales may differ."""
        if self.answer.form == "choice" or contrast.outcome:
            return self.answer.form != "choice" and contrast.outcome == (RANK,)
        # A smallest effect is stated in the numbers' own units.
        free = self.answer.form == "number" and contrast.hypothesis.smallest_effect is None
        return analysis.ranks_by_default and free and len(self.items_of(contrast)) > 1

    def labels_of(self, wording: Wording) -> tuple[str, ...]:
        """An item may have fewer options than the longest."""
        return self.answer.labels[: len(wording.options) or None]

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
