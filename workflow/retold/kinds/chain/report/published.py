"""The results of the 2023 study."""

from pathlib import Path

from msgspec import Struct

from retold.core.files import read_json


class PublishedEffect(Struct, frozen=True):
    estimate: float
    p_below: float
    # As `retold import-osf` names them.
    stories: set[str]
    focal: set[str]
    reference: set[str]


class PublishedChains(Struct, frozen=True):
    citation: str
    # As `retold import-osf` names it.
    model: str
    effects: dict[str, PublishedEffect]


PUBLISHED = read_json(Path(__file__).with_name("published.json"), PublishedChains)
