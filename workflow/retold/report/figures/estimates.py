"""Which estimates go into the forest plots: the findings, and a rerun."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from retold.report import wording as w
from retold.report.comparable import unlike
from retold.report.figures.plots import (
    GREY,
    INK,
    IntervalPlot,
    Mark,
    Pen,
    PlotRow,
    file_name,
)
from retold.report.findings import UNCHECKED, verdict
from retold.report.lookups import FOUND, all_real, cell_of, grouped, having, in_order
from retold.report.registered import planned
from retold.report.run import Run
from retold.report.tabular.effects import rerun_rows
from retold.tables.columns import TableRow

AXIS = "Difference, in percentage points"
CORRECTED = "corrected by people's sample"
ENDS = ("estimate", "ci_low", "ci_high")
# Colours are kept for content, so that each means one thing throughout.
PRIMARY = Pen(INK)
BESIDE = [Pen(GREY, marker, hollow=True) for marker in "s^Dv<>ph"]


def marks(*drawn: tuple[TableRow, Pen]) -> list[Mark]:
    """In percentage points, or in a `raw` row's own units. Log odds are never drawn."""
    return [
        Mark(pen, *(row[name] * (1 if row.get("scale") == "raw" else 100) for name in ENDS))
        for row, pen in drawn
        if all(row[name] is not None for name in ENDS) and row.get("scale") != "logit"
    ]


def by_axis(
    run: Run, name: str, rows: Sequence[TableRow]
) -> Iterator[tuple[str, str, list[TableRow]]]:
    """A figure's name, its axis and its rows. Only what has one unit shares an axis."""
    groups: dict[tuple[str, ...], list[TableRow]] = {}
    for row in rows:
        raw = row["scale"] == "raw"
        groups.setdefault((row["experiment"], run.unit(row)) if raw else (), []).append(row)
    for key, own in groups.items():
        parts = (part.replace(" ", "_") for part in key if len(groups) > 1)
        yield file_name(name, *parts), f"Difference, in {key[1]}" if key else AXIS, own


def whose(run: Run, rows: Sequence[TableRow]) -> str:
    """For a caption: the experiment, where one of several has a figure to itself."""
    own = rows[0]["scale"] == "raw" and len(run.study.experiments) > 1
    return f" of “{run.label(rows[0]['experiment'])}”" if own else ""


def figures_of(row: TableRow) -> str:
    logit = row.get("scale") == "logit" and row["estimate"] is not None
    figures = f"{w.on_scale(row)} log odds" if logit else w.estimate_with_interval(row)
    if row.get("source") == "journal":
        figures = w.on_scale(row)
    if row.get("provisional"):
        figures = f"† {figures}"
    if not row.get("conclusion"):
        return figures
    return verdict(row) if figures == "not estimable" else f"{figures}\n{verdict(row)}"


def explained(rows: Iterable[TableRow]) -> str:
    """The end of a caption."""
    return f" † {UNCHECKED}" * any(row.get("provisional") for row in rows)


def placed(run: Run, row: TableRow, cells: Counter[str]) -> tuple[str, str]:
    """A row's heading and label: cells go under their contrast, where there are several."""
    title = run.title(row) + " (exploratory)" * bool(row["exploratory"])
    experiment, cell = w.capital(run.label(row["experiment"])), run.cell_label(row)
    if cells[row["experiment"]] > 1:
        return f"{experiment}: {title}", cell
    return f"{experiment} ({cell})", title


def findings(run: Run) -> Iterator[IntervalPlot]:
    """The one test of each hypothesis. Results as registered come first, since they count."""
    registered = [it | {"status": "ok", "registered": True} for it in run.rows("registered")]
    present = [it for own in in_order(run.primary) for it in own]
    for name, axis, rows in by_axis(run, "findings", [*registered, *present]):
        crossed = Counter(cell.experiment for cell in set(map(cell_of, rows)))
        lines = []
        for row in rows:
            heading, label = placed(run, row, crossed)
            label += f", as {planned(run)}" * bool(row.get("registered"))
            if unlike(having(rows, experiment=row["experiment"], contrast=row["contrast"])):
                label += f" (coder: {run.relabelled(row['coder'] or '')})"
            pen = PRIMARY if row["conclusion"] in FOUND else BESIDE[0]._replace(marker="o")
            lines.append(PlotRow(heading, label, marks((row, pen)), figures_of(row)))
        caption = (
            f"The estimates{whose(run, rows)}{axis.removeprefix('Difference')}. Lines are "
            f"{run.level} confidence intervals, not adjusted for multiple tests. A filled point is "
            "a finding: it passed the adjusted test, and nothing else was found that could explain "
            "it."
        )
        yield IntervalPlot(name, caption + explained(rows), lines, axis, real=all_real(rows))


def forest(run: Run) -> Iterator[IntervalPlot]:
    """Each deciding test, above those that stand beside it."""
    for name, axis, rows in by_axis(
        run, "forest", [it for own in in_order(run.primary) for it in own]
    ):
        caption = (
            f"The estimates by each test{axis.removeprefix('Difference')}. Lines are {run.level} "
            "confidence intervals, not adjusted for multiple tests. The numbers and the "
            "conclusion are those of the test that decides."
        )
        lines: list[PlotRow] = []
        pens: dict[str, Pen] = {}
        crossed = Counter(cell.experiment for cell in set(map(cell_of, rows)))
        mixed = {key for key, own in grouped(rows, "experiment", "contrast").items() if unlike(own)}
        corrected = all(row["method"] == "corrected" for row in rows)
        for row in rows:
            kind, drawn = run.kind_of(row), [(row, PRIMARY)]
            for other in kind.companions(row):
                if other["scale"] == row["scale"] and marks((other, PRIMARY)):
                    label = w.capital_of_test(kind.method(other).name)
                    drawn.append((other, pens.setdefault(label, BESIDE[len(pens) % len(BESIDE)])))
            heading, label = placed(run, row, crossed)
            if (row["experiment"], row["contrast"]) in mixed:
                label += f" (coder: {run.relabelled(row['coder'])})"
            if row["method"] == "corrected" and not corrected:
                label += f" (● {CORRECTED})"
            lines.append(PlotRow(heading, label, marks(*drawn), figures_of(row)))
        decides = f"The test that decides, {CORRECTED}" if corrected else "The test that decides"
        legend = {decides: PRIMARY, **pens} if pens or corrected else {}
        yield IntervalPlot(
            name, caption + explained(rows), lines, axis, legend, real=all_real(rows)
        )


def pooled(run: Run) -> Iterator[IntervalPlot]:
    """Each pooled test, above the estimates of its cells."""
    caption = (
        f"Each pooled estimate and those of its conditions. Lines are {run.level} confidence "
        "intervals. Only the pooled estimate has a conclusion."
    )
    tests = [row for row in run.primary if run.pooled_cells(row)]
    for name, axis, rows in by_axis(run, "pooled", tests):
        lines = [
            PlotRow(
                f"{w.capital(run.label(test['experiment']))}: {run.title(test)}",
                run.cell_label(row),
                marks((row, PRIMARY if row is test else BESIDE[0])),
                figures_of(row),
            )
            for test in rows
            for row in (test, *run.pooled_cells(test))
        ]
        yield IntervalPlot(name, caption + explained(rows), lines, axis, real=all_real(rows))


def replication(run: Run) -> Iterator[IntervalPlot]:
    caption = f"Each run's estimates, with their {run.level} confidence intervals."
    for name, axis, rows in by_axis(run, "replication", rerun_rows(run)):
        lines = [
            PlotRow(
                f"{w.capital(run.label(row['experiment']))}: {run.title(row)}",
                f"{row['run']}: {run.cell_label(row)}",
                marks((row, PRIMARY if row["run"] == "This run" else BESIDE[0])),
                figures_of(row),
            )
            for row in rows
        ]
        yield IntervalPlot(name, caption + explained(rows), lines, axis, real=all_real(rows))
