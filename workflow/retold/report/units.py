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
from retold.tables.columns import TableRow

MOST_DOTS = 200


def unit_plots(run: Run) -> Iterator[IntervalPlot]:
    """For each contrast, a dot for each unit of each cell, around the cell's mean."""
    for place, rows in grouped(run.unit_tests, "experiment", "contrast").items():
        units, times = run.units_of(rows[0]), 1 if rows[0]["scale"] == "raw" else 100
        lines = []
        for row in (it for it in rows if it["focal_mean"] is not None):
            low, high = (
                None if it is None else times * (it + units.against)
                for it in (row["ci_low"], row["ci_high"])
            )
            marks = [Mark(PRIMARY, times * row["focal_mean"], low, high)]
            dots = evenly_spaced(sorted(times * row["values"].dropna()), MOST_DOTS)
            heading = f"{w.capital(run.label(row['experiment']))}: {run.title(row)}"
            figures = f"M = {mean(row, 'focal_mean')}"
            lines.append(PlotRow(heading, run.cell_label(row), marks, figures, dots))
        caption = (
            f"{w.capital(units.meaning)}, in each of the {units.name}. The black point is their "
            f"mean, with its {run.level} confidence interval, and the dashed line is the value "
            "that it was tested against."
        )
        if any(row["values"].count() > MOST_DOTS for row in rows):
            caption += f" Each row has at most {MOST_DOTS} dots, evenly spaced in rank."
        bounded = isfinite(units.high - units.low)
        yield IntervalPlot(
            file_name("units", *place),
            caption,
            lines,
            w.capital(units.meaning.removeprefix("the ")) + (" (%)" if times == 100 else ""),
            level=times * units.against,
            span=(times * units.low, times * units.high) if bounded else None,
            real=all_real(rows),
        )


def unit_table(run: Run) -> Table:
    def extreme(row: TableRow, value: float) -> str:
        return mean(row | {"end": None if pd.isna(value) else value}, "end")

    return tabulate(
        "units",
        "The units' values",
        [row | {"note": "", "status": "ok"} for row in run.unit_tests],
        {**placing(run), "Units": lambda row: run.units_of(row).name},
        {
            "With a value": lambda row: w.count(row["values"].count()),
            "Without": lambda row: w.count(row["values"].isna().sum()),
            "M": lambda row: mean(row, "focal_mean"),
            "SD": lambda row: mean(row, "focal_sd"),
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
        yield (
            f"For “{run.title(first)}” in “{run.label(first['experiment'])}”, the {units.name} "
            f"were the units of analysis. Each gave {units.meaning}, and we tested the mean of "
            f"these values against {w.level(units.against, first['scale'])} by a one-sample t test."
        )
    if rows:
        yield "The variance was taken to be at least what one changed answer would give."
    if any(isfinite((units := run.units_of(row)).high - units.low) for row in rows):
        yield (
            "On a bounded scale, each end of the interval counted one more unit, at that end of "
            "the scale, but did not cross zero where the test was significant."
        )
    if any(row["n"] is not None and row["n"] < row["values"].count() for row in rows):
        yield "Units that shared a participant were averaged, and counted as one."
    if any(row["bound_low"] != row["bound_high"] for row in rows):
        yield (
            "Where a unit gave no value, the interval and the conclusion allowed for any value "
            f"that it could have had ({BOUNDS})."
        )
