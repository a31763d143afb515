"""Runs the study's own tests on simulated data, for its design and for larger ones."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Protocol

import pandas as pd

from retold.errors import Problem, RetoldError, suggest
from retold.statistics.analysis import analysis_of, observed_tables
from retold.statistics.estimate import generator
from retold.statistics.power import over_units
from retold.statistics.power.scenario import POWER, Scenario, power_row
from retold.study.experiment import stage_of
from retold.study.records import Study
from retold.tables.files import typed

# Unless the runs are given, there are as many as fit in this much estimated work (microseconds).
BUDGET = 15e6
FEWEST_RUNS, MOST_RUNS = 100, 2000


def simulate_power(
    study: Study,
    experiment: str | None = None,
    effect: float | None = None,
    pilot: Mapping[str, pd.DataFrame] | None = None,
    runs: int | None = None,
) -> pd.DataFrame:
    """With a pilot's observed tables, `effect` replaces only the pilot's effect."""
    if experiment is not None and experiment not in study.experiments:
        cause = f"The study has no experiment '{experiment}'."
        raise RetoldError(Problem(cause, suggest(experiment, study.experiments)))
    names = [experiment] if experiment else list(study.experiments)
    scenarios = [it for name in names for it in scenarios_of(study, name, effect, pilot)]
    curves = [list(own) for _, own in groupby(scenarios, lambda scenario: scenario.identity)]
    if not curves:
        raise RetoldError(Problem("There is no hypothesis to simulate.", "Add a contrast."))
    rows = []
    for curve in curves:
        affordable = int(round(BUDGET / len(curves) / sum(point.cost for point in curve), -2))
        count = runs or min(max(affordable, FEWEST_RUNS), MOST_RUNS)
        # A contrast's designs share their seeds, so that chance moves them together.
        seeds = generator(study.seed, "power", *curve[0].identity).integers(2**63, size=count)
        rows += [power_row(point, seeds, study.analysis.alpha) for point in curve]
    return typed(pd.DataFrame(rows), POWER)


class PowerStage(Protocol):
    """The `power` module of a kind with an analysis of its own."""

    def scenarios(
        self,
        study: Study,
        name: str,
        effect: float | None,
        pilot: Mapping[str, pd.DataFrame] | None,
    ) -> Iterable[Scenario]:
        """`pilot` has the tables that its analysis reads, with the rows of all experiments."""
        ...


def scenarios_of(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterable[Scenario]:
    kind = type(study.experiments[name])
    own: PowerStage | None = stage_of(kind, "power")
    if not (own or stage_of(kind, "values")):
        return ()
    # A test over units takes the effect on their own scale, and says if it is out of range.
    if effect is not None and not -1 <= effect <= 1 and own:
        cause = f"An effect is a difference of proportions, from -1 to 1, not {effect:g}."
        raise RetoldError(Problem(cause, "For 15 percentage points, give 0.15."))
    if pilot is not None:
        pilot = observed_tables(pilot, analysis_of(kind).INPUTS)
        if name not in set(pilot["conditions"]["experiment"]):
            cause = f"The pilot has no results for the experiment '{name}'."
            raise RetoldError(Problem(cause, "Choose one that it has, with --experiment."))
    return (own or over_units).scenarios(study, name, effect, pilot)
