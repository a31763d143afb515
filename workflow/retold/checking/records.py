"""What is kept in resources/sheets/: a key for each export, and each sheet that came back."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

ADJUDICATED = "adjudicated"
# The `coder` of an effect whose answers people's sample has corrected.
CORRECTED = "corrected"
# What a person writes, or the page saves, where a reply gives none of its options.
NO_ANSWER = "(no answer)"


class Output(Struct, frozen=True, order=True):
    """A reply with its words, so that other words in the same place are another output."""

    experiment: str
    model: str
    condition: str
    # The name of the text that is shown beside it; blank if there is none.
    source: str
    # What tells it from the other replies of that experiment, model, condition and source.
    place: tuple[str | int, ...]
    text: str

    @property
    def stratum(self) -> tuple[str, str, str, str]:
        return self.experiment, self.model, self.condition, self.source


class Statement(Struct, frozen=True):
    """What a person is to decide about an output. They see its text and gloss, and not its id."""

    id: str
    text: str
    gloss: str = ""

    @property
    def shown(self) -> str:
        return f"{self.text}\n({self.gloss})" if self.gloss else self.text


class Cell(NamedTuple):
    """What one decision is about, on whichever sheets it is asked for."""

    output: Output
    statement_id: str
    statement: str


class Options(Struct, frozen=True, omit_defaults=True):
    """What a closed answer can be: one of the labels or, if there are none, a number."""

    # Each label, with its option's text if it has one.
    labels: dict[str, str] = {}
    # A rating's lowest and highest.
    ends: tuple[float, float] | None = None

    @property
    def shown(self) -> str:
        if self.labels:
            return "\n".join(f"{k}: {text}" if text else k for k, text in self.labels.items())
        return "A rating from {:g} to {:g}".format(*self.ends) if self.ends else "Any number"


class Item(Struct, frozen=True, omit_defaults=True):
    """One decision that was drawn."""

    # The output's name in the key.
    output: str
    statement: Statement
    inclusion_probability: float
    # Its place in the list along which the sample was drawn, from 1.
    position: int
    # Without options, the decision is a yes or a no.
    options: Options | None = None


class Form(Struct, frozen=True):
    """The names of a sheet's columns. They are in its key, so the import needs nothing else."""

    reply: str
    statement: str
    answer: str
    source: str = ""
    # A further choice after a yes, and what each word that may be typed for it means.
    follow_up: str = ""
    spellings: dict[str, str | None] = {}
    # The one such choice that may stand beside a no.
    neutral: str = ""


class Key(Struct, frozen=True):
    """What the opaque ids of one export stand for. Coders must not see it."""

    version: Literal[3]
    number: int
    purpose: Literal["coding", "adjudication"]
    seed: int
    # The question's name, so that answers to different questions never mix.
    question: str
    form: Form
    outputs: dict[str, Output]
    # By row id. If there are none, each output is asked about with all its source's statements.
    items: dict[str, Item] = {}
    statements: dict[str, tuple[Statement, ...]] = {}
    codebook: str = ""
    # Of a sample of items, the first coder gets all and the others a fifth.
    coders: tuple[str, ...] = ()
    # Names the random draw of the items. Keys that share it hold the same sample.
    order: str = ""
    # Whatever else the kind that drew the sample needs, to weigh the answers.
    sampling: dict[str, Any] = {}

    def find(self, row_id: str) -> tuple[Output, Statement] | None:
        """A row's id is its item's; or its output's, then its statement's place in the list."""
        if self.items:
            item = self.items.get(row_id)
            return (self.outputs[item.output], item.statement) if item else None
        name, _, place = row_id.partition("-")
        output = self.outputs.get(name)
        statements = self.statements[output.source] if output else ()
        if output and place.isdecimal() and len(place) < 9 and 0 < int(place) <= len(statements):
            return output, statements[int(place) - 1]
        return None

    def cell(self, row_id: str) -> Cell | None:
        found = self.find(row_id)
        return Cell(found[0], found[1].id, found[1].text) if found else None

    def options(self, row_id: str) -> Options | None:
        return self.items[row_id].options if self.items else None


class Mark(Struct, frozen=True, omit_defaults=True):
    """One person's decision."""

    # Whether the reply has what was asked about, such as a statement or an answer.
    present: bool | None = None
    # After a yes: which answer it gives, or the choice in the follow-up.
    choice: str | None = None
    note: str = ""
    # When the coder last changed it, in UTC. Only the page tells.
    changed: str = ""

    @property
    def code(self) -> tuple[bool | None, str | None]:
        return self.present, self.choice

    def is_older_than(self, other: "Mark") -> bool:
        return "" < self.changed < other.changed

    def after(self, earlier: "Mark") -> "Mark":
        """This mark with one that was imported earlier. The newer wins, but for a blank code."""
        new, old = (earlier, self) if self.is_older_than(earlier) else (self, earlier)
        present = old.present if new.present is None else new.present
        choice = (new.choice or old.choice) if present else None
        return Mark(present, choice, new.note, max(new.changed, old.changed))


class Returned(Struct, frozen=True):
    """One coder's marks on the rows of one export, by row id."""

    version: Literal[3]
    coder: str
    export: int
    source: str
    imported: str
    marks: dict[str, Mark]


Marks = dict[Cell, Mark]
