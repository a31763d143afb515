"""The power of a kind that gives only a value for each unit, over the number of units."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from retold.statistics.estimate import Estimate, Floats
from retold.statistics.over_units import (
    METHOD,
    are_shares,
    effects_of,
    independent,
    scale_of,
    units_for,
    values_in,
)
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
from retold.statistics.t_tests import Scale, crossed_test, groups_test, mean_test
from retold.statistics.unit_values import sides_of
from retold.study.reach import Units, places_of
from retold.study.records import Study

# The most values that are made up to draw from.
GRID = 1000
# Draws so many units' values.
Draw = Callable[[np.random.Generator, int], Floats]


def scenarios(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterator[Scenario]:
    design = study.experiments[name]
    for contrast, hypothesis in design.tests().items():
        units, stated = units_for(design, contrast), stated_effect(effect, hypothesis)
        _, cells, sampled = places_of(name, study, contrast)[0]
        scale = scale_of(units)
        usual = DEFAULT_EFFECT * (1 if are_shares(units) else units.high - units.low)
        if pilot is None:
            sides, assumptions = _assumed(units)
            stated = as_predicted(usual, hypothesis) if stated is None else stated
        else:
            sides = _piloted(pilot, study, name, contrast)
            assumptions = f"The {units.name} vary, and are lost, as in the pilot."
        means = [float(np.nanmean(it)) for it in sides]
        true = means[0] - sum(means[1:]) if stated is None else stated
        # Two sides move apart, or together, about their middle.
        targets = [sum(means) / 2 + it * true / 2 for it in (1, -1)] if sides[1:] else [true]
        draws = [
            _drawing(values, None if stated is None else target, name, contrast)
            for values, target in zip(sides, targets, strict=True)
        ]
        spread = BETWEEN_CELLS * usual if sampled else 0
        if sampled:
            assumptions += f" Over the {cells} pooled cells, the effect has an SD of {spread:.2g}."
        row = described(study, name, contrast, "pooled" if cells > 1 else METHOD, true, assumptions)
        scale = replace(scale, step=scale.step / cells)
        levels = [len(it) for it in (units.focal, units.reference) if it] or [1]
        groups = [it * max(1, len(units.groups)) for it in levels]
        one_run = partial(trial, draws, groups, scale, cells, spread, study.analysis.alpha)
        for it in enlarged(row, {"units": units.count}, one_run, lambda units: 500 + units):
            yield replace(it, row=it.row | {"remedy": f"{it.row['units']:,} {units.name}"})


def _assumed(units: Units) -> tuple[list[Floats], str]:
    """Values to draw from for each side, and the same in words."""
    steps = 1 if units.all_or_nothing else min(GRID, round((units.high - units.low) / units.step))
    against = (units.low + units.high) / 2 if units.baseline else units.against
    values = np.linspace(units.low, units.high, steps + 1) - against
    how = f"spread as evenly from {units.low:g} to {units.high:g} as this effect allows"
    if units.all_or_nothing:
        how = f"each end at {units.low:g} or at {units.high:g}"
    words = f"By assumption, the {units.name} {how}, and none is lost."
    return [values] * (2 if units.factor else 1), words


def _piloted(
    pilot: Mapping[str, pd.DataFrame], study: Study, name: str, contrast: str
) -> list[Floats]:
    """Each side's units in all the pilot's cells, but for recorded ones where it has others."""
    design = study.experiments[name]
    units, values = units_for(design, contrast), values_in(pilot, name, design)[contrast]
    tests = {at: it for at, it in sides_of(values, design, units).items() if all(map(len, it))}
    live = [sides for cell, sides in tests.items() if not study.models[cell.relay[0]].recorded]
    sides = [
        np.concatenate([effects_of(it, units) for it in independent(pd.concat(side), units)])
        for side in zip(*(live or tests.values()), strict=True)
    ]
    if min((np.count_nonzero(~np.isnan(it)) for it in sides), default=0) < 2:
        raise thin_pilot("valid replies", name, contrast)
    return sides


def _drawing(values: Floats, mean: float | None, name: str, contrast: str) -> Draw:
    draw = resampling(np.nan_to_num(values), 1.0 * ~np.isnan(values), mean, name, contrast)
    return lambda rng, count: values[draw(rng, count)]


def trial(
    draws: Sequence[Draw],
    groups: Sequence[int],
    scale: Scale,
    cells: int,
    spread: float,
    alpha: float,
    rng: np.random.Generator,
    units: int,
) -> Estimate:
    """Each side has a draw, and so many `groups` of units in each cell.

    `spread` is the SD of the effect over pooled cells, if they count as a sample.
    """
    tables = [
        draw(rng, cells * count * units).reshape(cells, -1)
        for draw, count in zip(draws, groups, strict=True)
    ]
    if spread:
        tables[0] = tables[0] + rng.normal(0, spread, (cells, 1))
    if spread and tables[1:]:
        return mean_test(np.nanmean(tables[0], axis=1) - np.nanmean(tables[1], axis=1), alpha)
    if spread:
        return crossed_test(tables[0], alpha, scale)
    means = (np.nanmean(it[:, ~np.isnan(it).all(axis=0)], axis=0) for it in tables)
    return groups_test(list(zip((1.0, -1.0), means, strict=False)), alpha, scale)
