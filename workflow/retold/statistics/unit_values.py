"""Each unit's value, from a kind's `values.py`. The report imports this, so it loads no SciPy."""

from collections import defaultdict
from typing import Any, Protocol

import pandas as pd

from retold.statistics.frames import flags, records
from retold.study.experiment import stage_of
from retold.study.reach import Units
from retold.study.records import Experiment
from retold.tables.columns import TableRow


class ValuesStage(Protocol):
    """A kind's `values` module. The Snakefile imports it, so it must not import pandas."""

    def units(self, design: Any, contrast: str) -> Units: ...

    def value(self, replies: list[TableRow], design: Any, contrast: str) -> float | None:
        """From one unit's rows of `responses`, in turn order. None if they do not give one.

        An invalid reply has None for its `answer`.
        """
        ...


def unit_values(responses: pd.DataFrame, design: Experiment, contrast: str) -> pd.Series:
    """The values of one cell's units, by the unit's name. One that has none is NaN."""
    stage: ValuesStage = stage_of(type(design), "values")
    read = responses.assign(answer=responses["answer"].where(flags(responses["valid"])))
    read = read.sort_values("turn", kind="stable").astype(object)
    by_unit = defaultdict(list)
    for reply in records(read.where(read.notna(), None)):
        by_unit[reply["unit"]].append(reply)
    values = {unit: stage.value(replies, design, contrast) for unit, replies in by_unit.items()}
    return pd.Series(values, dtype=float)
