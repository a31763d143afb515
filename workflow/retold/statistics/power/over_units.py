"""The power of a kind that gives only a value for each unit, over the number of units."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from retold.statistics.estimate import Estimate, Floats, Integers
from retold.statistics.frames import split
from retold.statistics.over_units import METHOD, are_shares, independent_values, scale_of, units_for
from retold.statistics.power.scenario import (
    BETWEEN_CELLS,
    DEFAULT_EFFECT,
    Scenario,
    as_predicted,
    described,
    enlarged,
    resampling,
    stated_effect,
    thin_pilot,
)
from retold.statistics.t_tests import Scale, crossed_test, mean_test
from retold.study.reach import places_of
from retold.study.records import Study

# The most values that are made up to draw from.
GRID = 1000


def scenarios(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterator[Scenario]:
    design = study.experiments[name]
    _, cells, sampled = places_of(name, study)[0]
    for contrast, hypothesis in design.tests().items():
        units, stated = units_for(design, contrast), stated_effect(effect, hypothesis)
        scale = scale_of(units)
        usual = DEFAULT_EFFECT * (1 if are_shares(units) else units.high - units.low)
        if pilot is None:
            steps = min(GRID, round((scale.high - scale.low) / scale.step))
            values: Floats = np.linspace(scale.low, scale.high, steps + 1)
            stated = as_predicted(usual, hypothesis) if stated is None else stated
            assumptions = (
                f"By assumption, the {units.name} spread as evenly from {units.low:g} to "
                f"{units.high:g} as this effect allows, and none is lost."
            )
        else:
            values = _piloted(pilot["responses"], study, name, contrast)
            assumptions = f"The {units.name} vary, and are lost, as in the pilot."
        known = ~np.isnan(values)
        draw = resampling(np.nan_to_num(values), 1.0 * known, stated, name, contrast)
        spread = BETWEEN_CELLS * usual if sampled else 0
        if sampled:
            assumptions += f" Over the {cells} pooled cells, the effect has an SD of {spread:.2g}."
        true = float(values[known].mean()) if stated is None else stated
        row = described(study, name, contrast, "pooled" if cells > 1 else METHOD, true, assumptions)
        scale = replace(scale, step=scale.step / cells)
        one_run = partial(trial, values, draw, scale, cells, spread, study.analysis.alpha)
        for it in enlarged(row, {"units": units.count}, one_run, lambda units: 500 + units):
            yield replace(it, row=it.row | {"remedy": f"{it.row['units']:,} {units.name}"})


def _piloted(responses: pd.DataFrame, study: Study, name: str, contrast: str) -> Floats:
    """The units of all the pilot's cells, but for recorded ones where it has others."""
    responses = responses[responses["experiment"] == name]
    recorded = responses["model"].isin([key for key, it in study.models.items() if it.recorded])
    cells = split(responses if recorded.all() else responses[~recorded], "model", "condition")
    design = study.experiments[name]
    values = np.array(
        [it for _, own in cells for it in independent_values(own, design, contrast).values]
    )
    if np.count_nonzero(~np.isnan(values)) < 2:
        raise thin_pilot("valid replies", name, contrast)
    return values


def trial(
    values: Floats,
    draw: Callable[[np.random.Generator, int], Integers],
    scale: Scale,
    cells: int,
    spread: float,
    alpha: float,
    rng: np.random.Generator,
    units: int,
) -> Estimate:
    """`spread` is the SD of the effect over pooled cells, if they count as a sample."""
    table = values[draw(rng, cells * units)].reshape(cells, units)
    if spread:
        return crossed_test(table + rng.normal(0, spread, (cells, 1)), alpha, scale)
    return mean_test(np.nanmean(table[:, ~np.isnan(table).all(axis=0)], axis=0), alpha, scale)
