"""Every table that retold can write, and those of them that one study has."""

from retold.core import registry
from retold.study.experiment import by_stage, stage_of
from retold.study.records import Study
from retold.tables.checks import REPLY_CHECKS
from retold.tables.columns import SHARED_OBSERVED
from retold.tables.effect_columns import SHARED_ESTIMATED

OBSERVED, ESTIMATED = SHARED_OBSERVED | REPLY_CHECKS, dict(SHARED_ESTIMATED)
for _name in registry.KINDS:
    _own = stage_of(registry.kind(_name), "columns")
    OBSERVED |= getattr(_own, "OBSERVED", {})
    ESTIMATED |= getattr(_own, "ESTIMATED", {})
# Earlier releases wrote these.
RETIRED = ("drift",)


def own_tables(study: Study, has_sheets: bool, is_locked: bool) -> set[str]:
    """The shared tables, and those in the `columns` module of each of the study's kinds.

    That module may have `lacking(designs, study, has_sheets)`, which names those of its tables
    that belong to a feature which the study does not use.
    """
    names = {*SHARED_OBSERVED, *SHARED_ESTIMATED}
    # People's planned sample is set beside a later top-up there, with or without a lock.
    if not (is_locked or has_sheets):
        names.remove("registered")
    for stage, designs in by_stage(study.experiments, "columns").items():
        own = {*getattr(stage, "OBSERVED", {}), *getattr(stage, "ESTIMATED", {})}
        if hasattr(stage, "lacking"):
            own -= stage.lacking(designs.values(), study, has_sheets)
        names |= own
    return names
