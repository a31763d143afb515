"""The figure, the table and the methods text of any test over units' values."""

from collections.abc import Iterator
from math import isfinite

import pandas as pd

from retold.report import wording as w
from retold.report.figures.estimates import PRIMARY
from retold.report.figures.plots import IntervalPlot, Mark, PlotRow, evenly_spaced, file_name
from retold.report.lookups import all_real, grouped
from retold.report.manuscript.estimates import mean
from retold.report.references import BOUNDS
from retold.report.run import Run
from retold.report.tabular.effects import placing
from retold.report.tabular.table import Table, tabulate
from retold.study.reach import COPIES
from retold.tables.columns import TableRow

MOST_DOTS = 200


def sides(run: Run, row: TableRow) -> Iterator[TableRow]:
    """A test's one or two sides, each with its `side` in words, its `values`, `mean` and `sd`."""
    units = run.units_of(row)
    names = [w.listed(map(run.relabelled, it)) for it in (units.focal, units.reference)]
    if units.baseline:
        names = [units.meaning, units.baseline]
    for name, side, values in zip(names, ("focal", "reference"), ("values", "others"), strict=True):
        if row[values] is not None:
            moments = {it: row[f"{side}_{it}"] for it in ("mean", "sd")}
            yield row | moments | {"side": name, "values": row[values]}


def unit_plots(run: Run) -> Iterator[IntervalPlot]:
    """For each contrast, a dot for each unit of each cell, around the cell's mean."""
    for place, rows in grouped(run.unit_tests, "experiment", "contrast").items():
        units, times = run.units_of(rows[0]), 1 if rows[0]["scale"] == "raw" else 100
        lines, compared = [], bool(units.factor or units.baseline)
        for row in (it for test in rows for it in sides(run, test) if it["mean"] is not None):
            low, high = (
                None if it is None or compared else times * (it + units.against)
                for it in (row["ci_low"], row["ci_high"])
            )
            marks = [Mark(PRIMARY, times * row["mean"], low, high)]
            dots = evenly_spaced(sorted(times * row["values"].dropna()), MOST_DOTS)
            heading = f"{w.capital(run.label(row['experiment']))}: {run.title(row)}"
            label = ": ".join(filter(None, (run.cell_label(row), row["side"])))
            lines.append(PlotRow(heading, label, marks, f"M = {mean(row, 'mean')}", dots))
        caption = f"{w.capital(units.meaning)} in each of the {units.name}, "
        caption += f"for “{run.title(rows[0])}”. "
        caption += "The black point is their mean"
        if not compared:
            caption += (
                f", with its {run.level} confidence interval, and the dashed line is the value "
                "that it was tested against"
            )
        caption += "."
        if any(row["values"].count() > MOST_DOTS for row in rows):
            caption += f" Each row has at most {MOST_DOTS} dots, evenly spaced in rank."
        bounded = isfinite(units.high - units.low)
        axis = units.meaning.removeprefix("the ") if not units.baseline else units.counts or "value"
        if lines:
            yield IntervalPlot(
                file_name("units", *place),
                caption,
                lines,
                w.capital(axis) + (" (%)" if times == 100 else ""),
                level=None if compared else times * units.against,
                span=(times * units.low, times * units.high) if bounded else None,
                real=all_real(rows),
            )


def unit_table(run: Run) -> Table:
    def extreme(row: TableRow, value: float) -> str:
        return mean(row | {"end": None if pd.isna(value) else value}, "end")

    def units(row: TableRow) -> str:
        return ": ".join(filter(None, (run.units_of(row).name, row["side"])))

    return tabulate(
        "units",
        "The units' values",
        [it | {"note": "", "status": "ok"} for row in run.unit_tests for it in sides(run, row)],
        {**placing(run), "Units": units},
        {
            "With a value": lambda row: w.count(row["values"].count()),
            "Without": lambda row: w.count(row["values"].isna().sum()),
            "M": lambda row: mean(row, "mean"),
            "SD": lambda row: mean(row, "sd"),
            "Least": lambda row: extreme(row, row["values"].min()),
            "Greatest": lambda row: extreme(row, row["values"].max()),
        },
        "Shares are given as percentages.",
    )


def unit_analysis(run: Run) -> Iterator[str]:
    """For the methods section."""
    rows = run.unit_tests
    for first, *_ in grouped(rows, "experiment", "contrast").values():
        units = run.units_of(first)
        against = w.level(units.against, first["scale"])
        test = f"tested the mean of these values against {against} by a one-sample t test"
        if units.factor:
            test = f"compared {' and '.join(run.words(first).sides)} by Welch's t test"
        elif units.baseline:
            test = f"compared this with {units.baseline}, by a paired t test"
        yield (
            f"For “{run.title(first)}” in “{run.label(first['experiment'])}”, the {units.name} "
            f"were the units of analysis. Each gave {units.meaning}, and we {test}."
        )
    if rows:
        yield "The variance was taken to be at least what one changed answer would give."
    if any(isfinite((units := run.units_of(row)).high - units.low) for row in rows):
        yield (
            "On a bounded scale, each end of the interval counted one more unit, at that end of "
            "the scale, but did not cross zero where the test was significant."
        )
    if any(row["scale"] != "raw" and row["values"].isin([0, 1]).any() for row in rows):
        yield (
            "Where most shares were near 0 or 1, a result also had to hold after two units were "
            "added at each end of the scale (one at each end, in each of several groups)."
        )
    if any(COPIES in (row["note"] or "") for row in rows):
        yield "Units that were copies of one another, as at temperature 0, counted as one."
    tested = run.responses["experiment"].isin({row["experiment"] for row in rows})
    if run.responses.loc[tested, "participant"].notna().any():
        yield "Any units that shared a participant were averaged, and counted as one."
    if any(row["bound_low"] != row["bound_high"] for row in rows):
        yield (
            "Where a reply was missing, the interval and the conclusion allowed for any value "
            f"that it could have had ({BOUNDS})."
        )
