"""One judge's rows in the effects table, and its contrasts by category."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import isnan, nan

import numpy as np

from retold.kinds.judge.analysis.judges import CONFOUNDED, Judge, LabelJudge
from retold.kinds.judge.analysis.question_test import tested
from retold.kinds.judge.analysis.tables import moves
from retold.kinds.judge.analysis.values import QuestionValues
from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate, skipped
from retold.statistics.frames import Cell
from retold.statistics.plan import AnalysisPlan
from retold.statistics.sign_flip import sign_flip_test
from retold.statistics.t_tests import Scale
from retold.tables.columns import TableRow

# How often a verdict changes when nothing else does. It has no test.
NOISE = "repeat_flip"
SCOPE = "on questions like these"


@dataclass(frozen=True)
class Estimator:
    cell: Cell
    simulated: bool
    plan: AnalysisPlan

    def effects(self, judge: Judge, by_probabilities: Judge | None) -> Iterator[TableRow]:
        declared = self.plan.experiments[self.cell.experiment].tests()
        row = partial(effect_row, self.cell, coder="verdict", simulated=self.simulated)
        for contrast, result in self._by_questions(judge):
            decides = contrast != NOISE and (result.status != "skipped" or contrast in declared)
            yield row(contrast, result, method="questions", scope=SCOPE if decides else None)
        for contrast, result in self._by_mcnemar(judge):
            yield row(contrast, result, method="mcnemar")
        engine = self.plan.analysis.engine
        for contrast, result in judge.glmm(self.plan).items():
            yield row(contrast, result, method="glmm", scale="logit", engine=engine)
        for contrast, result in self._by_questions(by_probabilities) if by_probabilities else ():
            if contrast != NOISE and not isnan(result.estimate):
                yield row(contrast, result, method="probabilities")

    def categories(self, judge: Judge) -> Iterator[TableRow]:
        names = sorted(set(judge.categories) - {""})
        for contrast, reason in judge.contrasts():
            if reason or not (values := judge.values(contrast)).asked.any():
                continue
            for category in names:
                chosen = values.among(np.asarray(judge.categories == category, dtype=bool))
                result = self._effect(chosen, contrast)
                # This table has no column for a caution.
                result = result.noting(result.caution)
                yield {"contrast": contrast, "category": category, **result.row()}

    def _by_questions(self, judge: Judge) -> Iterator[tuple[str, Estimate]]:
        for contrast, reason in judge.contrasts():
            if reason:
                yield contrast, skipped(reason)
            else:
                result = self._effect(judge.values(contrast), contrast)
                yield contrast, judge.qualified(contrast, result, self.plan.analysis.alpha)

    def _effect(self, values: QuestionValues, contrast: str) -> Estimate:
        result = tested(values, self.plan.analysis.alpha)
        if contrast == NOISE:
            return replace(result, p=nan, reference_mean=nan, reference_sd=nan)
        return result

    def _by_mcnemar(self, judge: Judge) -> Iterator[tuple[str, Estimate]]:
        if isinstance(judge, LabelJudge) and judge.verdicts.pilot:
            for marked in ("a", "b"):
                # For moves of 1, 0 and -1, the exact sign-flip test is the exact McNemar test.
                moved, alpha = moves(judge.verdicts, marked), self.plan.analysis.alpha
                result = sign_flip_test(moved, alpha, Scale(-1, 1, 1), "questions")
                yield f"self_label_on_{marked}", result.noting(CONFOUNDED[0])
