"""What a survey's contrast compares."""

from msgspec import Struct

from retold.study.records import Hypothesis

# The outcome that replaces each number by its rank among its item's answers.
RANK = "rank"
# The outcome that keeps each number as it is.
MEAN = "mean"


class VersionContrast(Struct, frozen=True):
    focal: tuple[str, ...]
    reference: tuple[str, ...]
    # The choices that count as 1; or `rank` or `mean`; or nothing, for the default.
    outcome: tuple[str, ...] = ()
    hypothesis: Hypothesis = Hypothesis()
