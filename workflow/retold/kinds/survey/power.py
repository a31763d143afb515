"""The scenarios of a survey: more repeats, and more items."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from retold.kinds.survey.analysis.outcomes import Outcomes, outcomes_of
from retold.kinds.survey.design import SurveyExperiment, VersionContrast
from retold.statistics.estimate import TOLERANCE, Estimate, wald
from retold.statistics.frames import split
from retold.statistics.power.scenario import (
    BETWEEN_CELLS,
    DEFAULT_EFFECT,
    Scenario,
    described,
    enlarged,
    stated_effect,
    thin_pilot,
)
from retold.statistics.t_tests import crossed_test, groups_test, mean_test, proportions_test
from retold.study.analysis import Analysis
from retold.study.reach import places_of
from retold.study.records import Study


class Variation(NamedTuple):
    effect: float
    # The SD of the items' true effects, and that of the answers to one wording.
    items: float
    answers: float


ASSUMED_CHOICE = Variation(DEFAULT_EFFECT, 0.15, 0.5)
ASSUMED_NUMBER = Variation(0.5, 0.5, 1)


def scenarios(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterator[Scenario]:
    design = study.experiments[name]
    assert isinstance(design, SurveyExperiment)
    binary = design.answer.form == "choice"
    (_, cells, sampled), alpha = places_of(name, study)[0], study.analysis.alpha
    for key, contrast in design.contrasts.items():
        count = len(design.items_of(contrast))
        variation = ASSUMED_CHOICE if binary else ASSUMED_NUMBER
        assumptions = "" if binary else "The effect is in SDs of the answers to one item. "
        if pilot is not None:
            variation = as_in_pilot(pilot["answers"], design, key, name, study.analysis)
            assumptions += "Answers and items vary as in the pilot."
        elif count > 1:
            assumptions += f"By assumption, the items' effects have an SD of {variation.items:g}."
        else:
            assumptions += "It is the effect on this one item."
        # A smallest effect on a number is in its own units, and not in SDs.
        stated = stated_effect(effect, contrast.hypothesis) if binary else effect
        variation = variation if stated is None else variation._replace(effect=stated)
        method = "items" if count > 1 else "repeats"
        one_run = partial(trial, variation, contrast, binary, alpha)
        if cells > 1:
            spread, method = BETWEEN_CELLS * variation.items, "pooled"
            assumptions += f" Over the {cells} pooled cells, the effect has an SD of {spread:.2g}."
            one_run = partial(pooled_trial, variation, contrast, cells, sampled, alpha)
        yield from enlarged(
            described(study, name, key, method, variation.effect, assumptions),
            {"repeats": design.repeats, "items": count},
            one_run,
            cost=lambda repeats, items: 300 + (repeats / 10 if items == 1 else 0),
            fixed=["items"] if count == 1 else [],
        )


def as_in_pilot(
    answers: pd.DataFrame, design: SurveyExperiment, key: str, name: str, analysis: Analysis
) -> Variation:
    """The mean over the pilot's models and conditions, people's recorded answers aside."""
    drawn = (answers["experiment"] == name) & ~answers["model"].isin(design.recorded)
    cells = split(answers[drawn], "model", "condition")
    found = [
        variation_of(outcomes_of(own, design, design.contrasts[key], analysis)) for _, own in cells
    ]
    if not (usable := [it for it in found if np.isfinite(it).all()]):
        raise thin_pilot("valid answers that vary", name, key)
    return Variation(*np.mean(usable, axis=0))


def variation_of(outcomes: Outcomes) -> Variation:
    differences = pd.Series(outcomes.differences)
    answers = pd.DataFrame({"item": outcomes.item, "version": outcomes.version})
    answers = answers.assign(outcome=outcomes.outcome).dropna()
    wordings = answers.groupby(["item", "version"])["outcome"]
    within = wordings.var().fillna(0).mean()
    noise = within / wordings.size().mean() * sides_weight(outcomes.contrast)
    between = max(0, differences.var() - noise) if outcomes.method == "items" else 0
    unit = 1 if outcomes.binary else answers.groupby("item")["outcome"].var().mean() ** 0.5
    found = (differences.mean(), between**0.5, within**0.5)
    return Variation(*(it / unit if unit > TOLERANCE else np.nan for it in found))


def sides_weight(contrast: VersionContrast) -> float:
    return 1 / len(contrast.focal) + 1 / len(contrast.reference)


def trial(
    variation: Variation,
    contrast: VersionContrast,
    binary: bool,
    alpha: float,
    rng: np.random.Generator,
    items: int,
    repeats: int,
) -> Estimate:
    if items > 1:
        variance = variation.items**2 + variation.answers**2 * sides_weight(contrast) / repeats
        return mean_test(rng.normal(variation.effect, variance**0.5, items), alpha)
    groups = []
    for way, side in ((1, contrast.focal), (-1, contrast.reference)):
        shift, size = way * variation.effect / 2, len(side) * repeats
        if binary:
            drawn = (rng.random(size) < 0.5 + shift).astype(float)
        else:
            drawn = rng.normal(shift, variation.answers, size)
        groups.append((way, drawn))
    return (proportions_test if binary else groups_test)(groups, alpha)


def pooled_trial(
    variation: Variation,
    contrast: VersionContrast,
    cells: int,
    sampled: bool,
    alpha: float,
    rng: np.random.Generator,
    items: int,
    repeats: int,
) -> Estimate:
    # The variance of one item's difference in one cell.
    noise = variation.answers**2 * sides_weight(contrast) / repeats
    table = rng.normal(variation.effect, noise**0.5, (cells, items))
    if sampled:
        table += rng.normal(0, BETWEEN_CELLS * variation.items, (cells, 1))
    if items == 1:
        known = wald(float(table.mean()), (noise / cells) ** 0.5, np.nan, alpha)
        return mean_test(table[:, 0], alpha) if sampled else known
    table += rng.normal(0, variation.items, items)
    return crossed_test(table, alpha) if sampled else mean_test(table.mean(axis=0), alpha)
