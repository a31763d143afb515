"""What a measure is given, and what it gives back."""

from msgspec import Struct

from retold.study.measure import Measure
from retold.study.records import Model


class Place(Struct, frozen=True):
    experiment: str
    model: str
    condition: str
    story: str
    chain: int
    # The source is step 0.
    step: int
    # In a population.
    agent: int | None = None


class Text(Struct, frozen=True):
    """A text as it was stored. `measuring` takes off its wrapper and its layout."""

    place: Place
    text: str
    # Blank if the story's words are not known.
    source: str
    # The retelling inside it, if that was stored with the reply.
    inner: str = ""


class Sentence(Struct, frozen=True):
    text: str
    # The chance that the source does not support it.
    score: float
    # Shared along a chain by the wordings of one addition. None if it is no addition.
    addition: int | None = None


class Value(Struct, frozen=True, omit_defaults=True):
    value: float | None = None
    # Why there is none.
    note: str = ""
    sentences: tuple[Sentence, ...] = ()


class MeasuringSlice(Struct, frozen=True):
    """All that one measure's job may read, beside the replies."""

    name: str
    measure: Measure
    experiments: tuple[str, ...]
    sources: dict[str, str]
    models: dict[str, Model] = {}
    seed: int = 1
    draw_label: str = ""
    # The versions of its libraries, so that a new one measures again.
    versions: dict[str, str] = {}


class Measured(Struct, frozen=True):
    name: str
    places: list[Place]
    values: list[Value]
    call_keys: list[str]
