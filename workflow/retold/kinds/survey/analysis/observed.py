"""One survey's rows of `answers`, as arrays from which any contrast can quickly take its own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from retold.kinds.survey.design import FIRST, VERSION, SurveyExperiment, Wording
from retold.statistics.estimate import Floats, Integers
from retold.statistics.frames import flags
from retold.study.records import Condition


def numbered(*codes: Integers) -> Integers:
    """A number from 0 for each distinct combination of codes, in order of first appearance."""
    joint = np.zeros(len(codes[0]), np.int64)
    for own in codes:
        joint = pd.factorize(joint * (int(own.max(initial=0)) + 2) + own + 1)[0]
    return joint


def places_in(known: Sequence[tuple[str, ...]], *columns: pd.Series) -> Integers:
    """Where each row's names stand in `known`, or -1. A missing name is blank."""
    codes, names = zip(*(pd.factorize(it) for it in columns), strict=True)
    joint, place = numbered(*codes), {it: at for at, it in enumerate(known)}
    first = np.unique(joint, return_index=True)[1]
    pairs = (np.array([*own, ""], object)[it[first]] for it, own in zip(codes, names, strict=True))
    return np.array([place.get(it, -1) for it in zip(*pairs, strict=True)], int)[joint]


def wording_names(wording: Wording, design: SurveyExperiment) -> dict[str, str]:
    """Its columns in `answers`. `version` identifies it, unless that is one of the factors."""
    factors = design.factors if VERSION in design.factors else (VERSION,)
    return {"item": wording.item} | {it: wording.level(it) for it in factors}


class Observed:
    """Each array has an entry for each answer. A cell, wording or value is a place in a list."""

    def __init__(self, answers: pd.DataFrame, design: SurveyExperiment) -> None:
        # Contrasts copy rows of this, and need no texts.
        self.answers = answers.drop(columns=["text", "key", "probabilities"], errors="ignore")
        self.design, cells = design, design.conditions
        self.values = [(turn, it) for turn, own in design.turns.items() for it in own.measures]
        self.cell = places_in(
            [(it.model, it.name) for it in cells], answers.model, answers.condition
        )
        names = [wording_names(it, design) for it in design.wordings]
        columns = answers.reindex(columns=list(names[0]))
        self.wording = places_in(
            [(*it.values(),) for it in names], *(it for _, it in columns.items())
        )
        turn = answers["turn"].astype("str").fillna(FIRST)
        self.value = places_in(self.values, turn, answers["measure"])
        self.repeat = np.nan_to_num(self._floats("repeat")).astype(int)
        position = self._floats("position")
        self.chose_first = np.where(np.isnan(position), np.nan, position == 1)
        self.simulated = flags(answers["simulated"])
        self.copies = flags(answers["one_seed"]) | (self._floats("temperature") == 0)
        # Every model meets the same respondents, while each recorded table has its own people.
        table = np.array([at if it.model in design.recorded else -1 for at, it in enumerate(cells)])
        self.recorded = table[self.cell] >= 0
        participant = pd.factorize(answers["participant"])[0]
        self.person = np.where(participant < 0, -1, numbered(table[self.cell], participant))
        known = (self.wording >= 0) & (self.value >= 0)
        self._rows = {it: np.flatnonzero(known & (self.cell == at)) for at, it in enumerate(cells)}

    def _floats(self, column: str) -> Floats:
        return self.answers[column].to_numpy(float, na_value=np.nan)

    def rows_of(self, cells: Sequence[Condition]) -> Integers:
        return np.concatenate([self._rows[it] for it in cells])

    def is_simulated(self, cells: Sequence[Condition]) -> bool:
        return bool(self.simulated[self.rows_of(cells)].any())
