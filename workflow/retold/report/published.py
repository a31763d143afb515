"""The results of the two studies that retold replicates."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from retold.files import read_json


class PublishedEffect(Struct, frozen=True):
    estimate: float
    p_below: float


class PublishedChains(Struct, frozen=True):
    citation: str
    # As `retold import-osf` names it.
    model: str
    effects: dict[str, PublishedEffect]


class PublishedPilot(Struct, frozen=True):
    """The study gives percentages. The counts and McNemar's p are worked out from them."""

    citation: str
    questions: int
    wins: list[dict[str, Any]]
    shifts: list[dict[str, Any]]


class Published(Struct, frozen=True):
    chains: PublishedChains
    pilot: PublishedPilot


PUBLISHED = read_json(Path(__file__).with_name("published.json"), Published)
