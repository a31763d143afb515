"""What is followed along the chains of a cell: a measure, or a contrast's shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, nan
from typing import Any, Self

import pandas as pd

from retold.kinds.chain.analysis.proportions import FOCAL, REFERENCE, side_proportions
from retold.kinds.chain.design import Contrast

CHAIN = ["family", "story", "chain"]
EFFECT = "effect"


@dataclass(frozen=True)
class Course:
    # A row for each chain, indexed by CHAIN, and a column for each step. A population has a row
    # for each agent, so that every lost reply is allowed for before they are averaged.
    values: pd.DataFrame
    # The least and the most that a value can be.
    limits: tuple[float, float] = (-inf, inf)
    # Whether one chain's value depends on the other chains of its story.
    tied: bool = False
    # For each chain that the length cap ended, the step of the reply that was cut.
    cut: pd.Series = field(default_factory=lambda: pd.Series(dtype=int))
    # For a measure of length, the least that such a reply would have had.
    cap: float = nan

    @classmethod
    def of(
        cls, rows: pd.DataFrame, column: str, families: Mapping[str, str], **traits: Any
    ) -> Self:
        plain = rows.astype({"story": "str", "chain": int, "step": int, column: float})
        plain["family"] = [families.get(story, story) for story in plain["story"]]
        index = [*CHAIN, "agent"] if "agent" in plain and plain["agent"].notna().any() else CHAIN
        return cls(plain.pivot(index=index, columns="step", values=column), **traits)

    @property
    def has_agents(self) -> bool:
        return "agent" in self.values.index.names

    @property
    def last_step(self) -> int:
        """The last at which half of the chains have a value, so that one straggler sets nothing."""
        common = self.values.columns[self.values.notna().mean() >= 0.5]
        return int(max([1, *common]))

    @property
    def resolution(self) -> float:
        """The least change in one value: 1 for a count or a rating, and 0 if that is unknown."""
        low, high = self.limits
        if high - low > 2 and not (self.values.fillna(0).to_numpy() % 1).any():
            return 1
        return (high - low) / 1000 if high - low < inf else 0

    def at(self, *steps: int) -> pd.DataFrame:
        """The chains that have a value at each of these steps. A population has its mean."""
        values = self.values.reindex(columns=list(steps)).dropna()
        return values.groupby(CHAIN).mean() if self.has_agents else values


def contrast_courses(
    retention: pd.DataFrame | None, contrast: Contrast, families: Mapping[str, str]
) -> dict[str, Course]:
    """Each side's share, and their difference, from one coder's retention in one cell."""
    shares = pd.DataFrame(columns=["story", "chain", "step", "side", "proportion"])
    if retention is not None:
        shares = side_proportions(retention, contrast, "story")
    sides = {
        side: Course.of(shares[shares["side"] == side], "proportion", families, limits=(0, 1))
        for side in (FOCAL, REFERENCE)
    }
    return {EFFECT: Course(sides[FOCAL].values - sides[REFERENCE].values, (-1, 1)), **sides}
