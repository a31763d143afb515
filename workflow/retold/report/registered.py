"""Results as the registered design gives them, where a later change made the test exploratory."""

from retold.report import wording as w
from retold.report.lookups import RunTables, having
from retold.tables.columns import TableRow

PLACE = ("experiment", "contrast", "model", "condition")


def same_test(row: TableRow, rows: list[TableRow]) -> TableRow | None:
    return next(iter(having(rows, **{name: row[name] for name in PLACE})), None)


def figures_of(row: TableRow) -> str:
    """A result that only the journal holds has no interval."""
    if row["estimate"] is None or row["p_holm"] is None:
        return "no estimate"
    interval = f" {w.bracketed(row)}" * (row["ci_low"] is not None)
    return f"{w.on_scale(row)}{interval}, adjusted {w.p_equals(row['p_holm'])}"


def planned(run: RunTables) -> str:
    """A study with no lock can depart from its plan too, by adding people's decisions."""
    return "registered" if run.context.registration else "planned"


def stated_rows(run: RunTables) -> list[TableRow]:
    """Every test of a stated hypothesis: a change after the data does not take one away."""
    return [*having(run.primary, exploratory=False), *run.rows("registered")]
