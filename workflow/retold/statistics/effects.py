"""A row of the table `effects`, as every kind builds it."""

from retold.statistics.estimate import Estimate
from retold.statistics.frames import Cell
from retold.statistics.pooling import UnitValues
from retold.tables.columns import TableRow


def effect_row(
    cell: Cell,
    contrast: str,
    result: Estimate,
    *,
    method: str,
    coder: str,
    simulated: bool,
    scale: str = "proportion",
    engine: str = "scipy",
    provisional: bool = False,
    scope: str | None = None,
    by_unit: UnitValues | None = None,
) -> TableRow:
    """One method's result for one contrast in one cell.

    The row that is given a `scope`, such as "on items like these", decides the hypothesis. With
    `by_unit` it can be pooled. `analyse` adds the prediction, Holm's adjustment and the conclusion.
    """
    return {
        # A result that fell back on another engine names it.
        "engine": engine,
        **result.row(),
        **cell._asdict(),
        "contrast": contrast,
        "method": method,
        "coder": coder,
        "simulated": simulated,
        "scale": scale,
        "provisional": provisional,
        "primary": scope is not None,
        "scope": scope,
        "by_unit": by_unit,
    }
