"""Trajectories of each measure, and people's retention beside the models'."""

from collections.abc import Iterator

import pandas as pd

from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.report.figures import coded
from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.report import wording as w
from retold.report.figures.plots import (
    BLUE,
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
        if all(len(row) <= 1 for row in rows):
            rows = [list(part) for part in chunks([it for row in rows for it in row], 2)]
        thin = "story's mean" if len(design.stories) > 1 else "chain"
        caption = (
            f"Each measure along the chains of {run.label(name)}; step 0 is the source. The bold "
            f"line is the mean over chains, and each thin line is one {thin} (the first "
            f"{MOST_TRACES} at most; for length, from step 1). Where the chains show an "
            "attractor, the dashed line and its band give the position and its "
            f"{run.level} interval."
        )
        if run.rows("addition_accuracy", experiment=name, provisional=True):
            caption += " The additions were found automatically, and are provisional."
        rows = [row for row in rows if row]
        yield StepPlot(file_name("trajectories", name), caption, rows, real=run.is_real(name))


def _panel(run: ChainRun, cell: Cell, measure: str, rows: pd.DataFrame) -> Panel:
    design = run.chains[cell.experiment]
    by = "story" if len(design.stories) > 1 else "chain"
    # A first retelling changes length at a stroke, and one long source would flatten the rest.
    is_length = measurer_of(design.measures[measure]).is_length
    drawn = list(split(rows[rows["step"] >= int(is_length)], by))[:MOST_TRACES]
    traces = [Series(f"{by} {key}", Pen(GREY), _means(own)) for (key,), own in drawn]
    fitted = run.rows("attractors", **cell._asdict(), measure=measure, method="instrument")
    fitted = [row for row in fitted if row["position"] is not None]
    level, subtitle = None, run.cell_label(cell._asdict())
    if fitted:
        level = Mark(Pen(INK), *(fitted[0][f"position{end}"] for end in ("", "_low", "_high")))
    unit = measurer_of(design.measures[measure]).unit
    return Panel(
        w.capital(run.label(measure)),
        subtitle,
        [Series("mean", Pen(ORANGE), _means(rows))],
        w.capital(run.label(measure) if unit in ("points", measure) else f"{measure} ({unit})"),
        keyed=False,
        proportion=False,
        traces=traces,
        level=level,
    )


def _means(rows: pd.DataFrame) -> list[TableRow]:
    means = rows.groupby("step")["value"].mean()
    return [{"step": step, "mean": mean, "sd": None} for step, mean in means.items()]


def people(run: ChainRun) -> Iterator[StepPlot]:
    pens = {"focal": Pen(ORANGE), "reference": Pen(BLUE, "s", hollow=True)}
    means = records(run.tables["panels"][run.tables["panels"]["story"] == "all"])
    for name, design in run.chains.items():
        rows = []
        for key, contrast in design.contrasts.items() if design.people else ():
            panels = []
            for cell in run.cells(name):
                wanted = cell._asdict() | {"contrast": key}
                own = having(means, **wanted, coder=run.plotted_coder(cell))
                series = [
                    Series(
                        side_name(getattr(contrast, side), contrast), pen, having(own, side=side)
                    )
                    for side, pen in pens.items()
                ]
                who = "People" if cell.model in design.people else "Model"
                panels.append(Panel(f"{who}: {run.cell_label(wanted)}", run.title(wanted), series))
            rows.append(panels)
        caption = (
            f"The share kept in {run.label(name)}, by models and by people, whose tasks differ. "
            "Points are means, and bars one standard deviation over chains either way."
        ) + coded(run, [name])
        yield StepPlot(file_name("people", name), caption, rows, real=run.is_real(name))
