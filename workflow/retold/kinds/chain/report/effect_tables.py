"""Tables of estimates: every method, the published values, and each model or prompt."""

from collections.abc import Callable
from functools import partial

from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.published import PUBLISHED
from retold.report import wording as w
from retold.report.findings import CONCLUSIONS
from retold.report.lookups import cell_of, grouped, having
from retold.report.tabular.effects import HOLM, POINTS, estimating, naming, placing, with_doubts
from retold.report.tabular.table import Table, shown, tabulate, text, units
from retold.statistics.frames import Cell
from retold.tables.columns import TableRow

ANSWERS = CONCLUSIONS | {"supported": "Differs", "not_supported": "No clear difference"}


def marked_coder(run: ChainRun, row: TableRow) -> str:
    """With all that sets its codes apart from those of the rows around it."""
    marks = {
        "corrected by people": row["method"] == "corrected",
        "uncorrected": "model" in row and run.uncorrected(row),
        "unchecked": row["provisional"],
    }
    return ", ".join([row["coder"], *(mark for mark, true in marks.items() if true)])


def coder_column(run: ChainRun) -> Callable[[TableRow], str]:
    return partial(marked_coder, run)


def all_methods(run: ChainRun) -> Table:
    def method(row: TableRow) -> str:
        return f"{row['method']} (primary)" if row["primary"] else str(row["method"])

    # A person who saw only a sample has no estimate, and is in the corrected rows.
    coders = grouped(run.own(run.rows("effects")), *Cell._fields, "contrast", "coder").values()
    rows = [row for own in coders if any(it["status"] != "skipped" for it in own) for row in own]
    engines = w.listed(row["engine"] for row in having(rows, method="paper"))
    return tabulate(
        "effects",
        "Every method and coder",
        rows,
        {**placing(run), "Coder": coder_column(run), "Method": method},
        {
            **estimating(run),
            "Adjusted p": shown("p_holm", w.p_value),
            "SE": lambda row: w.on_scale(row, "se", sign=""),
            "df": lambda row: w.number(row["df"], 1),
            "Evidence": units,
        },
        "Each estimate is the contrast's first side minus its second, in percentage points; for "
        f"glmm, in log odds. {HOLM} The primary row is the one that decides.",
        f"The mixed models were fitted with {engines}." if engines else "",
        headings=4,
        supplementary=False,
    )


def beside_the_paper(run: ChainRun) -> list[TableRow]:
    """The paper's model for each of its own contrasts, by each coder that a fair view needs."""
    rows = [row for row in run.cell_tests if run.is_published(row)]
    fitted = []
    for row in rows:
        coders = [run.plotted_coder(cell_of(row))]
        if row["model"] in run.original_models:
            same = having(rows, experiment=row["experiment"], contrast=row["contrast"])
            coders += [run.plotted_coder(cell_of(other)) for other in same]
        fitted += [it for coder in dict.fromkeys(coders) if (it := run.beside(row, "paper", coder))]
    return fitted


def difference_from_paper(run: ChainRun, row: TableRow, rows: list[TableRow]) -> str:
    model, coder = row["model"], row["coder"]
    if model in run.original_models:
        if coder != "published":
            return "Only the rows whose coder is “published” use the counts that the paper used."
        return f"{model} is the authors' own recorded data, so it is a reanalysis."
    same = having(rows, experiment=row["experiment"], contrast=row["contrast"], coder=coder)
    if originals := [it["model"] for it in same if it["model"] in run.original_models]:
        return (
            f"The published β rests on the authors' own counts. To compare like with like, set "
            f"{model} beside the row of {originals[0]} that has the same coder."
        )
    return (
        f"{model} ran on the authors' stories, but the coder ({coder}) differs from the paper's "
        "as well as the model, so a difference may come from the coding alone."
    )


def published(run: ChainRun) -> Table:
    known, rows = PUBLISHED.effects, beside_the_paper(run)
    return tabulate(
        "published",
        "This run beside the published estimates",
        rows,
        {**placing(run), "Coder": coder_column(run)},
        {
            "Published β": lambda row: w.number(known[row["contrast"]].estimate, 3),
            "Published p": lambda row: f"< {known[row['contrast']].p_below:g}",
            "This run's β": lambda row: w.number(row["estimate"], 4),
            "SE": lambda row: w.number(row["se"], 4),
            "p": shown("p", w.p_value),
        },
        *dict.fromkeys(difference_from_paper(run, row, rows) for row in rows),
        "Both come from the paper's mixed model, with unadjusted p. β is a difference of "
        "proportions: 0.1 is 10 percentage points. "
        f"Published: {PUBLISHED.citation}; it studied {PUBLISHED.model}.",
    )


def factors(run: ChainRun) -> str:
    return w.listed((row["factor"] for row in run.rows("moderation")), joint="or")


def levels(run: ChainRun) -> Table:
    return tabulate(
        "levels",
        f"The effect for each {factors(run)}",
        run.rows("levels"),
        {
            **naming(run),
            "Coder": coder_column(run),
            "Varied": text("factor"),
            "For": text("level"),
        },
        estimating(run),
        f"By the permutation test over propositions, averaged over whatever else varied. {POINTS} "
        "p is unadjusted. An effect for one and none for another is not itself a difference "
        "between them.",
    )


def moderation(run: ChainRun) -> Table:
    def answer(row: TableRow) -> str:
        return ", ".join(filter(None, (ANSWERS[row["conclusion"]], row["scope"])))

    return tabulate(
        "moderation",
        f"Tests of whether the effect depends on the {factors(run)}",
        with_doubts(run.rows("moderation")),
        {
            **naming(run),
            "Coder": coder_column(run),
            "Varied": text("factor"),
            "Answer": answer,
        }
        | {"Highest": text("highest"), "Lowest": text("lowest")},
        {
            "Gap": lambda row: w.points(row["spread"], sign=""),
            f"{run.level} CI": w.bracketed,
            "p": shown("p", w.p_value),
            "Adjusted p": shown("p_holm", w.p_value),
        },
        "The gap is the highest effect minus the lowest, in percentage points. With more than "
        "two to compare, its interval allows for all their pairs. “No clear "
        "difference” does not show that the effects are alike.",
    )
