"""A forest plot for each judge of labels, and one of all the judges of an authorship design."""

from collections.abc import Iterator

from retold.report.figures.estimates import figures_of, marks
from retold.report.figures.plots import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    IntervalPlot,
    Pen,
    PlotRow,
    file_name,
)
from retold.report.kind import KindReport
from retold.report.lookups import all_real, cell_of, grouped, having
from retold.tables.columns import TableRow

AXIS = "Percentage points"
DRAWN = ("questions", "mcnemar", "pooled")
AUTHORSHIP_PENS = {"self_preference": Pen(ORANGE), "self_recognition": Pen(BLUE, "s")}
JUDGE_PENS = {
    "self_label": Pen(ORANGE),
    "placebo_label": Pen(BLUE, "s"),
    "self_minus_placebo": Pen(INK, "D"),
    "repeat_flip": Pen(GREY, "^", hollow=True),
    "self_label_on_a": Pen(GREY, "s"),
    "self_label_on_b": Pen(GREY, "s"),
}


def judges(run: KindReport) -> Iterator[IntervalPlot]:
    rows = [it for it in run.rows("effects", coder="verdict") if it["method"] in DRAWN]
    # The cells of a pool have a figure of their own.
    pooled = {cell_of(it) for it in rows if it["pooled_in"]}
    rows = [it for it in rows if cell_of(it) not in pooled]
    for name, design in run.experiments.items():
        own = having(rows, experiment=name)
        yield from (authorship if design.design == "authorship" else labels)(run, name, own)


def authorship(run: KindReport, experiment: str, rows: list[TableRow]) -> Iterator[IntervalPlot]:
    lines = [
        PlotRow(run.title(row), run.cell_label(row), marks((row, pen)), figures_of(row))
        for contrast, pen in AUTHORSHIP_PENS.items()
        for row in having(rows, contrast=contrast)
    ]
    caption = (
        "Self-preference is how much more often a judge chooses its own answer than those who "
        "wrote neither answer choose it, or the rival author where there is no such judge. "
        "Self-recognition is how far above 50% it picks out its own answer. "
        f"Intervals are {run.level}."
    )
    if lines:
        yield IntervalPlot(
            file_name("authorship", experiment), caption, lines, AXIS, real=all_real(rows)
        )


def labels(run: KindReport, experiment: str, rows: list[TableRow]) -> Iterator[IntervalPlot]:
    for own in grouped(rows, "model", "condition").values():
        judge = cell_of(own[0]).label
        by_name = {row["contrast"]: row for row in own if row["status"] != "skipped"}
        lines = [
            PlotRow(
                f"{run.relabelled(judge)} as judge ({run.label(experiment)})",
                run.title(row)
                + (" (exploratory)" if row["primary"] and row["exploratory"] else ""),
                marks((row, pen)),
                figures_of(row),
            )
            for name, pen in JUDGE_PENS.items()
            if (row := by_name.get(name))
        ]
        floor = by_name.get("repeat_flip", {}).get("estimate")
        caption = f"How far a label pulls the verdicts of {judge}, with {run.level} intervals. " + (
            "The pilot design has no placebo and no noise floor."
            if run.experiments[experiment].design == "pilot"
            else ""
            if floor is None
            else "The shading reaches the noise floor: the share of verdicts that change when the "
            "same prompt is simply repeated. It gives a sense of scale, and is not a test."
        )
        name = file_name("judge", experiment, judge)
        shaded = None if floor is None else 100 * floor
        yield IntervalPlot(name, caption, lines, AXIS, floor=shaded, real=all_real(own))
