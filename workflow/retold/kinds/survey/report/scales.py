"""What the report and the manuscript say of a survey's scales."""

from collections.abc import Iterator

from retold.report import wording as w
from retold.report.kind import KindReport
from retold.report.lookups import grouped
from retold.report.references import Reference
from retold.report.tabular.table import Table, shown, tabulate
from retold.tables.columns import TableRow

CRONBACH = Reference(
    "cronbach1951",
    ("Cronbach, L. J.",),
    1951,
    "Coefficient alpha and the internal structure of tests",
    *("Psychometrika", "16", "3", "297–334", "10.1007/BF02310555"),
)
SCORING = (
    "A respondent's score on a scale was the mean of its items, reversed where marked, if at least "
    f"half had a valid answer. Its reliability was coefficient alpha ({CRONBACH}), among those who "
    "answered every item. Where a contrast was on one scale, its SD and d were over these scores."
)
# With more scores than this, the text leaves them to the table.
MOST_IN_TEXT = 6


def scale_tables(run: KindReport) -> Iterator[Table]:
    rows = run.own(run.rows("scales"))
    doubts = (
        f"For {w.listed((_named(run, row) for row in own), 4)}: {w.uncapital(note)}"
        if len(own) < len(rows)
        else note
        for (note,), own in grouped(rows, "note").items()
        if note
    )
    yield tabulate(
        "scales",
        "Scores on each scale, and their reliability",
        [row | {"note": None} for row in rows],
        {
            "Experiment": lambda row: run.label(row["experiment"]),
            "Model": run.cell_label,
            "Scale": lambda row: run.label(row["scale"]),
        },
        {
            "Items": shown("items", w.count),
            "N": shown("n", w.count),
            "M": shown("mean", w.number),
            "SD": shown("sd", w.number),
            "α": shown("alpha", w.bounded),
        },
        "A score is the mean of a scale's items, reversed where marked.",
        *doubts,
    )


def scale_text(run: KindReport, experiment: str) -> Iterator[str]:
    rows = run.rows("scales", experiment=experiment)
    if unscored := sum(row["unscored"] for row in rows):
        yield f"Too few valid answers left {w.counted(unscored, 'scale score')} missing."
    rows = [row for row in rows if row["n"]]
    for (scale,), own in grouped(rows if len(rows) <= MOST_IN_TEXT else [], "scale").items():
        scores = w.listed(f"{_score(row)} for {run.cell_label(row)}" for row in own)
        yield f"On the scale “{run.label(scale)}”, the mean score was {scores}."


def _named(run: KindReport, row: TableRow) -> str:
    return f"{run.label(row['scale'])} ({run.cell_label(row)})"


def _score(row: TableRow) -> str:
    """Without respondents there is no SD of theirs to give."""
    if row["alpha"] is None:
        return w.number(row["mean"])
    spread = f"SD = {w.number(row['sd'])} over {w.counted(row['n'], 'respondent')}"
    return f"{w.number(row['mean'])} ({spread}, α = {w.bounded(row['alpha'])})"
