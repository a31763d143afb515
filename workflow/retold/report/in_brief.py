"""The report in a few lines, for the end of a run."""

from collections import Counter

from retold.report import wording as w
from retold.report.cautions import cautions
from retold.report.context import BriefFinding, InBrief
from retold.report.findings import qualifiers, verdict
from retold.report.opening import next_steps
from retold.report.registered import planned, stated_rows
from retold.report.run import Run
from retold.tables.columns import TableRow


def in_brief(run: Run) -> InBrief:
    rows = [*stated_rows(run), *(it for it in run.primary if it["exploratory"])]
    tests = Counter((it["experiment"], it["contrast"]) for it in run.primary)
    experiments = Counter(contrast for _, contrast in tests)
    simulated = all(it.get("simulated") for it in rows)

    def finding(row: TableRow) -> BriefFinding:
        name = str(row["contrast"])
        if experiments[name] > 1:
            name = f"{row['experiment']}/{name}"
        if tests[row["experiment"], row["contrast"]] > 1:
            name += f" ({run.cell_label(row)})"
        tested = row["conclusion"] != "not_estimable"
        estimate = w.on_scale(row) if tested else ""
        estimate += f" {w.bracketed(row)}" if tested and row.get("ci_low") is not None else ""
        words = [verdict(row), *qualifiers(row)]
        words += [f"as {planned(run)}"] if row in run.rows("registered") else []
        words += ["simulated"] if row.get("simulated") and not simulated else []
        exploratory = bool(row["exploratory"])
        return BriefFinding(
            w.printable(name), estimate, run.unit(row), ", ".join(words), exploratory
        )

    return InBrief(
        tuple(map(finding, rows)),
        run.level,
        simulated,
        run.context.tour,
        tuple(dict.fromkeys(w.uncapital(it.title) for it in cautions(run))),
        next(iter(next_steps(run)), ""),
    )
