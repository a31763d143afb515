"""What is kept in resources/sheets/: a key for each export, and each sheet that came back."""

from typing import Literal, NamedTuple

from msgspec import Struct

from retold.files import digest
from retold.reading.values import Resolution

ADJUDICATED = "adjudicated"


class Output(Struct, frozen=True, order=True):
    """An output with its words, so that other words in the same place are another output."""

    experiment: str
    model: str
    condition: str
    story: str
    chain: int
    step: int
    text: str

    @property
    def stratum(self) -> tuple[str, str, str, str]:
        return self.experiment, self.model, self.condition, self.story

    @property
    def fingerprint(self) -> str:
        return digest(self)[:16]


class Statement(Struct, frozen=True):
    """A proposition as a coder sees it, with no tag."""

    id: str
    text: str
    gloss: str = ""

    @property
    def shown(self) -> str:
        return f"{self.text}\n({self.gloss})" if self.gloss else self.text


class Cell(NamedTuple):
    """One judgement: whether this output conveys this proposition."""

    output: Output
    proposition: str
    proposition_text: str


class Draw(Struct, frozen=True):
    """A simple random sample from one experiment, model, condition and story."""

    # Names the random order. Draws that share it are nested; others are independent.
    order: str
    # The fingerprints of every output that could have been drawn.
    population: tuple[str, ...]
    size: int
    inclusion_probability: float


class Key(Struct, frozen=True):
    """What the opaque ids of one export stand for. Coders must not see it."""

    version: Literal[1]
    number: int
    purpose: Literal["coding", "adjudication"]
    seed: int
    draws: tuple[Draw, ...]
    outputs: dict[str, Output]
    statements: dict[str, tuple[Statement, ...]]

    def find(self, row_id: str) -> tuple[Output, Statement] | None:
        """A row's id is its output's, then the place of its statement in the story."""
        name, _, place = row_id.partition("-")
        output = self.outputs.get(name)
        statements = self.statements[output.story] if output else ()
        if output and place.isdecimal() and len(place) < 9 and 0 < int(place) <= len(statements):
            return output, statements[int(place) - 1]
        return None


class Mark(Struct, frozen=True, omit_defaults=True):
    present: bool | None = None
    resolution: Resolution | None = None
    note: str = ""

    def after(self, earlier: "Mark") -> "Mark":
        """This mark on top of an earlier one. A blank erases nothing."""
        present = earlier.present if self.present is None else self.present
        resolution = (self.resolution or earlier.resolution) if present else None
        return Mark(present, resolution, self.note or earlier.note)


class Returned(Struct, frozen=True):
    """One coder's marks on the rows of one export, by row id."""

    version: Literal[1]
    coder: str
    export: int
    source: str
    imported: str
    marks: dict[str, Mark]


Marks = dict[Cell, Mark]
