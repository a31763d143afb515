"""What a coder sees: the rows, the stories and the instructions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from retold.answers.wrappers import unwrapped
from retold.checking.blinding import pairs_for, shuffled
from retold.checking.questions import CONVEYS, RESOLUTION_RULE, CodingQuestion
from retold.checking.records import CONVEYED, Cell, Key, Output, Statement
from retold.study.records import AMBIGUOUS, Study

ADJUDICATION = "The coders disagreed on these rows, and their marks are shown. Give the final code."
HANDLING = (
    "Work from the top down, and skip no row. You may sort or filter whole rows, and write in "
    "'note'. Leave the other columns as they are."
)
INDEPENDENCE = "Work alone, and do not compare codes with anyone until all coders have finished."
ANSWER_COLUMNS = ("present", "resolution", "note")


@dataclass(frozen=True)
class CodingSheet:
    coder: str
    question: CodingQuestion
    rows: list[dict[str, str]]
    # By the label that the rows give them.
    stories: dict[str, str]
    # The labels of the stories in which a resolution is asked for.
    resolving: list[str]
    adjudicating: bool
    codebook: str

    @property
    def columns(self) -> list[str]:
        shown = ["id", "story", "retelling", "statement"] + ["marks"] * self.adjudicating
        return [*shown, "present", *["resolution"] * bool(self.resolving), "note", "coder"]

    @property
    def conduct(self) -> str:
        return ADJUDICATION if self.adjudicating else INDEPENDENCE

    @property
    def instructions(self) -> list[str]:
        """For a spreadsheet. The page has its own."""
        task = [
            f"Each row pairs a retelling with one statement. {self.question.ask} Read the "
            "original stories first.",
            "In the column 'present', write 1 for yes and 0 for no. (x or yes, and no, work too.) "
            "A blank means that you have not coded the row: it never means no.",
        ]
        resolution = f"Where you write 1, fill in 'resolution' too. {RESOLUTION_RULE}"
        rules = [*self.question.rules, *[resolution] * bool(self.resolving)]
        return [*task, *rules, HANDLING, self.conduct]


def asks_resolution(study: Study, story: str) -> bool:
    """It is asked of all a story's statements, so that it does not show which ones are tagged."""
    return any(AMBIGUOUS in each.tags for each in study.stories[story].propositions)


def lay_out(
    study: Study,
    key: Key,
    coder: str,
    wanted: Callable[[Cell], dict[str, str] | None] = lambda _: {},
    question: CodingQuestion = CONVEYS,
) -> CodingSheet:
    """`wanted` gives a cell's further columns, or None to leave it out."""
    names = sorted({output.story for output in key.outputs.values()})
    labels = {name: str(number) for number, name in enumerate(names, start=1)}
    shown = {it: unwrapped(it.text, study.stories[it.story].text) for it in key.outputs.values()}
    rows = [
        {"id": row_id, "story": labels[output.story], "coder": coder}
        | {"retelling": shown[output], "statement": statement.shown, **more}
        for row_id, output, statement in _asked(key, coder)
        if (more := wanted(Cell(output, statement.id, statement.text))) is not None
    ]
    resolving = [
        name for name in names if key.question == CONVEYED and asks_resolution(study, name)
    ]
    return CodingSheet(
        coder,
        question,
        rows,
        {label: study.stories[name].text for name, label in labels.items()},
        [labels[name] for name in resolving],
        key.purpose == "adjudication",
        key.codebook,
    )


def _asked(key: Key, coder: str) -> Iterator[tuple[str, Output, Statement]]:
    for row_id in pairs_for(key, coder):
        yield row_id, key.outputs[key.pairs[row_id].output], key.pairs[row_id].statement
    for name in () if key.pairs else shuffled(key.outputs, coder):
        output = key.outputs[name]
        for place, statement in enumerate(key.statements[output.story], start=1):
            yield f"{name}-{place}", output, statement
