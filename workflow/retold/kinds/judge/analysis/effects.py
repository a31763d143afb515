"""One judge's rows in the effects table, and its contrasts by category."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isnan, nan

import numpy as np

from retold.kinds.judge.analysis.deciding import tested
from retold.kinds.judge.analysis.judges import CONFOUNDED, Judge, LabelJudge
from retold.kinds.judge.analysis.tables import moves
from retold.kinds.judge.analysis.values import QuestionValues
from retold.statistics.estimate import Estimate, skipped
from retold.statistics.plan import AnalysisPlan
from retold.statistics.sign_flip import sign_flip_test
from retold.statistics.units import Scale
from retold.study.records import DEFAULT_CONDITION, Hypothesis
from retold.tables.columns import TableRow

UNDECLARED = Hypothesis("two_sided", exploratory=True)
SCOPE = "on questions like these"


@dataclass(frozen=True)
class Estimator:
    experiment: str
    model: str
    plan: AnalysisPlan

    def effects(self, judge: Judge, by_probabilities: Judge | None) -> Iterator[TableRow]:
        declared = self.plan.experiments[self.experiment].tests()
        rows = [*self._by_questions(judge, "questions"), *self._by_other_methods(judge)]
        if by_probabilities:
            beside = self._by_questions(by_probabilities, "probabilities")
            rows += [
                it for it in beside if not isnan(it["estimate"]) and it["contrast"] != "repeat_flip"
            ]
        for row in rows:
            hypothesis = declared.get(row["contrast"], UNDECLARED)
            decides = row["method"] == "questions" and row["contrast"] != "repeat_flip"
            primary = decides and (row["status"] != "skipped" or row["contrast"] in declared)
            yield {
                "condition": DEFAULT_CONDITION,
                "coder": "verdict",
                "engine": "scipy",
                "scale": "proportion",
                "primary": primary,
                "scope": SCOPE if primary else None,
                "direction": hypothesis.direction,
                "exploratory": hypothesis.exploratory,
                **row,
            }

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

    def _by_questions(self, judge: Judge, method: str) -> Iterator[TableRow]:
        for contrast, reason in judge.contrasts():
            identity = {"contrast": contrast, "method": method}
            if reason:
                yield {**identity, **skipped(reason).row()}
                continue
            result = self._effect(judge.values(contrast), contrast)
            result = judge.qualified(contrast, result, self.plan.analysis.alpha)
            yield {**identity, **result.row()}

    def _effect(self, values: QuestionValues, contrast: str) -> Estimate:
        result = tested(values, self.plan.analysis.alpha)
        if contrast == "repeat_flip":
            return replace(result, p=nan, reference_mean=nan, reference_sd=nan)
        return result

    def _by_other_methods(self, judge: Judge) -> Iterator[TableRow]:
        plan = self.plan
        if isinstance(judge, LabelJudge) and judge.verdicts.pilot:
            for marked in ("a", "b"):
                contrast = f"self_label_on_{marked}"
                # For moves of 1, 0 and -1, the exact sign-flip test is the exact McNemar test.
                moved = moves(judge.verdicts, marked)
                result = sign_flip_test(moved, plan.analysis.alpha, Scale(-1, 1, 1), "questions")
                result = result.noting(CONFOUNDED[0])
                yield {"contrast": contrast, "method": "mcnemar", **result.row()}
        model = {"method": "glmm", "engine": plan.analysis.engine, "scale": "logit"}
        for contrast, result in judge.glmm(plan).items():
            yield {"contrast": contrast, **model, **result.row()}
