"""The rows of `effects` for the tests that follow a measure or compare two conditions."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from retold.kinds.chain.analysis.cautions import ACROSS, for_pooling
from retold.kinds.chain.analysis.measures.comparing import Compared, change, difference
from retold.kinds.chain.analysis.measures.courses import EFFECT
from retold.kinds.chain.analysis.measures.followed import Followed
from retold.kinds.chain.design import MeasureTest
from retold.kinds.chain.measure_pairs import pairs
from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate, not_estimable
from retold.statistics.pooling import UnitValues
from retold.study.pools import pools_of
from retold.study.records import Condition
from retold.tables.columns import TableRow

CHANGE, DIFFERENCE = "change", "difference"


def test_rows(followed: Followed, alpha: float) -> Iterator[TableRow]:
    design = followed.design
    pools = pools_of(followed.coded.name, design, followed.plan.analysis)
    pooled = {factor for pool in pools for factor in pool.levels}
    for name, test in design.measure_tests.items():
        groups: list[tuple[Condition, tuple[Condition, ...]]]
        if test.factor:
            groups = [(pair.home, pair) for pair in pairs(design, test)]
        else:
            groups = [(cell, (cell,)) for cell in design.conditions]
        for home, cells in groups:
            result = _estimate(followed, test, cells, alpha)
            row = effect_row(
                followed.cell(home),
                name,
                result,
                method=DIFFERENCE if test.factor else CHANGE,
                coder="measure" if test.measure else followed.coder(test.contrast, home),
                simulated=followed.is_simulated(*cells),
                scale="raw" if test.measure else "proportion",
                provisional=followed.is_provisional(test.measure, test.contrast, *cells),
                scope=scope_of(result),
                by_unit=None if test.factor in pooled else _by_unit(result, home),
            )
            # The t that gives this p, which is below estimate / se where skew was allowed for.
            t = min(abs(result.estimate / result.se), stats.t.isf(result.p / 2, result.df))
            yield row | {"statistic": np.sign(result.estimate) * t}


def _by_unit(result: Estimate, cell: Condition) -> UnitValues | None:
    """For pooling. No two cells share a chain, so with one story each cell is a unit of its own."""
    if result.unit is None:
        return None
    shared = result.by_unit if isinstance(result, Compared) else None
    return for_pooling(shared or UnitValues([cell.name], np.array([result.estimate])), result)


def _estimate(
    followed: Followed, test: MeasureTest, cells: tuple[Condition, ...], alpha: float
) -> Estimate:
    courses = [
        followed.measure(test.measure, cell)
        if test.measure
        else followed.contrast(test.contrast, cell)[EFFECT]
        for cell in cells
    ]
    # Recorded chains have as many steps as their table has.
    last = test.to_step or min(
        followed.design.steps if cell.prompt else course.last_step
        for cell, course in zip(cells, courses, strict=True)
    )
    first = test.from_step
    if (first or 0) >= last + bool(test.contrast):
        return not_estimable(f"The chains end at step {last}, so there is nothing to compare.")
    if test.contrast:
        result = followed.effect_difference(test.contrast, cells, test.factor, first, last)
    elif test.factor:
        result = difference(courses[0], courses[1], first, last, alpha)
    else:
        result = change(courses[0], first or 0, last, alpha)
    planned = test.to_step or all(cell.prompt for cell in cells)
    return result.noting("" if planned else f"The last step used is step {last}.")


def scope_of(result: Estimate) -> str:
    """How far a test over these units reaches."""
    if result.unit is None:
        return ""
    return ACROSS if result.unit == "stories" else "in this story"
