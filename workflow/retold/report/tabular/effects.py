"""Tables of estimates: the findings, and a rerun beside its first run."""

from collections.abc import Iterable, Iterator

from retold.report import wording as w
from retold.report.comparable import basis_in_words, between_cells, on_one_basis, unlike
from retold.report.findings import doubts, earlier_result, qualified_verdict, qualifiers
from retold.report.lookups import RunTables, cell_of, grouped, having
from retold.report.pooling import variation
from retold.report.registered import figures_of, planned, same_test
from retold.report.run import Run
from retold.report.tabular.table import Columns, Table, shown, tabulate, text
from retold.tables.columns import TableRow

POINTS = "Estimates are in percentage points."
HOLM = "Adjusted p is Holm's, within the experiment; intervals are not adjusted."
PROVISIONAL = "A provisional result rests on automatic codes that people have not checked."


def effect_tables(run: Run) -> list[Table]:
    return [findings(run), replication(run), registered(run)]


def naming(run: RunTables) -> Columns:
    return {"Experiment": text("experiment"), "Contrast": run.title}


def placing(run: RunTables) -> Columns:
    return {**naming(run), "Model": lambda row: cell_of(row).label}


def estimating(run: RunTables) -> Columns:
    return {"Estimate": w.on_scale, f"{run.level} CI": w.bracketed, "p": shown("p", w.p_value)}


def with_doubts(rows: Iterable[TableRow]) -> list[TableRow]:
    """A row's doubts, and any earlier conclusion, join its note, and so become its footnote."""
    return [
        row | {"note": " ".join(filter(None, (row["note"], earlier_result(row), doubts(row))))}
        for row in rows
    ]


def units_note(run: Run, rows: Iterable[TableRow]) -> str:
    others = [
        f"{run.unit(row)} for {run.title(row)}" for row in rows if row["scale"] != "proportion"
    ]
    return f"{POINTS[:-1]}, or in {w.listed(others)}." if others else POINTS


def provisional_note(rows: Iterable[TableRow]) -> str:
    return PROVISIONAL if any("provisional" in qualifiers(row) for row in rows) else ""


def findings(run: Run) -> Table:
    def paper(row: TableRow) -> str:
        other = run.beside(row, "paper")
        if not other or other["p"] is None:
            return w.estimate_with_interval(other) if other else w.MISSING
        singular = ", singular" if other["status"] == "singular" else ""
        codes = ", uncorrected" if row["method"] == "corrected" else ""
        return f"{w.on_scale(other)}, {w.p_equals(other['p_holm'])}{singular}{codes}"

    def corrected(row: TableRow) -> str:
        other = run.beside(row, "corrected")
        return w.estimate_with_interval(other) if other else w.MISSING

    values = {
        f"Estimate [{run.level} CI]": w.estimate_with_interval,
        "Adjusted p": shown("p_holm", w.p_value),
    }
    if any(run.beside(row, "corrected") not in (None, row) for row in run.primary):
        values["Corrected by people's codes"] = corrected
    contrasts = grouped(run.primary, "experiment", "contrast").values()
    differing = [
        f"{run.title(rows[0])}: {' '.join(said)}"
        for rows in contrasts
        if (said := list(between_cells(run, rows)))
    ]
    methods = w.listed(f"the {run.method(row).name}" for row in run.primary)
    return tabulate(
        "findings",
        "Findings",
        with_doubts(sorted(run.primary, key=lambda row: row["exploratory"])),
        {**placing(run)}
        | ({"Coder": text("coder")} if differing else {})
        | {"Conclusion": qualified_verdict},
        values
        | ({"Paper's model (adjusted p)": paper} if run.rows("effects", method="paper") else {}),
        f"Decided by {methods}. {units_note(run, run.primary)} {HOLM}",
        "“Not supported” does not mean that there is no effect.",
        provisional_note(run.primary),
        *(
            f"{run.title(row)}, {run.cell_label(row)}: {it}"
            for row in run.primary
            for it in variation(run, row)
        ),
        *differing,
        "The table “registered” has the planned results of the tests that changed after data "
        "existed." * bool(run.rows("registered")),
        "" if run.context.registration else "This analysis was not preregistered.",
        supplementary=False,
    )


def registered(run: Run) -> Table:
    def outcome(row: TableRow) -> str:
        return f"{qualified_verdict(row)}: {figures_of(row)}"

    def changed(row: TableRow) -> str:
        now = same_test(row, run.primary)
        return outcome(now) if now else "No longer tested"

    rows = run.rows("registered")
    return tabulate(
        "registered",
        f"The {planned(run)} results beside the exploratory ones",
        with_doubts(row | {"status": row["status"] or "ok"} for row in rows),
        {**placing(run), f"As {planned(run)}": outcome}
        | {"After the change": changed, "Because": text("departure")},
        {},
        units_note(run, rows),
        provisional_note(rows),
        "A registered result with no interval could not be computed again, and is given as it "
        "was noted at the time." * bool(having(rows, source="journal")),
    )


def both_runs(run: Run) -> Iterator[tuple[list[TableRow], list[TableRow]]]:
    """For each contrast: the two runs' deciding rows, and those to compare in their place."""
    if not run.first_run:
        return
    first = "First run (simulated)" if having(run.first_run, simulated=True) else "First run"
    runs = {first: run.first_effects, "This run": run.rows("effects")}
    rows = [{**row, "run": name} for name, own in runs.items() for row in own]
    for own in grouped(rows, "experiment", "contrast").values():
        deciding = sorted(having(own, primary=True), key=lambda row: row["condition"])
        sides = [
            (row, having(own, run=row["run"], model=row["model"], condition=row["condition"]))
            for row in deciding
            if row["estimate"] is not None
        ]
        alike = on_one_basis(run, sides) if unlike(deciding) else []
        untested = [row for row in deciding if row["estimate"] is None]
        yield deciding, [*alike, *untested] if alike else deciding


def rerun_rows(run: Run) -> list[TableRow]:
    """Each contrast's rows from both runs, by one coder and method wherever they share one."""
    return [row for _, compared in both_runs(run) for row in compared]


def not_compared(run: Run) -> Iterator[str]:
    for deciding, compared in both_runs(run):
        if unlike(compared):
            yield (
                f"{run.title(deciding[0])}: the runs have no coder and method in common, so a "
                "difference between them may come from the coding alone."
            )
        for row in deciding:
            if row not in compared:
                yield (
                    f"{run.title(row)}, {row['run'].lower()} ({run.cell_label(row)}): the row "
                    "shown has the coder and method that both runs share. Its conclusion came "
                    f"from another ({basis_in_words(run, row)}): {qualified_verdict(row)}, "
                    f"{w.estimate_with_interval(row)}. {doubts(row)}"
                ).strip()


def replication(run: Run) -> Table:
    def conclusion(row: TableRow) -> str:
        return qualified_verdict(row) if row["primary"] else "For comparison only"

    rows = rerun_rows(run)
    return tabulate(
        "replication",
        "This run beside the first run",
        with_doubts(rows),
        {**placing(run), "Run": text("run"), "Coder": text("coder"), "Method": text("method")}
        | {"Conclusion": conclusion},
        {
            f"Estimate [{run.level} CI]": w.estimate_with_interval,
            "Adjusted p": shown("p_holm", w.p_value),
        },
        f"{units_note(run, rows)} Two conclusions can differ while the estimates agree: compare "
        "the intervals. Models and coders go by their names in each run's config, and one name "
        "may stand for two models, two versions or two people.",
        provisional_note(having(rows, primary=True)),
        *not_compared(run),
    )
