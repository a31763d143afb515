"""Tables of how far the coders agree."""

from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.report import wording as w
from retold.report.tabular.effects import naming
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.tables.columns import TableRow

WHOLE_SHEET = "all"
WEIGHTED = "Against an automatic coder, a sampled decision counts for all that it stands for."


def by_story(run: ChainRun, table: str, by_tag: bool) -> list[TableRow]:
    return [row for row in run.rows(table) if (row["tag"] != WHOLE_SHEET) == by_tag]


def story_name(run: ChainRun, row: TableRow) -> str:
    return "all stories" if row["story"] == "all" else run.relabelled(row["story"])


def reliability(run: ChainRun, by_tag: bool) -> Table:
    return tabulate(
        "reliability" + "-by-tag" * by_tag,
        "Agreement between coders" + ", by tag" * by_tag,
        by_story(run, "reliability", by_tag),
        {
            "Story": lambda row: story_name(run, row),
            "Coders": lambda row: f"{row['coder_a']}, {row['coder_b']}",
        }
        | ({"Tag": shown("tag", w.spaced)} if by_tag else {}),
        {
            "Codes": shown("n", w.count),
            "Agreement": shown("agreement", w.percent),
            "Cohen's κ": shown("kappa", w.bounded),
            "Krippendorff's α": shown("alpha", w.bounded),
        },
        "κ and α are undefined where both coders always gave one and the same code. Between two "
        "people, each decision counts once. " + WEIGHTED,
        "Go by the rows for all stories: on a few decisions, one slip decides κ."
        if run.rows("reliability", story="all")
        else "",
        exported=not by_tag,
    )


def accuracy(run: ChainRun, by_tag: bool) -> Table:
    return tabulate(
        "accuracy" + "-by-tag" * by_tag,
        "The automatic coder against people" + ", by tag" * by_tag,
        by_story(run, "accuracy", by_tag),
        {"Story": lambda row: story_name(run, row), "Coder": text("coder"), "Person": text("human")}
        | ({"Tag": shown("tag", w.spaced)} if by_tag else {}),
        {
            "Present": shown("n_present", w.count),
            "Sensitivity": shown("sensitivity", w.bounded),
            "Absent": shown("n_absent", w.count),
            "Specificity": shown("specificity", w.bounded),
        },
        "Sensitivity is the share that the coder found of what the person coded as present. "
        "Specificity is the share that it left absent of what the person coded as absent. "
        + WEIGHTED,
    )


def coder_bias(run: ChainRun) -> Table:
    def sides(row: TableRow) -> str:
        contrast = run.contrast(row)
        return "; ".join(
            side_name(it, contrast, run.label) for it in (contrast.focal, contrast.reference)
        )

    return tabulate(
        "coder-bias",
        "The coder's errors on each side of a contrast",
        run.rows("coder_bias"),
        {**naming(run), "Coder": text("coder"), "Person": text("human")}
        | {"Sides": sides, "Measure": text("measure")},
        {
            "First side": shown("focal", w.bounded),
            "Second side": shown("reference", w.bounded),
            "p": shown("p", w.p_value),
            "Warning": lambda row: "yes" if row["warning"] else "no",
        },
        "People slip too, so a small p gives a warning only if their slips cannot explain it.",
    )
