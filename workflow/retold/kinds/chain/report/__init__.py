"""A chain's part of the report."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.chain.report import coder_tables, effect_tables, figures
from retold.kinds.chain.report.advice import next_steps
from retold.kinds.chain.report.cautions import from_coding
from retold.kinds.chain.report.coding_text import coding
from retold.kinds.chain.report.disagreements import disagreements
from retold.kinds.chain.report.explanations import METHODS, TERMS
from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.kinds.chain.report.measures import measure_reports
from retold.kinds.chain.report.methods import analysis, designs, settings, stimuli, story_table
from retold.kinds.chain.report.network import network_reports
from retold.kinds.chain.report.reader import ChainReader
from retold.kinds.chain.report.reanalysis import reanalysis
from retold.kinds.chain.report.references import WORKS
from retold.kinds.chain.report.survival import survival_maps
from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.findings import doubts
from retold.report.kind import ANALYSIS, CODING, DESIGN, Caution, KindReport, Method, Words
from retold.report.lookups import FOUND, RunTables, cell_of, records
from retold.report.tabular.table import Table
from retold.statistics.frames import Cell
from retold.study.records import RESOLUTION_TAGS
from retold.tables.columns import TableRow


class Report(ChainRun):
    sections: ClassVar = {
        "comparisons": "Methods compared",
        "retention": "What was kept",
        "coding": "Coding",
    }
    methods = METHODS
    terms = TERMS
    model_use = "passed stories on along transmission chains, as participants would"

    def method(self, row: TableRow) -> Method:
        it = super().method(row)
        return it._replace(name=f"{it.name} on uncorrected codes") if self.uncorrected(row) else it

    def words(self, row: TableRow) -> Words:
        contrast = self.contrast(row)
        tags = (contrast.focal, contrast.reference)
        focal, reference = (side_name(it, contrast, self.label) for it in tags)
        first, second = (
            w.listed((f"“{self.label(tag)}”" for tag in it), joint="or") for it in tags
        )
        resolves = RESOLUTION_TAGS.keys() & {*contrast.focal, *contrast.reference}
        what = "of the outcome" if resolves else "kept of content tagged"
        definition = f"The estimate is the percentage {what} {first}, minus that {what} {second}."
        if resolves:
            sentence = f"The outcome “{focal}” occurred ", f" often than “{reference}”"
            sides = f"the outcome “{focal}”", f"the outcome “{reference}”"
        else:
            sentence = (
                f"Content tagged {focal} was kept ",
                f" often than content tagged {reference}",
            )
            sides = f"{focal} content", f"{reference} content"
        return Words(*sentence, sides, definition)

    def companions(self, row: TableRow) -> list[TableRow]:
        """`paper` always stands beside the primary method, and is never left to stand alone."""
        methods = ["corrected", "paper"]
        if row["method"] in ("paper", "corrected"):
            methods.insert(1, "propositions")
        others = [self.beside(row, method) for method in methods if method != row["method"]]
        further = (self.beside(row, it) for it in ("stories", "adjusted") if it != row["method"])
        return [*filter(None, others), *(it for it in further if it and it["p"] is not None)]

    def notes(self, row: TableRow) -> Iterator[str]:
        same = {name: row[name] for name in ("experiment", "contrast", "coder")}
        uneven = any(it["warning"] for it in self.rows("coder_bias", **same))
        if uneven and row["method"] != "corrected" and row["conclusion"] not in FOUND:
            yield "The coder errs more on one side here. That can fake or hide an effect."
        check = self.beside(row, "corrected")
        if check and check is not row and check["p"] is not None:
            yield check["note"]

    def comparisons(self, rows: list[TableRow]) -> Iterator[str]:
        """Whether the effect differs between models or prompts: two conclusions cannot show it."""
        tests = self.rows(
            "moderation", experiment=rows[0]["experiment"], contrast=rows[0]["contrast"]
        )
        deciding = {row["coder"] for row in rows}
        for test in [test for test in tests if test["coder"] in deciding] or tests:
            between, conclusion = f"between {test['factor']}s", test["conclusion"]
            if conclusion == "not_estimable":
                yield f"A difference {between} could not be tested. {test['note']}"
                continue
            details = {
                f"adjusted {w.p_equals(test['p_holm'])}": True,
                f"by the codes of “{test['coder']}”": deciding != {test["coder"]},
                "on corrected codes": test["method"] == "corrected",
                "provisional": test["provisional"] and conclusion == "not_supported",
            }
            evidence = f"({'; '.join(it for it, needed in details.items() if needed)})"
            highest, lowest = (self.relabelled(test[it] or "") for it in ("highest", "lowest"))
            gap = (
                f"{w.points(test['spread'], sign='')} percentage points higher for {highest} than "
                f"for {lowest}"
            )
            if test["ci_low"] is not None:
                gap += f", {self.level} CI {w.bracketed(test)}"
            if conclusion == "not_supported":
                yield (
                    f"There was no clear difference {between}. In this sample, the effect was "
                    f"{gap} {evidence}."
                )
            elif conclusion == "supported":
                yield f"The effect differed {between} {test['scope']}: it was {gap} {evidence}."
            else:
                yield (
                    f"Whether the effect differs {between} is {conclusion}. In this sample, it was "
                    f"{gap} {evidence}."
                )
            yield from filter(None, (doubts(test), test["note"]))

    def cautions(self) -> Iterator[Caution]:
        yield from from_coding(self)
        if any(row["method"] == "paper" for row in self.cell_tests):
            text = "The paper's model decides here, and it often finds a bias where there is none."
            yield Caution("Miscalibrated test", text, "what-methods-answer")

    def losses(self) -> Iterator[tuple[str, int, int, str]]:
        counts = self.code_counts.groupby(list(Cell._fields), as_index=False)[["asked", "given"]]
        for row in records(counts.sum()):
            cell, asked = cell_of(row), row["asked"]
            yield f"{cell.experiment} ({cell.label})", asked - row["given"], asked, "codes"

    def shown_tables(self) -> Iterator[Table]:
        effects, coders = effect_tables, coder_tables
        for build in (effects.all_methods, effects.published, effects.levels, effects.moderation):
            yield build(self)
        for by_story in (coders.reliability, coders.accuracy):
            yield from (by_story(self, by_tag) for by_tag in (False, True))
        yield from (coders.coder_bias(self), disagreements(self))

    def plots(self) -> dict[str, Iterable[Plot]]:
        drawn = (figures.levels, figures.panels, figures.stories, figures.categories)
        return {plots.__name__: plots(self) for plots in drawn}

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {DESIGN: designs(self), CODING: coding(self), ANALYSIS: analysis(self)}

    def parts(self, run: RunTables) -> Iterable[KindReport]:
        return [*measure_reports(self, run), *network_reports(self, run)]

    settings = settings
    methods_tables = story_table
    stimuli = stimuli
    overview = reanalysis
    next_steps = next_steps
    references = WORKS
    results_figure = "panels"
    reader = ChainReader
    # For the templates.
    survival_maps = survival_maps
