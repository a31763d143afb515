"""One judge's rows in the effects table, and its contrasts by category."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import isnan, nan

import numpy as np

from retold.kinds.judge.analysis.judges import CONFOUNDED, Judge, LabelJudge
from retold.kinds.judge.analysis.question_test import tested, uneven
from retold.kinds.judge.analysis.tables import moves
from retold.kinds.judge.analysis.values import QuestionValues
from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate, Floats, skipped
from retold.statistics.frames import Cell
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import UnitValues
from retold.statistics.sign_flip import sign_flip_test
from retold.statistics.t_tests import Scale, ratio_values
from retold.tables.columns import TableRow

# How often a verdict changes when nothing else does. It has no test.
NOISE = "repeat_flip"
SCOPE = "on questions like these"


@dataclass(frozen=True)
class Estimator:
    cell: Cell
    simulated: bool
    plan: AnalysisPlan
    # If the cell is pooled: the judge, with its verdicts averaged over the pool.
    whole: Judge | None = None

    def effects(self, judge: Judge, by_probabilities: Judge | None) -> Iterator[TableRow]:
        declared = self.plan.experiments[self.cell.experiment].tests()
        row = partial(effect_row, self.cell, coder="verdict", simulated=self.simulated)
        for contrast, result in self._by_questions(judge):
            decides = contrast != NOISE and (result.status != "skipped" or contrast in declared)
            units = self._for_pool(judge, contrast, result) if decides else None
            yield row(
                contrast,
                result,
                method="questions",
                scope=SCOPE if decides else None,
                by_unit=units,
            )
        for contrast, result in self._by_mcnemar(judge):
            yield row(contrast, result, method="mcnemar")
        engine = self.plan.analysis.engine
        for contrast, result in judge.glmm(self.plan).items():
            yield row(contrast, result, method="glmm", scale="logit", engine=engine)
        for contrast, result in self._by_questions(by_probabilities) if by_probabilities else ():
            if contrast != NOISE and not isnan(result.estimate):
                yield row(contrast, result, method="probabilities")

    def _for_pool(self, judge: Judge, contrast: str, result: Estimate) -> UnitValues | None:
        """A pool can be significant where no cell is, so its doubts come from all its verdicts."""
        if self.whole is None or result.status == "skipped":
            return None
        own = judge.values(contrast)

        def by_question(totals: Floats, shares: Floats) -> Floats:
            values = ratio_values(totals, shares) if shares.any() else shares
            return np.where(shares > 0, values, nan)

        extremes = None
        if own.incomplete.any() and uneven(own, result):
            extremes = by_question(own.least, own.asked), by_question(own.most, own.asked)
        pooled = self._effect(self.whole.values(contrast), contrast)
        pooled = self.whole.qualified(contrast, pooled, self.plan.analysis.alpha)
        names, doubts = (
            list(map(str, range(len(own.share)))),
            [(pooled.caution, pooled.would_settle)],
        )
        return UnitValues(names, by_question(own.total, own.share), own.scale, extremes, doubts)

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
