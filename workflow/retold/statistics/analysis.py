"""From the observed tables to the estimated ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import pandas as pd
from msgspec.structs import replace

from retold.core import registry
from retold.statistics.conclusions import concluded
from retold.statistics.frames import stacked
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import with_pooled
from retold.study.experiment import by_stage, stage_of
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.files import StoredTables, typed


class AnalysisStage(Protocol):
    """A kind's `analysis` module. A refit.R beside it refits its mixed models."""

    # The observed tables that it reads.
    INPUTS: tuple[str, ...]

    def analyse(
        self, tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan
    ) -> dict[str, pd.DataFrame]:
        """Its rows of `effects`, and its own tables. The plan holds only its experiments."""
        ...


def inputs_of(plan: AnalysisPlan) -> set[str]:
    return {name for stage in by_stage(plan.experiments, "analysis") for name in stage.INPUTS}


def observed_tables(
    tables: Mapping[str, pd.DataFrame], names: Iterable[str]
) -> Mapping[str, pd.DataFrame]:
    """In their declared types. An absent one is empty."""
    if isinstance(tables, StoredTables):
        return tables
    return {name: typed(tables.get(name, pd.DataFrame()), OBSERVED[name]) for name in names}


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    """Every table in ESTIMATED, with no rows where there is nothing to estimate."""
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    stages: dict[AnalysisStage, dict[str, Any]] = by_stage(plan.experiments, "analysis")
    # The registry's order, so that moving an experiment in the config moves no other kind's rows.
    known = [stage_of(registry.kind(name), "analysis") for name in registry.KINDS]
    for stage in sorted(stages, key=known.index):
        own = replace(plan, experiments=stages[stage])
        for name, table in stage.analyse(observed_tables(tables, stage.INPUTS), own).items():
            parts[name].append(table)
    parts["effects"] = [with_pooled(stacked(parts["effects"]), plan)]
    frames = {name: typed(stacked(parts[name]), columns) for name, columns in ESTIMATED.items()}
    if len(effects := frames["effects"]):
        smallest = {
            (name, contrast): hypothesis.smallest_effect
            for name, experiment in plan.experiments.items()
            for contrast, hypothesis in experiment.tests().items()
        }
        tests = zip(effects["experiment"], effects["contrast"], strict=True)
        effects["smallest_effect"] = pd.Series(map(smallest.get, tests), dtype=float)
        effects = concluded(effects, plan.analysis.alpha, plan.tests_lost)
        frames["effects"] = typed(effects, ESTIMATED["effects"])
    return frames
