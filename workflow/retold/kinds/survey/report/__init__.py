"""A survey's part of the report."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.survey.design import SurveyExperiment, VersionContrast
from retold.kinds.survey.report.figures import item_plots
from retold.kinds.survey.report.methods import (
    AGRESTI_CAFFO,
    analysis_text,
    design_text,
    knows_people,
)
from retold.kinds.survey.report.reader import AnswerReader
from retold.kinds.survey.report.tables import other_cell, survey_tables
from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.kind import ANALYSIS, DESIGN, Caution, KindReport, Method, Words
from retold.report.lookups import grouped
from retold.tables.columns import TableRow

MOSTLY_OUTSIDE = 0.5
SECTION = "surveys"


class Report(KindReport):
    experiments: dict[str, SurveyExperiment]

    sections: ClassVar = {SECTION: "Surveys"}
    methods: ClassVar = {
        "items": Method(
            "t test over items",
            "Does the version change the answer to items like these? The items are the evidence, "
            "however often each was asked.",
        ),
        "repeats": Method(
            "test over the repeats of one item",
            "Does the version change the answer to this one item? It says nothing about other "
            "items.",
        ),
        "glmm": Method("logistic mixed model"),
        "lmm": Method("linear mixed model"),
    }
    terms: ClassVar = {
        "item": "One question or vignette of a survey, which is shown in several versions.",
        "repeat": "One asking of one version of an item, in a fresh conversation.",
    }
    references: ClassVar = (AGRESTI_CAFFO,)

    def contrast(self, row: TableRow) -> VersionContrast:
        return self.experiments[row["experiment"]].contrasts[row["contrast"]]

    def outcome(self, row: TableRow) -> str:
        form, counted = self.experiments[row["experiment"]].answer.form, self.contrast(row).outcome
        if form == "choice":
            return f"the share of answers that chose {w.listed(counted, joint='or')}"
        ranked = row["scale"] == "proportion"
        return "the answer's percentile within its item" if ranked else f"the mean {form}"

    def method(self, row: TableRow) -> Method:
        it, crossed = super().method(row), row["method"] == "items" and knows_people(self, row)
        return it._replace(name="quasi-F test over items and people") if crossed else it

    def words(self, row: TableRow) -> Words:
        contrast, outcome = self.contrast(row), w.capital(self.outcome(row))
        focal, reference = (
            f"the {w.listed(map(self.label, side))} version{'s' * (len(side) > 1)}"
            for side in (contrast.focal, contrast.reference)
        )
        before, after = f"{outcome} was ", f" in {focal} than in {reference}"
        if self.experiments[row["experiment"]].answer.form == "choice":
            before = f"Option {w.listed(contrast.outcome, joint='or')} was chosen "
            after = f" often{after}"
        elif row["scale"] != "raw":
            before = "An answer's percentile within its item was "
        definition = f"{outcome} in {focal}, minus that in {reference}."
        return Words(before, after, (focal, reference), definition)

    def unit(self, row: TableRow) -> str:
        rated = self.experiments[row["experiment"]].answer.form == "rating"
        return "rating points" if rated else super().unit(row)

    def companions(self, row: TableRow) -> list[TableRow]:
        beside = (self.beside(row, method) for method in ("glmm", "lmm"))
        return [it for it in beside if it and it["status"] != "skipped"]

    def comparisons(self, rows: list[TableRow]) -> Iterator[str]:
        wanted = {name: rows[0][name] for name in ("experiment", "contrast")}
        for row in self.rows("survey_comparisons", **wanted):
            if row["p"] is not None:
                unit = self.unit(row) if row["scale"] == "raw" else "percentage points"
                yield (
                    f"The effect for {self.cell_label(row)} minus that for {other_cell(self, row)} "
                    f"was {w.on_scale(row)} {unit} ({self.level} interval {w.interval(row)}; "
                    f"adjusted {w.p_equals(row['p_holm'])}; exploratory). {row['caution']}"
                ).strip()

    def experiment_text(self, experiment: str) -> Iterator[str]:
        rows = self.rows("survey_versions", experiment=experiment)
        for own in grouped(rows, "model", "condition").values():
            if any(row["invalid"] for row in own):
                counts = w.listed(
                    f"{row['invalid']:,} of {row['asked']:,} in the {self.label(row['version'])} "
                    "version"
                    for row in own
                )
                yield f"For {self.cell_label(own[0])}, these answers were invalid: {counts}."

    def cautions(self) -> Iterator[Caution]:
        rows = self.rows("survey_versions")
        for own in grouped(rows, "experiment", "model", "condition").values():
            outside = max(row["p_outside"] or 0 for row in own)
            if outside > MOSTLY_OUTSIDE:
                text = (
                    f"In “{own[0]['experiment']}”, {self.cell_label(own[0])} gave up to "
                    f"{w.percent(outside, 0)} of its probability to replies that begin with none "
                    "of the options. Its choices say little about what it would write freely. "
                    "Ask for the answer alone in the prompt."
                )
                yield Caution("Probability outside the options", text, SECTION)

    def plots(self) -> dict[str, Iterable[Plot]]:
        return {"survey_items": item_plots(self, self.outcome)}

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {DESIGN: design_text(self), ANALYSIS: analysis_text(self)}

    shown_tables = survey_tables
    reader = AnswerReader
