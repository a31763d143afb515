"""A job's slice of the study: all that it may read. A job reruns when its slice changes."""

from msgspec import Struct

from retold.kinds.chain.coding.automatic import CoderSetup
from retold.kinds.chain.coding.records import BlindStory
from retold.study.records import Price, Study


class CodingSlice(Struct, frozen=True):
    setup: CoderSetup
    experiments: tuple[str, ...]
    sheets: dict[str, BlindStory]


class TablesSlice(Struct, frozen=True):
    # Without contrasts, hypotheses or analysis settings.
    study: Study
    prices: dict[str, Price]
    draw_label: str
