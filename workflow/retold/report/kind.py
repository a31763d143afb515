"""What the report asks of a kind: the class `Report` in its `report` module extends this."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from retold.report.figures.plots import Plot
from retold.report.lookups import RunTables
from retold.report.reader import Reader
from retold.report.references import Reference
from retold.report.tabular.table import Table
from retold.tables.columns import TableRow


class Caution(NamedTuple):
    title: str
    text: str
    # The id of the section that has the details.
    section: str


class KindReport(RunTables):
    """The run as one kind sees it. Its templates, scripts and styles are in its report/templates/.

    Every hook gives plain text, which each format escapes. In a manuscript, a symbol such as the
    p of "p = .03" is set in italics. A `row` is a row of `effects`.
    """

    # Each section's template and title. One that renders blank is left out.
    sections: ClassVar[dict[str, str]] = {}
    # Each of its methods in a few plain words, such as "permutation test over propositions".
    method_names: ClassVar[dict[str, str]] = {}
    # The question that each of its methods answers.
    method_answers: ClassVar[dict[str, str]] = {}
    # Its own words, in the singular, and what they mean. The page explains those that it uses.
    terms: ClassVar[dict[str, str]] = {}
    # Works that its sentences may cite, as f"{work}" or `work.named`. Those cited are listed.
    references: ClassVar[tuple[Reference, ...]] = ()
    # The name of a figure for the results section. Its caption completes "Figure 2 shows".
    results_figure: ClassVar[str] = ""
    reader: ClassVar[type[Reader]] = Reader

    def __init__(self, run: RunTables, experiments: dict[str, Any]) -> None:
        vars(self).update(vars(run))
        self.experiments = experiments
        self.primary = self.own(run.primary)

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        return [row for row in rows if row["experiment"] in self.experiments]

    def parts(self, run: RunTables) -> Iterable["KindReport"]:
        """Further reports on the same experiments, each of which owns some of their rows."""
        return ()

    def method_name(self, row: TableRow) -> str:
        if row["method"] == "pooled":
            return "pooled test"
        return self.method_names.get(row["method"], f"“{row['method']}” test")

    def definition(self, row: TableRow) -> str:
        return ""

    def sentence(self, row: TableRow) -> tuple[str, str]:
        """What stands before and after "12.5 percentage points more", or "0.40 units higher"."""
        if row["scale"] == "raw":
            return "The outcome was ", ""
        return "The outcome occurred ", " often"

    def unit(self, row: TableRow) -> str:
        """What the `raw` scale counts, in the plural: "rating points", or "characters"."""
        return "units"

    def sides(self, row: TableRow) -> tuple[str, str]:
        """What `focal_mean` and `reference_mean` are the means of: "negative content"."""
        return "the first side", "the second side"

    def sides_are_effects(self, row: TableRow) -> bool:
        """Whether each side is itself a difference, and so in points and not a percentage."""
        return False

    def scope(self, row: TableRow) -> str:
        """What the claim is limited to, such as "in these stories". Blank if nothing."""
        return str(row["scope"] or "")

    def companions(self, row: TableRow) -> list[TableRow]:
        """The other methods' rows that stand beside a deciding one."""
        return []

    def notes(self, row: TableRow) -> Iterable[str]:
        """Sentences for its card on the page."""
        return ()

    def result_text(self, row: TableRow) -> Iterable[str]:
        """Sentences for the results section, after a deciding row's own."""
        return ()

    def comparisons(self, rows: list[TableRow]) -> Iterable[str]:
        """Sentences on how one contrast differs between its cells, for the page and the results."""
        return ()

    def experiment_text(self, experiment: str) -> Iterable[str]:
        """Paragraphs for the results section, after those on the experiment's hypotheses."""
        return ()

    def overview(self) -> Iterable[str]:
        """Paragraphs for the first screen, on what the findings as a whole establish."""
        return ()

    def next_steps(self) -> Iterable[str]:
        """What the researcher should do next. A command stands between backticks."""
        return ()

    def cautions(self) -> Iterable[Caution]:
        return ()

    def losses(self) -> Iterable[tuple[str, int, int, str]]:
        """Beside replies: where, how many were lost, out of how many, and of what."""
        return ()

    def shown_tables(self) -> Iterable[Table]:
        return ()

    def plots(self) -> dict[str, Iterable[Plot]]:
        """By the name under which its templates find them."""
        return {}

    def design_text(self) -> Iterable[str]:
        """Sentences for the methods text, as are the next two."""
        return ()

    def coding_text(self) -> Iterable[str]:
        return ()

    def analysis_text(self) -> Iterable[str]:
        return ()
