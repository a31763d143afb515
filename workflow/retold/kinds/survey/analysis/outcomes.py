"""The answers of one place, as one contrast sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from retold.kinds.survey.analysis.observed import Observed, numbered
from retold.kinds.survey.codebook.correction import (
    Corrected,
    as_people_read,
    corrected,
    is_coded_or_checked,
)
from retold.kinds.survey.contrasts import REPLY_FACTORS
from retold.kinds.survey.contrasts_layout import Layout, sheet_level
from retold.statistics.estimate import Booleans, Floats, Integers, ratio
from retold.statistics.frames import flags
from retold.statistics.t_tests import Grouping, Scale
from retold.study.analysis import Analysis
from retold.study.reach import CELL_FACTORS, cell_level
from retold.study.records import Condition


@dataclass(frozen=True)
class Outcomes:
    layout: Layout
    observed: Observed
    ranked: bool
    # The rest have an entry for each answer: first its row in `observed`.
    rows: Integers
    # Places in the layout's items and sides.
    item: Integers
    side: Integers
    # The same for the repeats of one wording, in one cell and turn.
    prompt: Integers
    # Its number, or 1 for a choice that counts and 0 for another. It is NaN if it is invalid.
    given: Floats
    # Whether `given` has been moved to the scale of log odds.
    linearised: bool = False
    # Set where a coder read some of the answers, or people checked some. `given` is its `values`.
    checked: Corrected | None = None

    @property
    def binary(self) -> bool:
        return self.layout.binary and not self.linearised

    @property
    def scale(self) -> str:
        return "proportion" if self.binary or self.ranked else "raw"

    @property
    def against(self) -> float:
        return self.layout.contrast.against or 0.0

    @cached_property
    def copies(self) -> bool:
        """Whether the repeats of a wording are copies of each other. Respondents are not."""
        return (
            bool(self.observed.copies[self.rows].any()) and not self.layout.design.respondents[1:]
        )

    @property
    def provisional(self) -> bool:
        """Whether some answers rest on a coder, and no sample by people speaks for them."""
        return bool(self.checked and self.checked.unchecked)

    @property
    def whole(self) -> bool:
        """Whether no answer is missing."""
        return self.checked.whole if self.checked else bool(self.valid.all())

    @property
    def weighted(self) -> bool:
        """Whether some answers stand for others, so that a choice is no longer 0 or 1."""
        return bool(self.checked and self.checked.changed)

    def as_read(self) -> Self:
        """Without people's corrections."""
        return replace(self, given=self.checked.read, checked=None) if self.checked else self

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
    def person(self) -> Integers:
        """An answer whose author is unknown has a person of its own.

        Where the repeats are the evidence, the turns of one conversation are one person's.
        """
        seen, rows = self.observed, self.rows
        own: Integers = np.arange(len(rows))
        if self.layout.method == "repeats" and self.layout.contrast.values[1:]:
            own = numbered(seen.cell[rows], seen.wording[rows], seen.repeat[rows])
        return numbered(seen.person[rows], np.where(seen.person[rows] < 0, own, -1))

    @cached_property
    def crossed(self) -> Booleans:
        """The answers of the cells in which anyone gave several, which are not independent."""
        cell = self.observed.cell[self.rows]
        return np.isin(cell, np.unique(cell[np.bincount(self.person)[self.person] > 1]))

    @property
    def repeated_people(self) -> bool:
        return bool(self.crossed.any())

    @cached_property
    def fewest_people(self) -> int:
        """On the side that fewest answered."""
        sides = (
            self.valid & self.crossed & (self.side == it) for it in set(self.side[self.crossed])
        )
        return min((len(np.unique(self.person[it])) for it in sides), default=0)

    def scores_on(self, side: int) -> Floats:
        """Each person's mean on one side."""
        own = self.side == side
        return pd.Series(self.outcome[own]).groupby(self.person[own]).mean().to_numpy()

    @cached_property
    def counts(self) -> Floats:
        """For each answer, how many valid ones its prompt got."""
        return np.bincount(self.prompt, self.valid)[self.prompt].astype(float)

    @cached_property
    def shares(self) -> Floats:
        """Each valid answer's share in its item's mean on its side. The prompts count equally."""
        parts = np.where(self.valid, ratio(np.ones(len(self.rows)), self.counts), 0)
        place = self.side * len(self.layout.items) + self.item
        return np.nan_to_num(ratio(parts, np.rint(np.bincount(place, parts))[place]))

    @cached_property
    def sides(self) -> Floats:
        """Sides by items. An item that lacks a side which counts is NaN on all."""
        shape = len(self.layout.sides), len(self.layout.items)
        place = (self.side * shape[1] + self.item)[self.valid]
        sums, known = (
            np.bincount(place, it[self.valid], shape[0] * shape[1]).reshape(shape)
            for it in (self.shares * self.outcome, self.shares)
        )
        counting = np.array(self.layout.item_weights) != 0
        whole = (known[counting] > 0).sum(axis=0) == counting.sum() // len(self.layout.groups)
        return np.where((known > 0) & whole, sums, np.nan)

    @cached_property
    def values(self) -> Floats:
        """Each item's value: for two versions, the difference between their means."""
        sums = np.array(self.layout.item_weights) @ np.nan_to_num(self.sides) - self.against
        return np.where(np.isnan(self.sides).all(axis=0), np.nan, sums)

    @cached_property
    def grouping(self) -> Grouping:
        group = {item: at for at, (_, items) in enumerate(self.layout.groups) for item in items}
        weights = tuple(weight for weight, _ in self.layout.groups)
        return Grouping(np.array([group[it] for it in self.layout.items]), weights)

    @cached_property
    def answer_scale(self) -> Scale:
        """What one answer's outcome can be."""
        answer = self.layout.answer
        if self.linearised:
            return Scale()
        step = self.checked.step if self.checked else 1
        if self.scale == "proportion":
            return Scale(0, 1, 0.5 if self.ranked else step)
        if answer.form == "rating":
            return Scale(answer.lowest, answer.highest, step)
        gaps = np.diff(np.unique(self.given[self.valid]))
        return Scale(step=float(gaps.min()) if len(gaps) else 0)

    def _ends(self, weights: Sequence[float]) -> tuple[float, float]:
        one = self.answer_scale
        ends = np.sort([(it * one.low, it * one.high) for it in weights if it]).sum(axis=0)
        return float(ends[0]), float(ends[1])

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest estimate that is possible."""
        low, high = self._ends(self.layout.weights)
        return low - self.against, high - self.against

    @cached_property
    def item_scale(self) -> Scale:
        """What one item's value can be."""
        layout, one, groups = self.layout, self.answer_scale, len(self.layout.groups)
        low, high = (it / groups - self.against for it in self._ends(layout.item_weights))
        seen = float(np.nanmax([0, *np.abs(self.values)]))
        if self.ranked:
            # The upper half of the percentiles lies a half above the lower.
            low, high = -max(high / 2, seen), max(high / 2, seen)
        answers = len(self.given) * groups / len(layout.sides) / len(layout.items)
        step = (
            one.step * max(map(abs, layout.item_weights)) / (1 if self.copies else max(1, answers))
        )
        # A rare item is one in which a factor has its whole effect at one level of the other.
        rare = max(one.high - one.low, seen) if layout.contrast.interaction else np.inf
        # A mean rating that tests nothing gets the ordinary interval.
        tests = bool(layout.terms) or layout.contrast.against is not None
        return Scale(low, high, step, tests or self.binary, rare)

    def deviations(self, among: Booleans) -> Floats:
        """People by items: each person's part in the error of each item's value."""
        own = self.valid & among
        prompt, person, outcome = self.prompt[own], numbered(self.person[own]), self.outcome[own]
        first = np.unique(numbered(prompt, person), return_index=True)[1]
        people = np.bincount(prompt[first])[prompt]
        weights = self.shares[own] * np.array(self.layout.item_weights)[self.side[own]]
        residuals = outcome - np.bincount(prompt, outcome)[prompt] / self.counts[own]
        parts = np.nan_to_num(weights * residuals * np.sqrt(ratio(people, people - 1)))
        shape = int(person.max(initial=-1)) + 1, len(self.layout.items)
        return np.bincount(person * shape[1] + self.item[own], parts, np.prod(shape)).reshape(shape)

    def extremes(self) -> tuple[Self, Self]:
        """With every invalid answer against the effect, and with every one for it.

        A free number has no ends, so the least and the greatest that its item got stand in.
        """
        low: Floats | float = self.answer_scale.low
        high: Floats | float = self.answer_scale.high
        if self.ranked:
            low, high = -np.inf, np.inf
        elif np.isinf(high):
            of_item = pd.Series(self.given).groupby(self.item)
            low, high = (of_item.transform(end).to_numpy() for end in ("min", "max"))
        adds = np.array(self.layout.weights)[self.side] > 0

        def fill(bound: Floats) -> Floats:
            known = np.where(self.valid, self.given, bound)
            return self.checked.at(bound) if self.checked else known

        least, most = (replace(self, given=fill(np.where(it, low, high))) for it in (adds, ~adds))
        return least, most


def outcomes_of(
    seen: Observed, layout: Layout, cells: Sequence[Condition], analysis: Analysis
) -> Outcomes:
    design, used, values = layout.design, set(layout.wordings), layout.contrast.values
    place = {item: at for at, item in enumerate(layout.items)}
    item_of = np.array([place[it.item] if it in used else -1 for it in design.wordings])
    rows = seen.rows_of(cells)
    wanted = np.array([it in values for it in seen.values])
    rows = rows[(item_of[seen.wording[rows]] >= 0) & wanted[seen.value[rows]]]
    cell, wording, value = seen.cell[rows], seen.wording[rows], seen.value[rows]
    side = np.zeros(len(rows), int)
    for term in layout.terms:
        if term.factor in CELL_FACTORS:
            codes, levels = cell, [cell_level(it, term.factor) for it in design.conditions]
        elif term.factor in REPLY_FACTORS:
            codes, levels = value, [it[REPLY_FACTORS.index(term.factor)] for it in seen.values]
        else:
            codes, levels = wording, [sheet_level(it, term.factor) for it in design.wordings]
        sides = {level: at for at, own in enumerate(term.sides) for level in own}
        side = side * len(term.sides) + np.array([sides.get(it, -1) for it in levels])[codes]
    prompt, answers = numbered(cell, wording, value), seen.answers.iloc[rows]
    ranked, given, checked = layout.is_ranked(analysis), outcome_of(layout, answers), None
    if is_coded_or_checked(answers):
        by_people = outcome_of(
            layout, as_people_read(answers, design, wording, layout.answers_item)
        )
        checked = corrected(answers, given, by_people, can_weigh=not ranked)
        given = checked.values
    return Outcomes(
        layout, seen, ranked, rows, item_of[wording], side, prompt, given, False, checked
    )


def outcome_of(layout: Layout, answers: pd.DataFrame) -> Floats:
    """Each row's number, reversed where marked, or whether it counts. NaN if it is invalid."""
    if not layout.binary:
        return answers["score"].fillna(answers["number"]).to_numpy(float)
    if layout.by_key:
        return answers["correct"].to_numpy(float, na_value=np.nan)
    known = flags(answers["valid"] & answers["value"].notna())
    return np.where(known, answers["value"].isin(layout.contrast.outcome), np.nan)
