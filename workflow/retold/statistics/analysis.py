"""From the observed tables to the estimated ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import pandas as pd
from msgspec.structs import replace

from retold.checking.agreement import with_doubts
from retold.core import registry
from retold.statistics import over_units
from retold.statistics.conclusions import concluded
from retold.statistics.effect_sizes import OF_SHARES, with_effect_sizes, with_possible_shares
from retold.statistics.frames import stacked
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import with_pooled
from retold.study.experiment import stage_of
from retold.study.records import Experiment, Hypothesis
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.columns import Column
from retold.tables.files import StoredTables, typed

# A contrast that a kind measures although the config does not name it.
UNDECLARED = Hypothesis("two_sided", exploratory=True)
# People's readings of a sample of replies, which can cast doubt on any kind's result.
CHECKS = "reply_checks"
# What the conclusions and the effect sizes need of each row, and the table does not keep.
PASSING = {
    "least_p": Column("float64", ""),
    "limited_by": Column("str", ""),
    OF_SHARES: Column("boolean", ""),
}


class AnalysisStage(Protocol):
    """The `analysis` module of a kind that needs more than a t test over its units' values.

    A refit.R beside it refits its mixed models.
    """

    # The observed tables that it reads.
    INPUTS: tuple[str, ...]

    def analyse(
        self, tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan
    ) -> dict[str, pd.DataFrame]:
        """Its rows of `effects`, and its own tables. The plan holds only its experiments."""
        ...


def analysis_of(kind: type[Experiment]) -> Any:
    """The kind's own AnalysisStage, or else the test over its `values`. None if it has neither."""
    return stage_of(kind, "analysis") or (over_units if stage_of(kind, "values") else None)


def inputs_of(plan: AnalysisPlan) -> set[str]:
    stages = (analysis_of(type(design)) for design in plan.experiments.values())
    return {CHECKS, *(name for stage in stages if stage for name in stage.INPUTS)}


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
    # The registry's order, so that moving an experiment in the config moves no other kind's rows.
    for stage in dict.fromkeys(analysis_of(registry.kind(name)) for name in registry.KINDS):
        own = {n: it for n, it in plan.experiments.items() if analysis_of(type(it)) is stage}
        if stage and own:
            observed = observed_tables(tables, stage.INPUTS)
            for name, table in stage.analyse(observed, replace(plan, experiments=own)).items():
                parts[name].append(table)
    effects = with_pooled(stacked(parts["effects"]), plan)
    if len(effects):
        effects = typed(with_hypotheses(effects, plan), ESTIMATED["effects"] | PASSING)
        checks = tables.get(CHECKS, pd.DataFrame())
        effects = with_doubts(effects, checks, plan.analysis.alpha)
        effects = concluded(effects, plan.analysis.alpha, plan.tests_lost)
        parts["effects"] = [with_effect_sizes(with_possible_shares(effects), plan.analysis.alpha)]
    return {name: typed(stacked(parts[name]), columns) for name, columns in ESTIMATED.items()}


def with_hypotheses(effects: pd.DataFrame, plan: AnalysisPlan) -> pd.DataFrame:
    """Adds what was predicted of each row's contrast."""
    declared = {name: design.tests() for name, design in plan.experiments.items()}
    tests = zip(effects["experiment"], effects["contrast"], strict=True)
    hypotheses = [declared[name].get(contrast, UNDECLARED) for name, contrast in tests]
    columns = "direction", "exploratory", "smallest_effect"
    return effects.assign(**{name: [getattr(it, name) for it in hypotheses] for name in columns})
