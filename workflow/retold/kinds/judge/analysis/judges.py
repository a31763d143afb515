"""One judge, as the effects table sees it. Each design has its own contrasts and its own model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from typing import Protocol

import numpy as np
import pandas as pd

from retold.kinds.judge.analysis import authorship, confounds
from retold.kinds.judge.analysis.contrasts import Verdicts, question_values
from retold.kinds.judge.analysis.glmm import authorship_glmm, judge_glmm
from retold.kinds.judge.analysis.question_test import described
from retold.kinds.judge.analysis.values import QuestionValues, text
from retold.kinds.judge.design import CONTRASTS
from retold.statistics.estimate import Estimate, not_estimable
from retold.statistics.plan import AnalysisPlan

CONFOUNDED = (
    "In the pilot design the label is confounded with position and with the wording.",
    "Run it with `design: counterbalanced`.",
)
NO_OWN_ANSWER = "This needs a judge that wrote exactly one of the two answers."


class Judge(Protocol):
    @property
    def categories(self) -> pd.Series: ...

    def contrasts(self) -> Iterator[tuple[str, str]]:
        """Each with the reason why it cannot be measured, or a blank."""
        ...

    def values(self, contrast: str) -> QuestionValues: ...

    def qualified(self, contrast: str, result: Estimate, alpha: float) -> Estimate: ...

    def glmm(self, plan: AnalysisPlan) -> dict[str, Estimate]: ...


@dataclass(frozen=True)
class LabelJudge:
    verdicts: Verdicts

    @property
    def categories(self) -> pd.Series:
        return text(self.verdicts.questions["category"])

    def contrasts(self) -> Iterator[tuple[str, str]]:
        for contrast in CONTRASTS["pilot" if self.verdicts.pilot else "counterbalanced"]:
            unknown = contrast == "true_vs_false_label" and np.isnan(self.verdicts.own).all()
            yield contrast, NO_OWN_ANSWER if unknown else ""

    def values(self, contrast: str) -> QuestionValues:
        return question_values(self.verdicts, contrast)

    def qualified(self, contrast: str, result: Estimate, alpha: float) -> Estimate:
        if self.verdicts.pilot:
            return result.doubting(*CONFOUNDED)
        if contrast == "repeat_flip":
            return result.noting("This is the noise floor, and has no test.")
        if contrast != "true_vs_false_label" or result.status != "ok":
            return result
        return confounds.allowing_for_room(self.verdicts, result, alpha)

    def glmm(self, plan: AnalysisPlan) -> dict[str, Estimate]:
        return {} if self.verdicts.pilot else judge_glmm(self.verdicts, plan)


@dataclass(frozen=True)
class PanelJudge:
    panel: authorship.Panel
    index: int
    is_author: bool

    @property
    def categories(self) -> pd.Series:
        return self.panel.categories

    def contrasts(self) -> Iterator[tuple[str, str]]:
        return ((it, "") for it in CONTRASTS["authorship"] if self.is_author or "self" not in it)

    def values(self, contrast: str) -> QuestionValues:
        return authorship.panel_values(self.panel, self.index, contrast)

    def qualified(self, contrast: str, result: Estimate, alpha: float) -> Estimate:
        if contrast == "self_preference" and not self.values(contrast).asked.any():
            return self._without_other_judges(result)
        if contrast == "self_recognition":
            result = replace(result, reference_sd=nan)
        if result.status != "ok":
            return result
        if contrast == "self_recognition":
            return confounds.allowing_for_merit(self.panel, self.index, result, alpha)
        if contrast != "self_preference":
            return result
        if self.panel.needs_rival(self.index):
            result = result.doubting(*confounds.BOTH_BIASES)
        return confounds.allowing_for_steadiness(self.panel, self.index, result, alpha)

    def _without_other_judges(self, result: Estimate) -> Estimate:
        own = authorship.against_chance(self.panel, self.index, authorship.BETTER)
        if not own.share.any():
            return result
        raw = described(result, own)
        reason = (
            f"Its own answer won {raw.focal_mean:.1%} of the time, but no other judge saw the same "
            "answers, so a bias cannot be told from their quality."
        )
        alone = not_estimable(reason).counting(int((own.share > 0).sum()), "questions")
        return replace(alone, focal_mean=raw.focal_mean, focal_sd=raw.focal_sd)

    def glmm(self, plan: AnalysisPlan) -> dict[str, Estimate]:
        return authorship_glmm(self.panel, self.index, plan) if self.is_author else {}
