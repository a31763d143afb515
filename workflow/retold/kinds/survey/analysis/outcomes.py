"""One cell's answers as one contrast sees them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from retold.kinds.survey.design import SurveyExperiment, VersionContrast
from retold.statistics.estimate import Booleans, Floats, Integers, ratio
from retold.statistics.frames import flags
from retold.statistics.t_tests import Scale
from retold.study.analysis import Analysis

SIDES = ("focal", "reference")


@dataclass(frozen=True)
class Outcomes:
    design: SurveyExperiment
    contrast: VersionContrast
    ranked: bool
    # Whether the repeats of a wording are copies of each other.
    copies: bool
    # The names of the contrast's items, in order.
    items: list[str]
    # The rest have an entry for each answer. Its item and its version are places in `items` and
    # among the contrast's versions. An answer whose author is unknown has a person of its own.
    item: Integers
    version: Integers
    person: Integers
    # Its number, or 1 for a choice that counts and 0 for another. It is NaN if it is invalid.
    given: Floats

    @property
    def binary(self) -> bool:
        return self.design.answer.form == "choice"

    @property
    def scale(self) -> str:
        return "proportion" if self.binary or self.ranked else "raw"

    @property
    def method(self) -> str:
        """Fixed by the design, and not by which answers turned out to be valid."""
        return "items" if len(self.items) > 1 else "repeats"

    @cached_property
    def focal(self) -> Booleans:
        return self.version < len(self.contrast.focal)

    @cached_property
    def valid(self) -> Booleans:
        return ~np.isnan(self.given)

    @cached_property
    def outcome(self) -> Floats:
        if not self.ranked:
            return self.given
        of_item = pd.Series(self.given).groupby(self.item)
        return np.asarray((of_item.rank() - 0.5) / of_item.transform("count"))

    @cached_property
    def repeated_people(self) -> bool:
        """Whether anyone gave several of the answers, which are then not independent."""
        return bool(np.bincount(self.person).max(initial=0) > 1)

    def by_wording(self, values: Floats | Booleans) -> Floats:
        """Sums over the valid answers: items by versions."""
        shape = len(self.items), len(self.contrast.focal) + len(self.contrast.reference)
        place = np.ravel_multi_index((self.item, self.version), shape)[self.valid]
        return np.bincount(place, values[self.valid], shape[0] * shape[1]).reshape(shape)

    @cached_property
    def counts(self) -> Floats:
        return self.by_wording(self.valid)

    @cached_property
    def means(self) -> Floats:
        return ratio(self.by_wording(self.outcome), self.counts)

    @cached_property
    def weights(self) -> Floats:
        """Items by versions: a side's versions count equally. NaN if the side has no answer."""
        focal, reference = np.hsplit(self.counts > 0, [len(self.contrast.focal)])
        shares = [ratio(1.0 * it, it.sum(axis=1, keepdims=True)) for it in (focal, reference)]
        return np.hstack([shares[0], -shares[1]])

    @cached_property
    def sides(self) -> Floats:
        """Sides by items. An item that lacks one side is NaN on both."""
        terms = np.hsplit(
            np.abs(self.weights) * np.nan_to_num(self.means), [len(self.contrast.focal)]
        )
        means = np.array([it.sum(axis=1) for it in terms])
        return np.where(np.isnan(means).any(axis=0), np.nan, means)

    @property
    def differences(self) -> Floats:
        return np.asarray(self.sides[0] - self.sides[1])

    @cached_property
    def answer_scale(self) -> Scale:
        """What one answer's outcome can be."""
        answer = self.design.answer
        if self.scale == "proportion":
            return Scale(0, 1, 0.5 if self.ranked else 1)
        if answer.form == "rating":
            return Scale(answer.lowest, answer.highest, 1)
        gaps = np.diff(np.unique(self.given[self.valid]))
        return Scale(step=float(gaps.min()) if len(gaps) else 0)

    @cached_property
    def item_scale(self) -> Scale:
        """What one item's difference can be."""
        one = self.answer_scale
        reach = one.high - one.low
        if self.ranked:
            # The upper half of the percentiles lies a half above the lower.
            reach = float(np.nanmax([0.5, *np.abs(self.differences)]))
        answers = 1 if self.copies else max(1, len(self.given) / 2 / len(self.items))
        return Scale(-reach, reach, one.step / answers)

    def deviations(self) -> Floats:
        """People by items: each person's part in the error of each item's difference."""
        item, version, person = (it[self.valid] for it in (self.item, self.version, self.person))
        people = np.zeros(self.counts.shape)
        np.add.at(people, tuple(np.unique([item, version, person], axis=1)[:2]), 1)
        shares = ratio(self.weights, self.counts) * np.sqrt(ratio(people, people - 1))
        parts = shares[item, version] * (self.outcome[self.valid] - self.means[item, version])
        names, row = np.unique(person, return_inverse=True)
        table = np.zeros((len(names), len(self.items)))
        np.add.at(table, (row, item), np.nan_to_num(parts))
        return table

    @cached_property
    def fewest_people(self) -> int:
        """On the side that fewer answered."""
        return min(len(np.unique(self.person[self.valid & it])) for it in (self.focal, ~self.focal))

    def extremes(self) -> tuple[Self, Self]:
        """With every invalid answer against the effect, and with every one for it.

        A free number has no ends, so the least and the greatest that its item got stand in.
        """
        low: Floats | float = self.answer_scale.low
        high: Floats | float = self.answer_scale.high
        if self.ranked:
            low, high = -np.inf, np.inf
        elif self.design.answer.form == "number":
            of_item = pd.Series(self.given).groupby(self.item)
            low, high = (of_item.transform(end).to_numpy() for end in ("min", "max"))
        least, most = (
            replace(self, given=np.where(self.valid, self.given, np.where(lowered, low, high)))
            for lowered in (self.focal, ~self.focal)
        )
        return least, most


def compared_in(
    answers: pd.DataFrame, design: SurveyExperiment, contrast: VersionContrast
) -> pd.DataFrame:
    chosen = answers["version"].isin([*contrast.focal, *contrast.reference])
    return answers[chosen & answers["item"].isin(design.items_of(contrast))]


def outcomes_of(
    answers: pd.DataFrame, design: SurveyExperiment, contrast: VersionContrast, analysis: Analysis
) -> Outcomes:
    own, items = compared_in(answers, design, contrast), sorted(design.items_of(contrast))
    given = own["number"].to_numpy(float)
    if design.answer.form == "choice":
        given = np.where(flags(own["valid"]), own["value"].isin(contrast.outcome), np.nan)
    person = pd.factorize(own["participant"])[0]
    return Outcomes(
        design,
        contrast,
        design.is_ranked(contrast, analysis),
        bool((flags(own["one_seed"]) | flags(own["temperature"] == 0)).any()),
        items,
        pd.Index(items).get_indexer(pd.Index(own["item"])),
        pd.Index([*contrast.focal, *contrast.reference]).get_indexer(pd.Index(own["version"])),
        np.where(person < 0, len(own) + np.arange(len(own)), person),
        given,
    )
