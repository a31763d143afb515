"""Sentences on pooled tests: how they were made, and how much their effects vary."""

from collections.abc import Iterator

from retold.report import wording as w
from retold.report.lookups import grouped, having
from retold.report.references import QUASI_F
from retold.report.run import Run
from retold.study.pools import CROSSED
from retold.tables.columns import TableRow


def variation(run: Run, row: TableRow) -> Iterator[str]:
    """Nothing for a row that is not pooled."""
    cells = [it["estimate"] for it in run.pooled_cells(row) if it["estimate"] is not None]
    if not cells:
        return
    ends = w.interval(row | {"low": min(cells), "high": max(cells)}, "low", "high")
    spreads = {"sd_levels": "between them", "sd_units": f"between {row['unit']}"}
    sds = w.listed(
        f"{w.on_scale(row, column, '')} {between}"
        for column, between in spreads.items()
        if row[column] is not None
    )
    yield (
        f"This is one test of {len(cells):,} conditions, whose own estimates ran from {ends} "
        f"{run.unit(row)}." + (f" Net of sampling error, the effect's SD was {sds}." if sds else "")
    )


def pooling_text(run: Run) -> Iterator[str]:
    """For the methods section."""
    rows = having(run.primary, method="pooled")
    for (factors,), own in grouped(rows, "pooled_over").items():
        where = w.listed(f"“{run.label(row['experiment'])}”" for row in own)
        yield (
            f"In {where}, conditions that differed only in {factors} were pooled, and each "
            "hypothesis had one test for each model."
        )
    if any(row["unit"] not in ("levels", "cells") for row in rows):
        yield (
            "We averaged each unit's effect over the pooled conditions, and made a t test over "
            f"the units. From {CROSSED} prompts or personas up, the variance between them "
            f"entered the error too, as in a quasi-F test ({QUASI_F})."
        )
    if having(rows, unit="levels"):
        yield "Where pooled conditions shared no units, the t test was over prompts or personas."
    if having(rows, unit="cells"):
        yield "Where a few pooled conditions shared no units, we combined their own errors."
