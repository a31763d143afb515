"""Each item's outcome on both sides of a contrast."""

from collections.abc import Callable, Iterator
from statistics import fmean

from retold.report import wording as w
from retold.report.figures.plots import (
    BLUE,
    ORANGE,
    IntervalPlot,
    Mark,
    Pen,
    PlotRow,
    evenly_spaced,
    file_name,
)
from retold.report.kind import KindReport
from retold.report.lookups import all_real, grouped
from retold.tables.columns import TableRow

MOST_ITEMS, MOST_FIGURES = 30, 24
PENS = {"focal": Pen(ORANGE), "reference": Pen(BLUE, "s", hollow=True)}
PLACE = ("experiment", "contrast", "model", "condition")


def item_plots(run: KindReport, outcome: Callable[[TableRow], str]) -> Iterator[IntervalPlot]:
    items = grouped(run.rows("survey_items"), *PLACE)
    for effect in run.primary[:MOST_FIGURES]:
        place = tuple(effect[name] for name in PLACE)
        cells = [tuple(it[name] for name in PLACE) for it in run.pooled_cells(effect)] or [place]
        by_item = grouped((row for cell in cells for row in items.get(cell, [])), "item")
        rows = sorted(map(averaged, by_item.values()), key=lambda row: -row["difference"])
        kept, times = evenly_spaced(rows, MOST_ITEMS), 1 if effect["scale"] == "raw" else 100
        heading = f"{run.title(effect)} ({run.cell_label(effect)})"
        lines = [
            PlotRow(
                heading,
                run.label(row["item"]),
                [Mark(pen, times * row[side], None, None) for side, pen in PENS.items()],
                w.on_scale(effect | {"estimate": row["difference"]}),
            )
            for row in kept
        ]
        caption = f"{w.capital(outcome(effect))}, item by item, with the difference at the right."
        if len(kept) < len(rows):
            caption += (
                f" These are {len(kept)} of the {len(rows):,} items, evenly spaced from the "
                "greatest difference to the least."
            )
        axis = w.capital(outcome(effect).removeprefix("the ")) + " (%)" * (times == 100)
        names = (w.capital(side.removeprefix("the ")) for side in run.words(effect).sides)
        if lines:
            legend = dict(zip(names, PENS.values(), strict=True))
            answer = run.experiments[effect["experiment"]].answer
            ends = (answer.lowest, answer.highest) if answer.form == "rating" else None
            span = (0, 100) if times == 100 else ends
            name, real = file_name("items", *place), all_real([effect])
            yield IntervalPlot(name, caption, lines, axis, legend, span=span, real=real)


def averaged(rows: list[TableRow]) -> TableRow:
    """One item's row, from its rows in the cells that were pooled."""
    return rows[0] | {name: fmean(row[name] for row in rows) for name in (*PENS, "difference")}
