"""The power of a test of a measure, over the number of populations."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.measures.courses import CHAIN, Course
from retold.kinds.chain.analysis.measures.outcomes import outcomes
from retold.kinds.chain.design import ChainExperiment, MeasureTest
from retold.kinds.chain.measure_pairs import pairs
from retold.kinds.chain.measures.measurer import measurer_of
from retold.statistics.estimate import Estimate
from retold.statistics.power.scenario import (
    Scenario,
    as_predicted,
    described,
    enlarged,
    stated_effect,
    thin_pilot,
)
from retold.statistics.t_tests import UNBOUNDED, mean_test, welch_test
from retold.study.records import Study

NO_PILOT = "With no pilot, the effect is in SDs between populations, whose values are normal."


def measure_scenarios(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterator[Scenario]:
    """Only where the populations are the units, which is with one story."""
    design = study.experiments[name]
    assert isinstance(design, ChainExperiment)
    if not design.population or len({design.families.get(it, it) for it in design.stories}) > 1:
        return
    for key, test in design.measure_tests.items():
        if not test.measure or measurer_of(design.measures[test.measure]).between_chains:
            continue
        seen, sd, said, stated = as_predicted(1, test.hypothesis), 1.0, NO_PILOT, effect
        if pilot is not None:
            seen, sd = _piloted(pilot["measures"], name, design, test)
            if not sd > 0:
                raise thin_pilot("populations", name, key)
            said = f"As in the pilot, populations differ with an SD of {sd:.2g}."
            stated = stated_effect(effect, test.hypothesis)
        true, method = seen if stated is None else stated, "difference" if test.factor else "change"
        one_run = partial(_trial, true, sd, bool(test.factor), study.analysis.alpha)
        row = described(study, name, key, method, true, said)
        yield from enlarged(row, {"chains": design.chains}, one_run, lambda chains: 700 + chains)


def _piloted(
    measures: pd.DataFrame, name: str, design: ChainExperiment, test: MeasureTest
) -> tuple[float, float]:
    """The mean effect, and the SD of the populations' values within a cell."""
    rows = measures[(measures["experiment"] == name) & (measures["measure"] == test.measure)]
    values = {}
    for cell in design.conditions:
        own = rows[(rows["model"] == cell.model) & (rows["condition"] == cell.name)]
        course = Course.of(own, "value", design.families)
        last = min(test.to_step or design.steps, course.last_step)
        first = test.from_step if test.factor else test.from_step or 0
        values[cell] = outcomes(course, first, last).value.groupby(CHAIN).mean()
    groups = list(pairs(design, test)) if test.factor else [(it,) for it in design.conditions]
    effects = [values[one].mean() - sum(values[it].mean() for it in rest) for one, *rest in groups]
    variances = [values[cell].var() for group in groups for cell in group]
    return float(np.mean(effects)), float(np.mean(variances) ** 0.5)


def _trial(
    effect: float, sd: float, between: bool, alpha: float, rng: np.random.Generator, chains: int
) -> Estimate:
    one, other = rng.normal(0, sd, (2, chains))
    if between:
        return welch_test(one + effect, other, alpha, UNBOUNDED)
    return mean_test(one + effect, alpha, UNBOUNDED)
