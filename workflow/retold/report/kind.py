"""What the report asks of a kind: the class `Report` in its `report` module extends this."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.lookups import RunTables
from retold.report.reader import Reader
from retold.report.references import Reference
from retold.report.tabular.table import Table
from retold.study.reach import units_of
from retold.tables.columns import TableRow


class Caution(NamedTuple):
    title: str
    text: str
    # The id of the section that has the details, if one has. The page repeats the caution there.
    section: str


class Stimulus(NamedTuple):
    """Material that a model was shown, which the supplement gives in full."""

    # Those with the same group stand under one heading, such as "Items of “framing”".
    group: str
    # Such as "Disease, gain version".
    title: str
    text: str


class Method(NamedTuple):
    """One value of the column `method` in `effects`, in plain words."""

    # Such as "t test over items".
    name: str
    # The question that it answers. Blank if the page need not list it.
    answer: str = ""
    # For a method that is known to mislead: what it does, as in "It often finds ...", and why.
    fault: str = ""
    explanation: str = ""
    # Whether its p comes from rearranging the data, wherever its row has no degrees of freedom.
    permutes: bool = False


class Words(NamedTuple):
    """How to speak of one row's estimate."""

    # What stands before and after "12.5 percentage points more", or "0.40 units higher".
    before: str
    after: str
    # What `focal_mean` and `reference_mean` are the means of, such as "the gain version".
    sides: tuple[str, str] = ("the first side", "the second side")
    # A sentence on what the estimate is.
    definition: str = ""
    # Whether each side is itself a difference, and so in points and not a percentage.
    sides_are_effects: bool = False
    # What the estimate is, if it is not the first side's mean less the second's.
    difference: str = ""


# The parts of the methods section to which a kind can add.
DESIGN, CODING, ANALYSIS = "Design and Materials", "Coding", "Analysis"
# Among a kind's sentences for the methods, this starts a paragraph.
NEW_PARAGRAPH = "\n"
# The second side of a test against a value.
NO_EFFECT = "the value under no effect"
SHARED_METHODS = {
    "pooled": Method(
        "pooled test",
        "Does the effect hold on average over these prompts or personas? Each of them has an "
        "estimate, but no conclusion of its own.",
    ),
    "units": Method(
        "t test over units",
        "Does the mean differ from that of the other side, or from the value that no effect would "
        "give? Each independent unit is one piece of evidence, however many turns it has.",
    ),
}


class KindReport(RunTables):
    """The run as one kind sees it. Its templates, scripts and styles are in its report/templates/.

    A kind needs none of this: without it, the report is written from the design, the replies and
    `effects`. Every hook gives plain text, which each format escapes. In a manuscript, a symbol
    such as the p of "p = .03" is set in italics. A `row` is a row of `effects`.

    The results section gives each deciding row, with Cohen's d wherever the row has `focal_sd`.
    The supplement takes the `companions`, the `stimuli`, and every exported table and every
    figure that is not named for the results. `notes`, `cautions`, `next_steps` and `overview`
    advise the author, and so stay on the page.
    """

    # Each section's template and title. One that renders blank is left out.
    sections: ClassVar[dict[str, str]] = {}
    # Where results can be compared by several of these, the first is preferred.
    methods: ClassVar[dict[str, Method]] = {}
    # Its own words, in the singular, and what they mean. The page explains those that it uses.
    terms: ClassVar[dict[str, str]] = {}
    # Works that its sentences may cite, as f"{work}" or `work.named`. Those cited are listed.
    references: ClassVar[tuple[Reference, ...]] = ()
    # For the results section: the names of figures, or of whole parts of `plots`. The first
    # sentence of each caption is its title.
    results_figure: ClassVar[str | tuple[str, ...]] = ""
    # The names of those `shown_tables` that belong in the results section.
    results_tables: ClassVar[tuple[str, ...]] = ()
    # For the reporting checklist. It completes "The models under study ...".
    model_use: ClassVar[str] = "replied to prompts, as participants would"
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

    def method(self, row: TableRow) -> Method:
        name = row["method"]
        return self.methods.get(name) or SHARED_METHODS.get(name) or Method(f"“{name}” test")

    def words(self, row: TableRow) -> Words:
        design, raw = self.experiments.get(row["experiment"]), row["scale"] == "raw"
        if not (units := design and units_of(design, row["contrast"])):
            return (
                Words("The outcome was ", "") if raw else Words("The outcome occurred ", " often")
            )
        if units.factor:
            one, other = (
                f"the {units.factor}{'s' * (len(it) > 1)} "
                + w.listed(f"“{self.relabelled(name)}”" for name in it)
                for it in (units.focal, units.reference)
            )
            return Words(
                f"{w.capital(units.meaning)} was ",
                f" with {one} than with {other}",
                (f"{units.name} with {one}", f"{units.name} with {other}"),
                f"The estimate is {units.meaning}, averaged over the {units.name} with {one}, "
                f"minus the same with {other}.",
            )
        against = units.baseline or w.level(units.against, row["scale"])
        return Words(
            f"{w.capital(units.meaning)} was ",
            f" than {against}",
            (units.meaning, units.baseline or NO_EFFECT),
            f"The estimate is {units.meaning}, averaged over {units.name}, minus {against}.",
        )

    def unit(self, row: TableRow) -> str:
        """What the `raw` scale counts, in the plural: "rating points", or "characters"."""
        design = self.experiments.get(row["experiment"])
        units = design and units_of(design, row["contrast"])
        return (units and units.counts) or "units"

    def companions(self, row: TableRow) -> list[TableRow]:
        """The other methods' rows that stand beside a deciding one."""
        return []

    def notes(self, row: TableRow) -> Iterable[str]:
        """Sentences for its card on the page."""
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

    def methods_text(self) -> dict[str, Iterable[str]]:
        """Sentences under DESIGN, CODING or ANALYSIS. Without DESIGN, the turns are described."""
        return {}

    def settings(self, experiment: str) -> dict[str, str]:
        """Rows of the methods' table of designs, such as {"Rounds": "10"}.

        The models, prompts, personas and temperatures are there already.
        """
        return {}

    def methods_tables(self) -> Iterable[Table]:
        """Further tables for the methods section, such as one of the stories. It cites each."""
        return ()

    def stimuli(self) -> Iterable[Stimulus | Table]:
        """What filled the prompts' braces: the stories, vignettes or questions, word for word."""
        return ()
