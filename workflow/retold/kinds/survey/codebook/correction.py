"""Corrects automatic readings by people's readings of a random sample.

An answer counts as q + w(y − q): q is the outcome as the coder or the rules read it, y as a person
read it, and w the number of answers that the sampled one stands for, or 0 if it was not drawn.
Means of these are unbiased whatever the coder does, and their spread includes the sample's error.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from retold.checking.records import CORRECTED, NO_ANSWER
from retold.kinds.survey.codebook.design import RULES
from retold.kinds.survey.design import SurveyExperiment
from retold.kinds.survey.sheets import key_range
from retold.statistics.agreement import decisions_wanted
from retold.statistics.estimate import Floats, Integers
from retold.statistics.frames import flags
from retold.tables.columns import TableRow

# With fewer decisions on a contrast, the coder's errors too often go unseen.
FEWEST_ON_CONTRAST = 20
# Fewer than this stand only for themselves.
FEWEST_TO_WEIGH = 10
# A group is weighted apart if its share of the sample is at least this, and so hardly ever empty.
EXPECTED_IN_GROUP = 8


def by_coder(answers: pd.DataFrame) -> "pd.Series[bool]":
    return answers["read_by"].notna() & (answers["read_by"] != RULES)


def weights(answers: pd.DataFrame) -> "pd.Series[float]":
    """The column `person_weight`. If people read 100 of a model's 250 answers, those have 2.5.

    The other 150 have 0, or no weight if the sample is too small to speak for them. What a coder
    read, what the rules read, and what they left invalid are sampled at rates of their own.
    """
    if answers["person_value"].isna().all():
        return pd.Series(np.nan, answers.index)
    own = answers[answers["read_by"].notna()]
    drawn = own["person_value"].notna()
    reader = np.where(by_coder(own), 2, flags(own["valid"]))
    group = own.groupby([own["experiment"], own["model"], reader], observed=True).ngroup()
    of_group = drawn.groupby(group)
    enough = (of_group.transform("sum") >= FEWEST_TO_WEIGH) | of_group.transform("all")
    for column in ("turn", "condition", "version"):
        finer = own.groupby([group, own[column]], observed=True, dropna=False).ngroup()
        expected = drawn.groupby(group).transform("mean") * drawn.groupby(finer).transform("size")
        can_split = expected.groupby(group).transform("min") >= EXPECTED_IN_GROUP
        group = finer.where(can_split, finer.groupby(group).transform("min"))
    share = drawn.groupby(group).transform("mean").where(enough)
    return (drawn / share).fillna(drawn.where(drawn).astype(float)).reindex(answers.index)


@dataclass(frozen=True)
class Corrected:
    """Each array has an entry for each answer."""

    # NaN where the answer is missing. One value may lie far off the scale, but a mean does not.
    values: Floats
    # As read automatically; and what stands in for a reply in which nobody could read an answer.
    read: Floats
    typical: Floats
    # How many such replies a sampled one stands for.
    unanswered: Floats
    answers: pd.DataFrame

    @property
    def whole(self) -> bool:
        """Whether no answer is missing."""
        return not (np.isnan(self.values).any() or self.unanswered.any())

    @property
    def changed(self) -> bool:
        """Whether some answers stand for others, so that a method for single answers is wrong."""
        off = ~np.isclose(self.values, self.read) & (self.answers["person_weight"] > 1)
        return self.step > 1 or bool(off.any())

    @property
    def step(self) -> float:
        """How many answers one changed decision would change. Errors may be too rare to be met."""
        unsure = by_coder(self.answers) | ~flags(self.answers["valid"])
        return float(np.nanmax([1, self.answers.loc[unsure, "person_weight"].max()]))

    def at(self, bound: Floats | float) -> Floats:
        """The values, if every missing answer were at this bound."""
        moved = self.values.copy()
        at = self.unanswered > 0
        moved[at] += self.unanswered[at] * (bound - self.typical)[at]
        return np.where(np.isnan(self.values), bound, moved)

    @property
    def decisions(self) -> int:
        return int((self.answers["person_weight"] > 0).sum())

    @property
    def unchecked(self) -> bool:
        """Whether the coder read some answers for which no sample speaks."""
        return bool(self.answers.loc[by_coder(self.answers), "person_weight"].isna().any())

    @property
    def uncorrected_columns(self) -> TableRow:
        """For a row in `effects` that takes the automatic readings as they are."""
        coders = self.answers.loc[by_coder(self.answers), "read_by"].tolist()[:1]
        row = dict.fromkeys(("decisions", "coder_se", "coder_share", "more_decisions"))
        return row | {"coder": coders[0] if coders else "answer", "provisional": bool(coders)}

    def columns(self, se: float, sides: int, pooled: bool) -> TableRow:
        """For the row in `effects` of a contrast that compares so many means of these answers.

        A `pooled` cell needs no sample of its own, since it decides nothing alone.
        """
        coded, weight = by_coder(self.answers), self.answers["person_weight"]
        made, total = int((coded & (weight > 0)).sum()), int(coded.sum())
        thin = made < min(FEWEST_ON_CONTRAST, total) and not pooled
        if thin or self.unchecked or (not total and weight[flags(self.answers["valid"])].hasnans):
            return self.uncorrected_columns
        row: TableRow = {"coder": CORRECTED, "decisions": self.decisions}
        if not total:
            made, total = self.decisions, int(weight.count())
        if not (made and se > 0):
            return row
        # The part of the variance that is owed to the draw, if every side has as many answers.
        errors = np.nansum((self.values - self.read) ** 2 * (1 - 1 / weight.clip(lower=1)))
        variance = max(errors, self.step * (self.step - 1)) * (sides / len(weight)) ** 2
        wanted = decisions_wanted(made, total, variance, se)
        return row | {
            "coder_se": variance**0.5,
            "coder_share": min(1.0, variance / se**2),
            "more_decisions": min(10 * ceil((wanted - made) / 10), total - made),
        }


def is_coded_or_checked(answers: pd.DataFrame) -> bool:
    return bool(by_coder(answers).any() or answers["person_weight"].notna().any())


def as_people_read(
    answers: pd.DataFrame, design: SurveyExperiment, wording: Integers, answers_item: bool
) -> pd.DataFrame:
    """With `value`, and all that follows from it, from `person_value`.

    `wording` is each row's place in the design's list.
    """
    value = answers["person_value"].where(answers["person_value"] != NO_ANSWER)
    kind, number = design.answer.main, pd.to_numeric(value.astype(object), errors="coerce")
    keys = [it.key for it in design.wordings]
    low, high = np.array([key_range(it if it and not kind.labels else "nan") for it in keys]).T
    right = flags(value == np.array(keys)[wording]) | number.between(low[wording], high[wording])
    turned = np.array([it.reversed and answers_item for it in design.wordings])[wording]
    return answers.assign(
        valid=value.notna(),
        value=value,
        number=number.astype(float),
        correct=pd.Series(right, answers.index, "boolean").where(value.notna()),
        score=number.mask(turned, kind.lowest + kind.highest - number).astype(float),
    )


def corrected(
    answers: pd.DataFrame, read: Floats, person: Floats, can_weigh: bool = True
) -> Corrected:
    """Takes each row's outcome as read automatically, and as read by a person; NaN for none.

    Where one answer cannot stand for others, as among ranks, a person's only replaces its own.
    """
    if not can_weigh:
        answers = answers.assign(person_weight=np.where(answers["person_weight"] > 0, 1, np.nan))
    weight = answers["person_weight"].to_numpy(float)
    if np.isnan(weight).all():
        return Corrected(read, read, read, np.zeros(len(read)), answers)
    typical = _typical(answers, person if np.isnan(read).all() else read)
    guess = np.where(np.isnan(read) & ~np.isnan(weight), typical, read)
    weight, lost = np.nan_to_num(weight), np.isnan(person)
    values = guess + np.where(weight > 0, weight * (np.where(lost, typical, person) - guess), 0)
    values = np.where(weight == 1, person, values)
    return Corrected(values, read, typical, weight * (lost & (weight > 1)), answers)


def _typical(answers: pd.DataFrame, known: Floats) -> Floats:
    """The mean outcome of the same wording, or else of the same version, or else of all."""
    values = pd.Series(known, answers.index)
    typical = pd.Series(np.nan, answers.index)
    for narrower in (["version", "item"], ["version"]):
        by = [answers[it] for it in ("model", "turn", *narrower)]
        typical = typical.fillna(values.groupby(by, observed=True, dropna=False).transform("mean"))
    return typical.fillna(values.mean()).to_numpy(float)
