"""A finished run, and the look-ups that every part of the report shares."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from retold.collecting.rows import DOUBTFUL
from retold.core.registry import CODERS
from retold.report import wording as w
from retold.report.context import ReportContext
from retold.statistics.frames import Cell
from retold.tables.columns import SHARED_OBSERVED, TableRow
from retold.tables.effect_columns import SHARED_ESTIMATED
from retold.tables.files import in_parts, joined
from retold.tables.replies import without_texts

NAME_JOINTS = re.compile(r"(, persona |^persona |, |>)")
# Significant results that may be called a finding, and those that may not.
FOUND, WITHHELD = ("supported", "opposite"), ("unchecked", "inconclusive")


def cell_of(row: TableRow) -> Cell:
    return Cell(row["experiment"], row["model"], row["condition"])


def records(frame: pd.DataFrame) -> list[TableRow]:
    names = list(frame.columns)
    columns = [it.astype(object).where(it.notna(), None).tolist() for _, it in frame.items()]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def having(rows: Iterable[TableRow], **wanted: object) -> list[TableRow]:
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def grouped(rows: Iterable[TableRow], *by: str) -> dict[tuple[Any, ...], list[TableRow]]:
    groups: dict[tuple[Any, ...], list[TableRow]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in by), []).append(row)
    return groups


def in_order(rows: list[TableRow]) -> Iterator[list[TableRow]]:
    """Each hypothesis' rows. In each experiment, the exploratory ones come last."""
    for own in grouped(rows, "experiment").values():
        groups = grouped(own, "exploratory", "contrast").values()
        yield from sorted(groups, key=lambda group: group[0]["exploratory"])


def tally_by_cell(frame: pd.DataFrame, chosen: pd.Series) -> Iterator[tuple[Cell, int, int]]:
    """How many of each cell's rows are chosen, and how many it has."""
    sums = chosen.groupby([frame[name] for name in Cell._fields], observed=True).agg(
        ["sum", "size"]
    )
    return ((cell_of(row), row["sum"], row["size"]) for row in records(sums.reset_index()))


def all_real(rows: Iterable[TableRow]) -> bool:
    """Whether every row is known to have no simulated model behind it."""
    return all(row.get("simulated") is False for row in rows)


def earlier_effects(effects: pd.DataFrame) -> list[TableRow]:
    """A first run's rows, in today's words: its release may have called any result supported."""
    rows = records(effects.reindex(columns=list(SHARED_ESTIMATED["effects"])))
    for row in having(rows, provisional=None):
        row["provisional"] = row["coder"] in CODERS and row["method"] != "corrected"
    for row in rows:
        if row["conclusion"] in FOUND and (row["provisional"] or row["caution"]):
            row["conclusion"] = "unchecked" if row["provisional"] else "inconclusive"
    return rows


class RunTables:
    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        context: ReportContext,
        first_run: pd.DataFrame | None = None,
    ) -> None:
        self.tables, self.context, self.study = tables, context, context.study
        self.first_effects = [] if first_run is None else earlier_effects(first_run)
        self.first_run = having(self.first_effects, primary=True)
        self.level = f"{100 * (1 - self.study.analysis.alpha):g}%"
        self.labels: Mapping[str, str] = context.labels
        parts = in_parts(tables, "responses", list(SHARED_OBSERVED["responses"]))
        self.responses = joined(map(without_texts, parts))
        self._rows: dict[str, list[TableRow]] = {}

    def rows(self, table: str, **wanted: object) -> list[TableRow]:
        """For the small tables only: those with a row for each output stay in pandas."""
        if table not in self._rows:
            self._rows[table] = records(self.tables[table])
        return having(self._rows[table], **wanted)

    def with_texts(self, responses: pd.DataFrame) -> pd.DataFrame:
        """For a few rows of `responses`: all the texts may not fit in memory."""
        parts = in_parts(self.tables, "responses", ["text"])
        return responses.join(pd.concat(it[it.index.isin(responses.index)] for it in parts))

    @cached_property
    def primary(self) -> list[TableRow]:
        """The rows that decide the hypotheses, in the order of the config."""
        order = {name: number for number, name in enumerate(self.study.experiments)}
        rows = self.rows("effects", primary=True)
        return sorted(rows, key=lambda row: order.get(row["experiment"], len(order)))

    def label(self, name: str) -> str:
        """The user's own label for an experiment, a model, a contrast or the like."""
        return self.labels.get(name) or w.spaced(name)

    def relabelled(self, names: str) -> str:
        """For a name, or names joined as in a cell's label. One with no label stays as it is."""
        if names in self.labels:
            return self.labels[names]
        return "".join(self.labels.get(part, part) for part in NAME_JOINTS.split(names))

    def cell_label(self, row: TableRow) -> str:
        return self.relabelled(cell_of(row).label)

    def title(self, row: TableRow) -> str:
        return w.capital(self.label(row["contrast"]))

    @cached_property
    def _effects(self) -> dict[tuple[Any, ...], list[TableRow]]:
        return grouped(self.rows("effects"), *Cell._fields, "contrast")

    def alternatives(self, row: TableRow) -> list[TableRow]:
        """The same contrast in the same cell, by every method and coder."""
        return self._effects.get((*cell_of(row), row["contrast"]), [])

    def beside(self, row: TableRow, method: str, coder: str | None = None) -> TableRow | None:
        """The same contrast in the same cell, by another method or coder."""
        found = having(self.alternatives(row), coder=coder or row["coder"], method=method)
        return found[0] if found else None

    def pooled_cells(self, row: TableRow) -> list[TableRow]:
        """The single cells' rows behind a pooled test; none for any other row."""
        if row["method"] != "pooled":
            return []
        same = {name: row[name] for name in ("experiment", "contrast", "model")}
        return self.rows("effects", **same, pooled_in=row["condition"])

    @property
    def cell_tests(self) -> list[TableRow]:
        """The rows that decide, with each pooled one replaced by its cells' rows."""
        return [it for row in self.primary for it in self.pooled_cells(row) or [row]]

    @cached_property
    def doubtful(self) -> pd.DataFrame:
        """The replies that may be refusals, and are still in the analysis."""
        responses = self.responses
        flagged = responses["warning"].astype("str").str.contains(DOUBTFUL, regex=False, na=False)
        return responses[flagged & responses["valid"]]

    @cached_property
    def replies_set_aside(self) -> int:
        """How many were drawn under the lock, and then left out by an amendment."""
        return sum(row["calls"] for row in self.rows("spend", role="set aside"))

    @cached_property
    def simulated(self) -> str:
        """The mark for whatever holds simulated data; blank if nothing is simulated."""
        if not self.rows("conditions", simulated=True):
            return ""
        behind = {
            name
            for design in self.study.experiments.values()
            for cell in design.cells()
            for name in design.models_behind(cell, self.study)
        }
        names = [name for name, it in self.study.models.items() if it.simulated and name in behind]
        if len(names) == len(behind):
            return "SIMULATED DATA: not evidence about language models"
        return f"INCLUDES SIMULATED DATA ({', '.join(names)})"

    def is_real(self, *experiments: str) -> bool:
        return all_real(it for it in self.rows("conditions") if it["experiment"] in experiments)
