"""The results section's table: every deciding row, with its sides."""

from functools import partial

from retold.report import wording as w
from retold.report.findings import UNCHECKED, qualifiers, scoped_verdict, verdict
from retold.report.lookups import FOUND, all_real, in_order
from retold.report.manuscript.estimates import freedom, is_permuted, mean, remarks, symbol
from retold.report.run import Run
from retold.report.tabular.table import Columns, Table, shown, units
from retold.tables.columns import TableRow

PERMUTED = "Where a permutation test gave the p-value, its t has no degrees of freedom."
SIZES = {
    "d": "Cohen's d is the difference over the sides' average standard deviation.",
    "h": "Cohen's h is the difference between the arcsine transforms of two shares.",
}


def heading(run: Run, row: TableRow) -> str:
    return run.title(row) + " (exploratory)" * bool(row["exploratory"])


def condition(run: Run, row: TableRow) -> str:
    """Where all is simulated, the whole document says so."""
    apart = row["simulated"] and not all(it["simulated"] for it in run.rows("conditions"))
    return run.cell_label(row) + " (simulated)" * bool(apart)


def side(name: str, row: TableRow) -> str:
    spread = f" ({mean(row, f'{name}_sd')})" * (row[f"{name}_sd"] is not None)
    return mean(row, f"{name}_mean") + spread


def statistic(row: TableRow) -> str:
    known = row["df"] is not None and row["statistic"] is not None
    return w.number(row["statistic"]) + f" ({freedom(row)})" * known


def statistic_title(run: Run, rows: list[TableRow]) -> str:
    symbols = " or ".join(
        sorted({symbol(run, row) for row in rows if row["statistic"] is not None})
    )
    return symbols + " (df)" * any(row["df"] is not None for row in rows)


def hypothesis_table(run: Run) -> Table:
    """A test with no estimate has no row. A note names it, and the text says why."""
    every = [row for own in in_order(run.primary) for row in own]
    rows = [row for row in every if row["estimate"] is not None]
    untested = [f"{run.title(it)} ({condition(run, it)})" for it in every if it["estimate"] is None]
    described = [row for row in rows if row["focal_mean"] is not None]
    pairs = {run.words(row).sides for row in described}
    # Where all rows compare the same two things, the columns name them, and else the headings do.
    alike = len(pairs) == 1
    titles = map(w.capital, pairs.pop()) if alike else ("First side", "Second side")
    footnotes: dict[str, str] = {}

    def spanner(row: TableRow) -> str:
        sides = " against ".join(run.words(row).sides)
        named = not alike and any(it["contrast"] == row["contrast"] for it in described)
        details = [sides] * named + [f"in {run.unit(row)}"] * (row["scale"] != "proportion")
        if row["scale"] == "proportion" and run.words(row).sides_are_effects:
            details.append("means in percentage points")
        if difference := run.words(row).difference:
            details.append(f"the difference is {difference}")
        name = f"{w.capital(run.label(row['experiment']))}: {run.title(row)}"
        details = ["exploratory"] * bool(row["exploratory"]) + details
        return f"{name} ({'; '.join(details)})" if details else name

    def conclusion(row: TableRow) -> str:
        remark = " ".join(remarks(row))
        mark = remark and footnotes.setdefault(remark, f"[{len(footnotes) + 1}]")
        dagger = "†" if "provisional" in qualifiers(row) else ""
        said = verdict(row) if row["conclusion"] not in FOUND else scoped_verdict(row)
        return f"{said}{dagger} {mark}".strip()

    spread = "M (SD)" if any(row["focal_sd"] is not None for row in rows) else "M"
    means = zip(titles, ("focal", "reference"), strict=True) if described else ()
    counted = {row["unit"] for row in rows if row["n"] is not None}
    sizes = sorted({row["effect_size_kind"] for row in rows} - {None})

    def size(row: TableRow) -> str:
        named = sizes[1:] and row["effect_size_kind"]
        return f"{named} = {w.effect_size(row)}" if named else w.effect_size(row)

    columns: Columns = {
        "Hypothesis": spanner,
        "Condition": partial(condition, run),
        **{f"{title}, {spread}": partial(side, name) for title, name in means},
        "Difference": partial(w.on_scale, sign=""),
        f"{run.level} CI": w.bracketed,
        f"{' or '.join(sizes)} [{run.level} CI]": size,
        statistic_title(run, rows): statistic,
        "N": units if len(counted) > 1 else shown("n", w.count),
        "Adjusted p": shown("p_holm", w.p_value),
        "Conclusion": conclusion,
    }
    cells = [[column(row) for column in columns.values()] for row in rows]
    notes = [
        "Unless a heading gives another unit, means are percentages and differences are in "
        "percentage points. The p-values are adjusted for multiple tests; confidence intervals "
        "(CIs) are not.",
        *[PERMUTED] * any(is_permuted(run, row) for row in rows),
        *(SIZES[it] for it in sizes),
        *[f"No estimate was possible for {w.listed(untested, 12)}."] * bool(untested),
        *(f"N = the number of {unit}." for unit in counted if len(counted) == 1),
        *[f"† Provisional. {UNCHECKED}"] * any("provisional" in qualifiers(row) for row in rows),
        *(f"{mark} {remark}" for remark, mark in footnotes.items()),
    ]
    numeric = [False, False, *[True] * (len(columns) - 3), False]
    title = "Tests of the hypotheses"
    return Table("hypotheses", title, [*columns], numeric, cells, notes, 1, real=all_real(rows))
