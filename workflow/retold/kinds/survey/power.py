"""The scenarios of a survey: more repeats or respondents, and more items."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from retold.kinds.survey.analysis.observed import Observed
from retold.kinds.survey.analysis.outcomes import Outcomes, outcomes_of
from retold.kinds.survey.contrasts_layout import Layout
from retold.kinds.survey.contrasts_reach import askings
from retold.kinds.survey.design import SurveyExperiment
from retold.statistics.estimate import TOLERANCE, Estimate, Floats, wald
from retold.statistics.power.scenario import (
    BETWEEN_CELLS,
    DEFAULT_EFFECT,
    Scenario,
    described,
    enlarged,
    stated_effect,
    thin_pilot,
)
from retold.statistics.t_tests import (
    Grouping,
    deviations_of,
    groups_test,
    mean_test,
    proportions_test,
    shared_error,
)
from retold.study.analysis import Analysis
from retold.study.reach import places_of
from retold.study.records import Study


class Variation(NamedTuple):
    effect: float
    # The SD of the items' true values, and that of the answers to one wording.
    items: float
    answers: float


ASSUMED_CHOICE = Variation(DEFAULT_EFFECT, 0.15, 0.5)
ASSUMED_NUMBER = Variation(0.5, 0.5, 1)
# More rows than this are simulated as this many, each with less error.
MOST_ROWS = 200


def scenarios(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterator[Scenario]:
    design = study.experiments[name]
    assert isinstance(design, SurveyExperiment)
    for key, contrast in design.contrasts.items():
        layout, (place, cells, sampled) = Layout(design, contrast), places_of(name, study, key)[0]
        method, binary = layout.method, layout.binary
        variation = ASSUMED_CHOICE if binary else ASSUMED_NUMBER
        said = [] if binary else ["The effect is in SDs of the answers to one item."]
        if pilot is not None:
            variation = as_in_pilot(pilot["answers"], layout, key, name, study.analysis)
            said.append("Answers and items vary as in the pilot.")
        elif method == "items":
            what = "levels" if layout.between or contrast.against is not None else "effects"
            said.append(f"By assumption, the items' {what} have an SD of {variation.items:g}.")
        else:
            said.append(
                f"It is the effect on {'these items' if layout.between else 'this one item'}."
            )
        # A smallest effect on a number is in its own units, and not in SDs.
        stated = stated_effect(effect, contrast.hypothesis) if binary else effect
        variation = variation if stated is None else variation._replace(effect=stated)
        people = method == "items" and bool(design.respondents or design.conversation == "one")
        if cells > 1:
            spread, method = BETWEEN_CELLS * variation.items, "pooled"
            said.append(f"Over the {cells} pooled cells, the effect has an SD of {spread:.2g}.")
        elif people:
            said.append("Respondents, or conversations, are taken to vary as much as items.")
        if binary and contrast.interaction:
            said.append("Near 0% or 100%, the check in log odds lowers this power.")
        if layout.answer.form == "codebook":
            said.append("The codes are taken to be free of error.")
        trial = Trial(layout, variation, study.analysis.alpha, cells, sampled, people)
        repeats = min(askings(layout, it) for it in layout.places[place])
        yield from enlarged(
            described(study, name, key, method, variation.effect, " ".join(said)),
            {"repeats": repeats, "items": len(layout.items)},
            trial,
            cost=lambda repeats, items: 300 + (repeats / 10 if items == 1 else 0),
            fixed=["items"] if layout.method == "repeats" else [],
        )


def as_in_pilot(
    answers: pd.DataFrame, layout: Layout, key: str, name: str, analysis: Analysis
) -> Variation:
    """The mean over the pilot's models and conditions, but for those that are people's alone."""
    seen, recorded = (
        Observed(answers[answers["experiment"] == name], layout.design),
        layout.design.recorded,
    )
    drawn = [own for own in layout.places.values() if any(it.model not in recorded for it in own)]
    piloted = (outcomes_of(seen, layout, cells, analysis) for cells in drawn)
    found = [variation_of(it) for it in piloted if it.valid.any()]
    if not (usable := [it for it in found if np.isfinite(it).all()]):
        raise thin_pilot("valid answers that vary", name, key)
    return Variation(*np.mean(usable, axis=0))


def variation_of(outcomes: Outcomes) -> Variation:
    groups = [(weight, pd.Series(own)) for weight, own in outcomes.grouping.split(outcomes.values)]
    answers = pd.DataFrame({"item": outcomes.item, "prompt": outcomes.prompt})
    answers = answers.assign(outcome=outcomes.outcome).dropna()
    prompts = answers.groupby("prompt")["outcome"]
    within = prompts.var().fillna(0).mean()
    noise = within / prompts.size().mean() * noise_weight(outcomes.layout)
    between = max(0, float(np.mean([own.var() for _, own in groups])) - noise)
    unit = 1 if outcomes.binary else answers.groupby("item")["outcome"].var().mean() ** 0.5
    found = (sum(weight * own.mean() for weight, own in groups), between**0.5, within**0.5)
    return Variation(*(it / unit if unit > TOLERANCE else np.nan for it in found))


def noise_weight(layout: Layout) -> float:
    """The variance of an item's value, if each prompt gets one answer whose variance is 1."""
    squares = sum(it**2 for it in layout.item_weights) / len(layout.groups)
    return squares / layout.asked_per_side


@dataclass(frozen=True)
class Trial:
    """Draws one data set of a given size, and tests it."""

    layout: Layout
    variation: Variation
    alpha: float
    # How many cells are pooled, and whether they are a sample.
    cells: int
    sampled: bool
    # Whether each repeat is a respondent who answers every item.
    people: bool

    def __call__(self, rng: np.random.Generator, items: int, repeats: int) -> Estimate:
        if self.layout.method == "items":
            return self.over_items(rng, items, repeats)
        if self.cells == 1:
            return self.over_repeats(rng, repeats)
        layout, (effect, spread, answers) = self.layout, self.variation
        error = (
            answers * (sum(it**2 for it in layout.weights) / layout.asked_per_side / repeats) ** 0.5
        )
        values = rng.normal(effect, error, self.cells)
        if self.sampled:
            return mean_test(values + rng.normal(0, BETWEEN_CELLS * spread, self.cells), self.alpha)
        return wald(float(values.mean()), error / self.cells**0.5, np.nan, self.alpha)

    def shifts(self, weights: list[float]) -> Floats:
        """The means whose weighted sum is the effect."""
        return np.array([it * self.variation.effect / sum(w**2 for w in weights) for it in weights])

    def over_items(self, rng: np.random.Generator, items: int, repeats: int) -> Estimate:
        """From a table of items by pooled cells, or by respondents."""
        layout, (_, spread, answers) = self.layout, self.variation
        weights = [weight for weight, _ in layout.groups]
        sizes = [len(own) * items // len(layout.items) for _, own in layout.groups]
        grouping = Grouping(np.repeat(range(len(sizes)), sizes), tuple(weights))
        means, noise = self.shifts(weights)[grouping.of_unit], answers**2 * noise_weight(layout)
        rows, row_sd = self.cells, BETWEEN_CELLS * spread * self.sampled
        if self.people and self.cells == 1:
            rows = min(repeats, MOST_ROWS)
            row_sd = spread * (rows / repeats) ** 0.5
        noise /= repeats * self.cells / rows
        if not row_sd:
            values = rng.normal(means, (spread**2 + noise / rows) ** 0.5)
            return groups_test(grouping.split(values), self.alpha)
        table = rng.normal(means, noise**0.5, (rows, items)) + rng.normal(0, spread, items)
        table += rng.normal(0, row_sd, (rows, len(sizes)))[:, grouping.of_unit]
        values = table.mean(axis=0)
        shared = shared_error(values, deviations_of(table), grouping=grouping)
        return groups_test(grouping.split(values), self.alpha, shared=shared)

    def over_repeats(self, rng: np.random.Generator, repeats: int) -> Estimate:
        layout, size = self.layout, round(self.layout.asked_per_side * repeats)
        sides = [
            it for it in zip(layout.weights, self.shifts(layout.weights), strict=True) if it[0]
        ]
        if not layout.binary:
            drawn = [(it, rng.normal(shift, self.variation.answers, size)) for it, shift in sides]
            return groups_test(drawn, self.alpha)
        against = layout.contrast.against
        drawn = [(it, 1.0 * (rng.random(size) < (against or 0.5) + shift)) for it, shift in sides]
        return proportions_test(drawn, self.alpha, against=against or 0)
