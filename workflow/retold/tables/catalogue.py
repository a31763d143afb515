"""Every table of a study: the shared ones, and those in each kind's `columns` module."""

from retold.core import registry
from retold.study.experiment import stage_of
from retold.tables.columns import SHARED_OBSERVED
from retold.tables.effect_columns import SHARED_ESTIMATED
from retold.tables.measure_columns import MEASURED

OBSERVED, ESTIMATED = SHARED_OBSERVED | MEASURED, dict(SHARED_ESTIMATED)
for _name in registry.KINDS:
    _own = stage_of(registry.kind(_name), "columns")
    OBSERVED |= getattr(_own, "OBSERVED", {})
    ESTIMATED |= getattr(_own, "ESTIMATED", {})
