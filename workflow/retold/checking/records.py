"""What is kept in resources/sheets/: a key for each export, and each sheet that came back."""

from typing import Literal, NamedTuple

from msgspec import Struct

from retold.core.files import digest
from retold.reading.values import Resolution

ADJUDICATED = "adjudicated"
# The usual question: does this retelling convey this proposition?
CONVEYED = "conveyed"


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


class Pair(Struct, frozen=True):
    """One decision that was drawn."""

    # The output's name in the key.
    output: str
    statement: Statement
    inclusion_probability: float
    # Its place in the list along which the sample was drawn, from 1.
    position: int


class Guesses(Struct, frozen=True, omit_defaults=True):
    """What the automatic coder made of one output, by the place of each statement, from 0."""

    story: str
    # None where the pair could not be drawn, because no contrast used it.
    probabilities: tuple[float | None, ...]
    resolutions: dict[int, Resolution] = {}
    # Left out of the draw, because people had coded them.
    known: tuple[int, ...] = ()


class Key(Struct, frozen=True):
    """What the opaque ids of one export stand for. Coders must not see it."""

    version: Literal[1, 2]
    number: int
    purpose: Literal["coding", "adjudication"]
    seed: int
    draws: tuple[Draw, ...]
    outputs: dict[str, Output]
    statements: dict[str, tuple[Statement, ...]]
    # The rest came with version 2.
    question: str = CONVEYED
    codebook: str = ""
    # Of a sample of pairs, the first coder gets all and the others a fifth.
    coders: tuple[str, ...] = ()
    # By row id. If there are none, each output is paired with all its story's statements.
    pairs: dict[str, Pair] = {}
    # Names the random draw of the pairs. Keys that share it hold the same sample.
    order: str = ""
    # Every output that pairs could have been drawn from, by fingerprint.
    frame: dict[str, Guesses] = {}

    def find(self, row_id: str) -> tuple[Output, Statement] | None:
        """A row's id is its pair's; or its output's, then its statement's place in the story."""
        if self.pairs:
            pair = self.pairs.get(row_id)
            return (self.outputs[pair.output], pair.statement) if pair else None
        name, _, place = row_id.partition("-")
        output = self.outputs.get(name)
        statements = self.statements[output.story] if output else ()
        if output and place.isdecimal() and len(place) < 9 and 0 < int(place) <= len(statements):
            return output, statements[int(place) - 1]
        return None

    def cell(self, row_id: str) -> Cell | None:
        found = self.find(row_id)
        return Cell(found[0], found[1].id, found[1].text) if found else None


class Mark(Struct, frozen=True, omit_defaults=True):
    present: bool | None = None
    resolution: Resolution | None = None
    note: str = ""
    # When the coder last changed it, in UTC. Only the page tells.
    changed: str = ""

    def is_older_than(self, other: "Mark") -> bool:
        return "" < self.changed < other.changed

    def after(self, earlier: "Mark") -> "Mark":
        """This mark with one that was imported earlier. The newer wins, but for a blank code."""
        new, old = (earlier, self) if self.is_older_than(earlier) else (self, earlier)
        present = old.present if new.present is None else new.present
        resolution = (new.resolution or old.resolution) if present else None
        return Mark(present, resolution, new.note, max(new.changed, old.changed))


class Returned(Struct, frozen=True):
    """One coder's marks on the rows of one export, by row id."""

    # From version 2 on, a mark can say when it was changed.
    version: Literal[1, 2]
    coder: str
    export: int
    source: str
    imported: str
    marks: dict[str, Mark]


class Chance(NamedTuple):
    """How a code came to be asked for."""

    inclusion: float
    # How many pairs it stands for; None unless it was drawn as a single pair.
    weight: float | None = None


Marks = dict[Cell, Mark]
