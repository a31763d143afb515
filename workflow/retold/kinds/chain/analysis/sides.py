"""Which propositions stand on each side of a contrast, and which of them belong together."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retold.kinds.chain.arrangements import least_p
from retold.kinds.chain.design import Contrast
from retold.kinds.chain.overlap import counted_tags, settled
from retold.statistics.estimate import Booleans, Integers
from retold.statistics.permutation import Comparison
from retold.study.reach import out_of_reach
from retold.study.records import RESOLUTION_TAGS

PRESENT = "present"


@dataclass(frozen=True)
class Members:
    """A contrast's members. A proposition is a member once for each of its tags that counts."""

    # The proposition's position in the experiment's list.
    row: Integers
    # What is counted: `present`, or a resolution tag.
    outcome: NDArray[np.str_]
    focal: Booleans
    # Labels are only compared within a story, or within its counterbalanced versions.
    family: Integers
    # One proposition, in all the versions of its story.
    event: Integers
    # What counts as one piece of evidence: the episode if there is one, else the event.
    unit: Integers
    in_episode: Booleans

    def __len__(self) -> int:
        return len(self.row)

    def where(self, chosen: Booleans) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def comparison(self) -> Comparison:
        return Comparison(self.unit, self.family, self.focal)

    @cached_property
    def least_p(self) -> float:
        """Of the permutation test, on the most extreme data."""
        columns = (it.tolist() for it in (self.family, self.unit, self.focal))
        return least_p(zip(*columns, strict=True))

    def out_of_reach(self, alpha: float) -> str:
        """Why no data could make these members' test significant; blank if some could."""
        return out_of_reach(self.least_p, alpha, f"{len(np.unique(self.unit))} {self.unit_name}")

    @property
    def grouped(self) -> bool:
        """Whether any episode joins several of them."""
        return len(np.unique(self.unit)) < len(np.unique(self.event))

    @property
    def unit_name(self) -> str:
        if not self.grouped:
            return "propositions"
        return "episodes" if self.in_episode.all() else "episodes and single propositions"

    @property
    def unit_note(self) -> str:
        if not self.grouped or self.in_episode.all():
            return ""
        episodes, alone = (len(np.unique(self.unit[self.in_episode == it])) for it in (True, False))
        return (
            f"The units are {episodes} episode{'s' * (episodes > 1)} and {alone} single "
            f"proposition{'s' * (alone > 1)}."
        )


def tags_of(propositions: pd.DataFrame) -> list[set[str]]:
    return [set(filter(None, tags.split("|"))) for tags in text(propositions["tags"])]


def text(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("")


def members_of(propositions: pd.DataFrame, contrast: Contrast) -> Members:
    contrast = settled(contrast, tagged := tags_of(propositions))
    found = [
        (row, tag if tag in RESOLUTION_TAGS else PRESENT, tag in contrast.focal)
        for row, tags in enumerate(tagged)
        for tag in counted_tags(tags, contrast)
    ]
    rows = np.array([row for row, _, _ in found], dtype=int)
    family, event, unit, in_episode = groupings(propositions)
    return Members(
        rows,
        np.array([outcome for _, outcome, _ in found], dtype=str),
        np.array([focal for _, _, focal in found], dtype=bool),
        family[rows],
        event[rows],
        unit[rows],
        in_episode[rows],
    )


def groupings(propositions: pd.DataFrame) -> tuple[Integers, Integers, Integers, Booleans]:
    """Those fields of `Members`, for every proposition. A family's numbers are consecutive."""
    names = pd.DataFrame(
        {name: text(propositions[name]) for name in ("family", "proposition", "episode")}
    )
    # An event has one episode, even if only one version of the story names it.
    names["episode"] = names.groupby(["family", "proposition"])["episode"].transform("max")
    names["alone"] = names["proposition"].where(names["episode"] == "", "")
    family, event, unit = (
        names.groupby(keys).ngroup().to_numpy(dtype=int)
        for keys in (["family"], ["family", "proposition"], ["family", "episode", "alone"])
    )
    return family, event, unit, (names["episode"] != "").to_numpy(dtype=bool)
