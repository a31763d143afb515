"""Trajectories of each measure, and people's retention beside the models'."""

from collections.abc import Iterator, Sequence

import pandas as pd

from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.report.figures import coded
from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.report import wording as w
from retold.report.figures.plots import (
    GREY,
    INK,
    ORANGE,
    Mark,
    Panel,
    Pen,
    Series,
    StepPlot,
    chunks,
    file_name,
    pen,
)
from retold.report.lookups import having, records
from retold.statistics.frames import Cell, split
from retold.tables.columns import TableRow

# More lines than this would hide each other.
MOST_TRACES = 30


def trajectories(run: ChainRun) -> Iterator[StepPlot]:
    values = dict(split(run.tables["measures"].dropna(subset="value"), *Cell._fields, "measure"))
    for name, design in run.chains.items():
        rows = [
            [
                _panel(run, cell, measure, values[(*cell, measure)])
                for cell in run.cells(name)
                if (*cell, measure) in values
            ]
            for measure in design.measures
        ]
        shared = bool(design.people) and len(run.cells(name)) > 1
        if shared:
            rows = [_overlaid(row) for row in rows]
        if all(len(row) <= 1 for row in rows):
            rows = [list(part) for part in chunks([it for row in rows for it in row], 2)]
        thin = "story's mean" if len(design.stories) > 1 else "chain"
        caption = (
            f"Each measure along the chains of {run.label(name)}. Step 0 is the source. The bold "
            f"line is the mean over chains, and each thin line is one {thin} (the first "
            f"{MOST_TRACES} at most; for length, from step 1). Where the chains show an "
            "attractor, the dashed line and its band give the position and its "
            f"{run.level} interval."
        )
        if shared:
            caption = (
                f"Each measure along the chains of {run.label(name)}, by people and by models, "
                "whose tasks differ. Step 0 is the source, and each line is a mean over chains."
            )
        if run.rows("addition_accuracy", experiment=name, provisional=True):
            caption += " The additions were found automatically, and are provisional."
        rows = [row for row in rows if row]
        yield StepPlot(file_name("trajectories", name), caption, rows, real=run.is_real(name))


def _panel(run: ChainRun, cell: Cell, measure: str, rows: pd.DataFrame) -> Panel:
    design = run.chains[cell.experiment]
    by = "story" if len(design.stories) > 1 else "chain"
    # A first retelling changes length at a stroke, and one long source would flatten the rest.
    measurer = measurer_of(given := design.measures[measure])
    drawn = list(split(rows[rows["step"] >= int(measurer.is_length)], by))[:MOST_TRACES]
    traces = [Series(f"{by} {key}", Pen(GREY), _means(own)) for (key,), own in drawn]
    fitted = run.rows("attractors", **cell._asdict(), measure=measure, method="instrument")
    fitted = [row for row in fitted if row["position"] is not None]
    level, subtitle = None, run.cell_label(cell._asdict())
    if fitted:
        level = Mark(Pen(INK), *(fitted[0][f"position{end}"] for end in ("", "_low", "_high")))
    # A rating is drawn on its whole scale.
    unit, rated = measurer.unit, given.settings.keys() >= {"low", "high"}
    return Panel(
        w.capital(run.label(measure)),
        subtitle,
        [Series("mean", Pen(ORANGE), _means(rows))],
        w.capital(run.label(measure) + ("" if unit in ("points", measure) else f" ({unit})")),
        keyed=False,
        proportion=False,
        traces=traces,
        level=level,
        span=measurer.limits(given) if rated else (),
    )


def _overlaid(panels: Sequence[Panel]) -> list[Panel]:
    """One panel, with the mean of each of these as a line of its own."""
    lines = [Series(it.subtitle, pen(n), it.series[0].points) for n, it in enumerate(panels)]
    return [
        Panel(it.title, "", lines, it.axis, proportion=False, span=it.span) for it in panels[:1]
    ]


def _means(rows: pd.DataFrame) -> list[TableRow]:
    means = rows.groupby("step")["value"].mean()
    return [{"step": step, "mean": mean, "sd": None} for step, mean in means.items()]


def people(run: ChainRun) -> Iterator[StepPlot]:
    """For each contrast, a panel for each side, with a line for the people and for each model."""
    means = records(run.tables["panels"][run.tables["panels"]["story"] == "all"])
    for name, design in run.chains.items():
        rows = []
        for key, contrast in design.contrasts.items() if design.people else ():
            panels = []
            for side in ("focal", "reference"):
                lines = []
                for number, cell in enumerate(run.cells(name)):
                    wanted = cell._asdict() | {"contrast": key}
                    own = having(means, **wanted, side=side, coder=run.plotted_coder(cell))
                    lines.append(Series(run.cell_label(wanted), pen(number), own))
                title = w.capital(side_name(getattr(contrast, side), contrast))
                panels.append(Panel(title, run.title(wanted), lines))
            rows.append(panels)
        caption = (
            f"The share kept in {run.label(name)}, by models and by people, whose tasks differ. "
            "Points are means, and bars one standard deviation over chains either way."
        ) + coded(run, [name])
        yield StepPlot(file_name("people", name), caption, rows, real=run.is_real(name))
