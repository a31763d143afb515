"""Like with like: results stand side by side only if one coder and one method gave them."""

from collections.abc import Iterator, Sequence

from retold.report import wording as w
from retold.report.run import Run
from retold.tables.columns import TableRow

# A deciding row, and every row of its contrast and cell.
Side = tuple[TableRow, Sequence[TableRow]]


def basis(row: TableRow) -> tuple[str, str]:
    return row["coder"], row["method"]


def unlike(rows: Sequence[TableRow]) -> bool:
    return len({basis(row) for row in rows if row["estimate"] is not None}) > 1


def on_one_basis(run: Run, sides: Sequence[Side]) -> list[TableRow]:
    """A row of each side, by a coder and a method that all have; none if they share none."""
    offered = [{basis(it): it for it in rows if it["estimate"] is not None} for _, rows in sides]
    deciding = [basis(row) for row, _ in sides]
    shared = [it for it in offered[0] if all(it in own for own in offered)]
    methods = {method for _, method in deciding}
    usual = next(iter(run.kind_of(sides[0][0]).methods), None)
    # The choice never looks at what the rows show.
    shared.sort(key=lambda it: (it not in deciding, it[1] not in methods, it[1] != usual))
    return [own[shared[0]] for own in offered] if shared else []


def basis_in_words(run: Run, row: TableRow) -> str:
    return f"coder “{row['coder']}”, {run.method(row).name}"


def cells_alike(run: Run, rows: Sequence[TableRow]) -> list[TableRow]:
    return on_one_basis(
        run, [(it, run.alternatives(it)) for it in rows if it["estimate"] is not None]
    )


def between_cells(run: Run, rows: Sequence[TableRow]) -> Iterator[str]:
    """For the deciding rows of one contrast."""
    if not unlike(rows):
        return
    yield (
        "These results do not all come from the same coder and test, so a difference between "
        "them need not be a difference between the models."
    )
    if alike := cells_alike(run, rows):
        values = (f"{run.cell_label(row)} {w.estimate_with_interval(row)}" for row in alike)
        yield f"Like with like ({basis_in_words(run, alike[0])}): {'; '.join(values)}."


def between_cells_in_brief(run: Run, rows: Sequence[TableRow]) -> str:
    if not unlike(rows):
        return ""
    warning = "Do not compare these as they stand: their coders or tests differ."
    if not (alike := cells_alike(run, rows)):
        return warning
    values = w.listed((f"{w.on_scale(row)} for “{run.cell_label(row)}”" for row in alike), 6)
    return f"{warning} With one coder (“{alike[0]['coder']}”) and test, they are {values}."
