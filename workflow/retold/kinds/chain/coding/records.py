"""What a coder sees, and what it returns. A coder never sees tags."""

from collections.abc import Sequence
from typing import Any, Protocol

from msgspec import Struct

from retold.reading.values import Resolution


class Claim(Struct, frozen=True):
    """A proposition without its tags."""

    id: str
    text: str
    gloss: str = ""
    # An ambiguous detail also needs a resolution. The readings are optional examples of each.
    ambiguous: bool = False
    negative_reading: str = ""
    positive_reading: str = ""


class BlindStory(Struct, frozen=True):
    """A story as a coder may see it."""

    story: str
    claims: tuple[Claim, ...]

    @property
    def wording(self) -> str:
        """All that a retelling is compared with, for telling its language."""
        return " ".join(claim.gloss or claim.text for claim in self.claims)


class Code(Struct, frozen=True, array_like=True):
    # None means that the coder gave no usable answer, which is not the same as absent.
    present: bool | None
    score: float | None = None
    # Set for an ambiguous detail that is present.
    resolution: Resolution | None = None
    # A literal part of the output, for a proposition that is present.
    evidence: str = ""
    # The chance that a person would code it as present.
    probability: float | None = None


class CodedBatch(Struct, frozen=True):
    """What a coding job writes. It is held by columns, which are the quickest to tabulate."""

    outputs: dict[str, list[Any]]
    # How many of the codes belong to each output.
    counts: list[int]
    codes: dict[str, list[Any]]
    call_keys: list[str]


class TextCoder(Protocol):
    def code(self, story: str, claims: Sequence[Claim], texts: Sequence[str]) -> list[list[Code]]:
        """A code for each text and claim. A text's codes never depend on the other texts."""
        ...
