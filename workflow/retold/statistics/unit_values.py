"""Each unit's value, from a kind's `values.py`. The report imports this, so it loads no SciPy."""

from collections import defaultdict
from typing import Any, Protocol

import pandas as pd

from retold.statistics.frames import flags, records
from retold.study.experiment import stage_of
from retold.study.reach import CELL_FACTORS, Units, Value, cells_compared
from retold.study.records import Condition, Experiment
from retold.tables.columns import TableRow

PLACE = ["model", "condition", "unit"]
# The units of one such group are drawn alike.
GROUP = ["model", "condition", "group"]


class ValuesStage(Protocol):
    """A kind's `values` module. The Snakefile imports it, so it must not import pandas.

    It may name a `TABLE` of its own to read in place of `responses`, which then has the columns
    `unit`, `turn` and `participant`.
    """

    def units(self, design: Any, contrast: str) -> Units: ...

    def value(self, replies: list[TableRow], design: Any, contrast: str) -> Value | float | None:
        """From one unit's rows, in turn order. None if they do not give one.

        An invalid reply has None for its `answer`.
        """
        ...


def table_of(design: Experiment) -> str:
    """The table from which its units' values are taken."""
    return getattr(stage_of(type(design), "values"), "TABLE", "responses")


def unit_values(rows: pd.DataFrame, design: Experiment) -> dict[str, pd.DataFrame]:
    """For each contrast of one experiment, a row for each unit: PLACE, its Value and its people."""
    stage: ValuesStage = stage_of(type(design), "values")
    if "answer" in rows:
        rows = rows.assign(answer=rows["answer"].where(flags(rows["valid"])))
    rows = rows.sort_values("turn", kind="stable").astype(object)
    by_unit = defaultdict(list)
    for row in records(rows.where(rows.notna(), None)):
        by_unit[tuple(row[it] for it in PLACE)].append(row)
    people = [sorted({it["participant"] for it in own} - {None}) for own in by_unit.values()]

    def values(contrast: str) -> pd.DataFrame:
        units, found = stage.units(design, contrast), []
        for place, own in by_unit.items():
            it = stage.value(own, design, contrast)
            if not isinstance(it, Value):
                it = Value(it, units.low, units.high) if it is None else Value(it, it, it)
            found.append((*place, *it))
        frame = pd.DataFrame(found, columns=[*PLACE, *Value._fields])
        frame["people"] = pd.Series(people, dtype=object)
        return frame.astype(dict.fromkeys(("mean", "least", "most", "baseline"), float))

    return {contrast: values(contrast) for contrast in design.tests()}


def sides_of(
    values: pd.DataFrame, design: Experiment, units: Units
) -> dict[Condition, list[pd.DataFrame]]:
    """For each place that gets a result, the units on its one or two sides."""
    if units.groups:
        values = values[values["group"].isin(units.groups)]
    places = pd.MultiIndex.from_frame(values[["model", "condition"]])

    def sides(compared: list[list[Condition]]) -> list[pd.DataFrame]:
        own = [values[places.isin([(it.model, it.name) for it in cells])] for cells in compared]
        if not units.factor:
            return own
        wanted: list[Any] = [units.focal, units.reference]
        if units.factor in CELL_FACTORS:
            # A group that one side lacks would pass for an effect of the factor.
            wanted = [own[1]["group"], own[0]["group"]]
        return [side[side["group"].isin(it)] for side, it in zip(own, wanted, strict=True)]

    return {place: sides(it) for place, it in cells_compared(design, units).items()}
