"""What the chains kept: the paper's panels, each story and each category."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from retold.kinds.chain.design import Contrast
from retold.kinds.chain.report.coding_text import coder_name
from retold.kinds.chain.report.effect_tables import marked_coder
from retold.kinds.chain.report.line_styles import side_pens
from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.kinds.chain.report.survival import spread_out
from retold.report import wording as w
from retold.report.figures.estimates import AXIS, PRIMARY, explained, figures_of, marks
from retold.report.figures.plots import (
    MARKERS,
    IntervalPlot,
    Mark,
    Panel,
    Pen,
    PlotRow,
    Series,
    StepPlot,
    chunks,
    file_name,
)
from retold.report.lookups import all_real, grouped, having, records
from retold.statistics.frames import Cell
from retold.tables.columns import TableRow
from retold.tables.files import in_parts, joined

KEPT = "Proportion kept"
MEAN_AND_SD = "Points are means over chains, and bars reach one SD between chains either way."


def drawn_contrasts(contrasts: dict[str, Contrast]) -> dict[str, Contrast]:
    """Leaves out a contrast whose sides all appear in the panel of one with more sides."""

    def sides(contrast: Contrast) -> set[frozenset[str]]:
        return {frozenset(tags) for tags in contrast.sides.values()}

    return {
        name: contrast
        for name, contrast in contrasts.items()
        if not any(
            sides(contrast) < sides(other)
            and other.hypothesis.exploratory <= contrast.hypothesis.exploratory
            for other in contrasts.values()
        )
    }


def cell_name(run: ChainRun, cell: Cell) -> str:
    return run.relabelled(cell.label)


def coded(run: ChainRun, experiments: Iterable[str]) -> str:
    """The end of a caption, on whose codes are drawn."""
    places: dict[str, list[Cell]] = {}
    for cell in (cell for name in experiments for cell in run.cells(name)):
        coder = run.plotted_coder(cell)
        if coder and not run.rows("coders", coder=coder, source="matching"):
            places.setdefault(coder, []).append(cell)
    parts = (
        coder_name(run, coder)
        + f" for {w.listed(run.relabelled(cell.model) for cell in cells)}" * (len(places) > 1)
        for coder, cells in places.items()
    )
    drawn = (cell for cells in places.values() for cell in cells)
    rows = [row for cell in drawn for row in run.tests_of_codes.get(cell, [])]
    doubt = ", not corrected by people's sample" * any(it["method"] == "corrected" for it in rows)
    doubt += "; people have not checked the automatic codes" * any(it["provisional"] for it in rows)
    return f" The codes are those of {w.listed(parts)}{doubt}." if places else ""


class Panels:
    """Makes a panel for any contrast, cell and story."""

    def __init__(self, run: ChainRun) -> None:
        self.run = run
        self.points = grouped(run.rows("panels"), *Cell._fields, "contrast", "coder", "story")
        self.pens = side_pens(it for own in run.chains.values() for it in own.contrasts.values())

    def of(self, cell: Cell, name: str, story: str = "all") -> Panel:
        run, contrast = self.run, self.run.chains[cell.experiment].contrasts[name]
        own = self.points.get((*cell, name, run.plotted_coder(cell), story), [])
        series = [
            Series(
                side_name(tags, contrast, run.label),
                self.pens[frozenset(tags)],
                sorted(having(own, side=side), key=lambda row: row["step"]),
            )
            for side, tags in contrast.sides.items()
        ]
        repeated = sum(name in experiment.contrasts for experiment in run.chains.values()) > 1
        title = f"{run.label(cell.experiment)}: " * repeated + run.label(name)
        title = title if story == "all" else run.label(story)
        return Panel(w.capital(title), cell_name(run, cell), series, KEPT)


def arranged(groups: Sequence[Sequence[Panel]]) -> list[Sequence[Panel]]:
    """Panels that are to be compared share a row. Lone ones fill rows of three."""
    lone = [group[0] for group in groups if len(group) == 1]
    return [group for group in groups if len(group) > 1] + chunks(lone, 4 if len(lone) == 4 else 3)


def panels(run: ChainRun) -> Iterator[StepPlot]:
    made = Panels(run)
    for exploratory in (False, True):
        drawn = [
            (experiment, name)
            for experiment, design in run.chains.items()
            for name, contrast in drawn_contrasts(design.contrasts).items()
            if contrast.hypothesis.exploratory == exploratory
        ]
        groups = [[made.of(cell, name) for cell in run.cells(it)] for it, name in drawn]
        caption = (
            f"The share of each kind of content left at each step"
            f"{', in exploratory contrasts' * exploratory}. {MEAN_AND_SD}"
        ) + coded(run, dict(drawn))
        name = "panels-exploratory" if exploratory else "panels"
        yield StepPlot(name, caption, arranged(groups), run.is_real(*dict(drawn)))


def stories(run: ChainRun) -> Iterator[StepPlot]:
    made = Panels(run)
    for experiment, design in run.chains.items():
        for name in drawn_contrasts(design.contrasts) if len(design.stories) > 1 else ():
            cells = run.cells(experiment)
            groups = [[made.of(cell, name, story) for cell in cells] for story in design.stories]
            caption = (
                f"{w.capital(run.label(experiment))}: {run.label(name)}, in each story. "
                f"{MEAN_AND_SD}{coded(run, [experiment])}"
            )
            file = file_name("stories", experiment, name)
            yield StepPlot(file, caption, arranged(groups), run.is_real(experiment))


def over_chains(values: "pd.Series[float]", weights: "pd.Series[int] | int" = 1) -> list[TableRow]:
    """Mean and SD, from a value for each chain of each story."""
    by = [name for name in values.index.names if name not in ("story", "chain")]
    chains = pd.DataFrame({"value": values, "weight": values.notna() * weights}).astype(float)
    groups = chains.assign(part=chains["value"] * chains["weight"]).groupby(level=by, observed=True)
    mean = groups["part"].sum() / groups["weight"].sum()
    return records(pd.DataFrame({"mean": mean, "sd": groups["value"].std()}).reset_index())


def spread_mark(row: TableRow, pen: Pen) -> Mark:
    ends = [None if row["sd"] is None else row["mean"] + way * row["sd"] for way in (-1, 1)]
    return Mark(pen, row["mean"], *ends)


def categories(run: ChainRun) -> Iterator[IntervalPlot]:
    by = [*Cell._fields, "coder", "tag", "step", "story", "chain"]
    counts = joined(in_parts(run.tables, "retention", [*by, "count", "total"]))
    sums = counts.groupby(by, observed=True).sum()
    sums = sums[sums["total"] > 0]
    shares = over_chains(sums["count"] / sums["total"], sums["total"])
    means = grouped(shares, *Cell._fields, "coder")
    for experiment in run.chains:
        cells, title = run.cells(experiment), w.capital(run.label(experiment))
        rows = [row for cell in cells for row in means.get((*cell, run.plotted_coder(cell)), [])]
        steps = spread_out(sorted({row["step"] for row in rows}), len(MARKERS))
        pens = {
            step: Pen("#" + f"{150 - 140 * (number + 1) // len(steps):02x}" * 3, MARKERS[number])
            for number, step in enumerate(steps)
        }
        lines = [
            PlotRow(
                f"{title} ({run.cell_label(own[0])})",
                run.label(own[0]["tag"]),
                [spread_mark(row, pens[row["step"]]) for row in own if row["step"] in pens],
            )
            for own in grouped(rows, *Cell._fields, "tag").values()
        ]
        yield IntervalPlot(
            file_name("categories", experiment),
            f"{title}: each tag, step by step. {MEAN_AND_SD}{coded(run, [experiment])}",
            lines,
            KEPT,
            {f"Step {step}": pen for step, pen in pens.items()},
            span=(0, 1),
            real=run.is_real(experiment),
        )


def levels(run: ChainRun) -> Iterator[IntervalPlot]:
    rows = run.rows("levels")
    lines = [
        PlotRow(
            f"{w.capital(run.label(row['experiment']))}: {run.title(row)}, by {row['factor']}"
            f" ({run.relabelled(marked_coder(run, row))})",
            run.relabelled(row["level"]),
            marks((row, PRIMARY)),
            figures_of(row),
        )
        for row in rows
    ]
    caption = (
        f"Each effect for each model, prompt or other factor. Lines are {run.level} confidence "
        f"intervals. The coder is in brackets.{explained(rows)}"
    )
    yield IntervalPlot("levels", caption, lines, AXIS, real=all_real(rows))
