"""A survey's part of the report."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from retold.kinds.survey.codebook.report import CodingReport
from retold.kinds.survey.contrasts_layout import Layout
from retold.kinds.survey.contrasts_words import Phrases
from retold.kinds.survey.design import SurveyExperiment
from retold.kinds.survey.report.analysis_text import AGRESTI_CAFFO, analysis_text, is_crossed
from retold.kinds.survey.report.figures import factor_plots, item_plots, turn_plots
from retold.kinds.survey.report.methods import design_text, settings, stimuli
from retold.kinds.survey.report.reader import AnswerReader
from retold.kinds.survey.report.scales import CRONBACH, scale_tables, scale_text
from retold.kinds.survey.report.tables import other_cell, survey_tables
from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.kind import ANALYSIS, DESIGN, NO_EFFECT, Caution, KindReport, Method, Words
from retold.report.lookups import RunTables, cell_of, grouped
from retold.report.tabular.table import Table
from retold.tables.columns import TableRow

MOSTLY_OUTSIDE = 0.5
# More counts of invalid answers than this are left to their table.
COUNTS_IN_PROSE = 8
SECTION = "surveys"
CHECKS = ("glmm", "lmm", "log_odds")


class Report(KindReport):
    experiments: dict[str, SurveyExperiment]

    sections: ClassVar = {SECTION: "Surveys"}
    methods: ClassVar = {
        "items": Method(
            "t test over items",
            "Does the effect hold on items like these? The items are the evidence, "
            "however often each was asked.",
        ),
        "repeats": Method(
            "test over the repeats of one item",
            "Does the effect hold for this one item? It says nothing about other items.",
        ),
        "glmm": Method("logistic mixed model"),
        "log_odds": Method("same test in log odds"),
        "lmm": Method("linear mixed model"),
    }
    terms: ClassVar = {
        "item": "One question or vignette of a survey, which may be shown in several versions.",
        "repeat": "One asking of one version of an item.",
    }
    references: ClassVar = (AGRESTI_CAFFO, CRONBACH)
    results_figure: ClassVar = ("survey_factors", "survey_turns")
    results_tables: ClassVar = ("survey-means", "scales")
    model_use: ClassVar = "answered survey items, as participants would"

    @cached_property
    def layouts(self) -> dict[tuple[str, str], Layout]:
        return {
            (name, key): Layout(design, contrast)
            for name, design in self.experiments.items()
            for key, contrast in design.contrasts.items()
        }

    def phrases(self, row: TableRow) -> Phrases:
        layout = self.layouts[row["experiment"], row["contrast"]]
        return Phrases(layout, row["scale"] == "proportion" and not layout.binary, self.label)

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        """A first run may have had contrasts that this one lacks."""
        own = super().own(rows)
        return [
            it
            for it in own
            if "contrast" not in it or (it["experiment"], it["contrast"]) in self.layouts
        ]

    def method(self, row: TableRow) -> Method:
        it = super().method(row)
        return it._replace(name="quasi-F test over items and people") if is_crossed(row) else it

    def words(self, row: TableRow) -> Words:
        phrases = self.phrases(row)
        contrast, definition = phrases.layout.contrast, f"{w.capital(phrases.definition)}."
        definition = f"{definition} {phrases.example}".strip()
        before = f"{w.capital(phrases.effect if contrast.interaction else phrases.outcome)} was "
        if contrast.against is not None:
            sides = phrases.outcome, NO_EFFECT
            return Words(before, f" than {phrases.value}", sides, definition)
        term, often = phrases.layout.terms[-1], ""
        if phrases.layout.binary and not contrast.interaction:
            before, often = f"{w.capital(phrases.event)} ", f" often{phrases.setting}"
        first, *_, last = (phrases.named(term.factor, it) for it in term.sides)
        if contrast.trend:
            after, slope = f"{often} with {phrases.steps}", "the slope for one step"
            return Words(before, after, (last, first), definition, difference=slope)
        one, other = phrases.sides(term)
        if contrast.interaction:
            first, last = f"the effect {one}", f"the effect {other}"
        return Words(
            before,
            f"{often} {one} than {other}",
            (first, last),
            definition,
            bool(contrast.interaction),
        )

    def unit(self, row: TableRow) -> str:
        rated = self.phrases(row).layout.answer.form == "rating"
        return "rating points" if rated else super().unit(row)

    def companions(self, row: TableRow) -> list[TableRow]:
        beside = (it for it in self.alternatives(row) if it["method"] in CHECKS)
        return [it for it in beside if it["status"] != "skipped"]

    def comparisons(self, rows: list[TableRow]) -> Iterator[str]:
        wanted = {name: rows[0][name] for name in ("experiment", "contrast")}
        what = "effect" if self.phrases(rows[0]).layout.contrast.against is None else "level"
        for row in self.rows("survey_comparisons", **wanted):
            # Single wordings get no sentence of their own. The table has them.
            if row["p"] is not None and cell_of(row) in set(map(cell_of, rows)):
                unit = self.unit(row) if row["scale"] == "raw" else "percentage points"
                yield (
                    f"The {what} for {self.cell_label(row)} minus that for {other_cell(self, row)} "
                    f"was {w.on_scale(row, sign='')} {unit}, {self.level} CI {w.bracketed(row)}, "
                    f"adjusted {w.p_equals(row['p_holm'])} (exploratory). {row['caution']}"
                ).strip()

    def experiment_text(self, experiment: str) -> Iterator[str]:
        yield from scale_text(self, experiment)
        rows = self.rows("survey_versions", experiment=experiment)
        cells = grouped(rows, "model", "condition").values()
        cells_with_any = [own for own in cells if any(row["invalid"] for row in own)]
        if sum(map(len, cells_with_any)) > COUNTS_IN_PROSE:
            yield "The supplement counts the invalid answers to each version, in each condition."
            return
        for own in cells_with_any:
            counts = w.listed(
                f"{row['invalid']:,} of {row['asked']:,}"
                + f" in the {self.label(row['version'])} version" * (len(own) > 1)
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
        return {
            "survey_factors": factor_plots(self, self.phrases),
            "survey_turns": turn_plots(self),
            "survey_items": item_plots(self, self.phrases),
        }

    def parts(self, run: RunTables) -> Iterator[KindReport]:
        if coded := {name: it for name, it in self.experiments.items() if it.coding}:
            yield CodingReport(run, coded)

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {DESIGN: design_text(self), ANALYSIS: analysis_text(self, self.layouts)}

    def shown_tables(self) -> Iterable[Table]:
        return [*scale_tables(self), *survey_tables(self)]

    settings = settings
    stimuli = stimuli
    reader = AnswerReader
