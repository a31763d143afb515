"""Simulated surveys whose truth is known, taken through the real analysis many at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from retold.kinds.survey.contrasts import Contrast
from retold.kinds.survey.design import AnswerKind, SurveyExperiment, Wording
from retold.statistics.analysis import analyse
from retold.statistics.plan import AnalysisPlan
from retold.study.analysis import Analysis
from retold.study.records import Condition, Hypothesis

CHOICE = AnswerKind("choice", ("A", "B"))
RATING = AnswerKind("rating", lowest=1, highest=7)
NUMBER = AnswerKind("number")
VERSIONS = ("gain", "loss")
# Added to the first version, and taken from the second.
HALVES = np.array([0.5, -0.5])[:, None]


@dataclass(frozen=True)
class World:
    # Given a generator and the shape (cells, items, versions, repeats), gives each answer: a
    # number, or 1 for option A and 0 for B, or NaN for an invalid one.
    draw: Callable
    items: int = 8
    repeats: int = 20
    answer: AnswerKind = CHOICE
    models: int = 1
    prompts: int = 1
    counterbalance: bool = True
    # Who gave an answer, from its cell, item, version and repeat.
    who: Callable | None = None
    outcome: tuple = ()
    smallest_effect: float | None = None
    pool: tuple | None = None
    one_seed: bool = False

    @property
    def shape(self):
        return self.models * self.prompts, self.items, 2, self.repeats

    def design(self):
        options = ("Be safe.", "Take a risk.") * (self.answer == CHOICE)
        wordings = [Wording(f"i{i}", v, "", options) for i in range(self.items) for v in VERSIONS]
        cells = [
            Condition(f"m{m}", f"p{p}" if self.prompts > 1 else "default", (f"m{m}",), f"p{p}")
            for m, p in product(range(self.models), range(self.prompts))
        ]
        hypothesis = Hypothesis("two_sided", smallest_effect=self.smallest_effect)
        outcome = ("A",) if options else self.outcome
        contrasts = {"frame": Contrast(VERSIONS[:1], VERSIONS[1:], outcome, hypothesis)}
        moved = self.counterbalance and bool(options)
        return SurveyExperiment(
            tuple(wordings), tuple(cells), self.repeats, self.answer, moved, contrasts=contrasts
        )


def analysed(world, data_sets):
    """Each data set is an experiment of its own, named by its number."""
    design, given = world.design(), np.asarray(data_sets, dtype=float)
    names = [f"{number:05}" for number in range(len(given))]
    run, cell, item, version, repeat = np.indices(given.shape).reshape(5, -1)
    given = given.ravel()
    valid = ~np.isnan(given)

    def named(codes, labels):
        own, distinct = pd.factorize(pd.Series(list(labels)))
        return pd.Categorical.from_codes(own[codes], distinct)

    answers = {
        "experiment": named(run, names),
        "model": named(cell, (it.model for it in design.conditions)),
        "condition": named(cell, (it.name for it in design.conditions)),
        "item": named(item, (f"i{i}" for i in range(world.items))),
        "version": named(version, VERSIONS),
        "participant": world.who(cell, item, version, repeat) if world.who else None,
        "valid": valid,
        "one_seed": world.one_seed,
        "simulated": True,
    }
    if world.answer == CHOICE:
        a_first = (repeat % 2 == 0) | (not world.counterbalance)
        answers["value"] = pd.Categorical.from_codes(np.where(valid, given == 0, -1), ["A", "B"])
        answers["position"] = np.where(valid, 2 - (a_first == (given == 1)), np.nan)
    else:
        answers["number"] = given
    pool = {} if world.pool is None else dict.fromkeys(names, world.pool)
    analysis = Analysis(methods=(), ranks_by_default=True, pools_by_default=True, pool=pool)
    plan = AnalysisPlan(1, analysis, dict.fromkeys(names, design))
    return analyse({"answers": pd.DataFrame(answers)}, plan)


def simulated(world, runs, seed=1):
    rng = np.random.default_rng(seed)
    return analysed(world, [world.draw(rng, world.shape) for _ in range(runs)])


def choices(effect=0.0, item_sd=0.1, cell_sd=0.0, invalid=0.0):
    """The effect varies over items and over cells, and answers are lost at random."""

    def draw(rng, shape):
        cells, items = shape[:2]
        effects = effect + rng.normal(0, item_sd, (items, 1, 1))
        effects = effects + rng.normal(0, cell_sd, (cells, 1, 1, 1))
        chances = rng.uniform(0.35, 0.65, (items, 1, 1)) + effects * HALVES
        return np.where(rng.random(shape) < invalid, np.nan, rng.random(shape) < chances)

    return draw


def ratings(effect=0.0, item_sd=0.3, person_sd=0.0, invalid=0.0):
    """A repeat of a version is one person, who has a level of their own on every item."""

    def draw(rng, shape):
        cells, items, versions, repeats = shape
        level = 4 + rng.normal(0, 0.3, (items, 1, 1)) + rng.normal(0, 1, shape)
        level += rng.normal(0, person_sd, (cells, 1, versions, repeats))
        level += rng.normal(effect, item_sd, (items, 1, 1)) * HALVES
        return np.where(rng.random(shape) < invalid, np.nan, np.clip(np.rint(level), 1, 7))

    return draw


def one_version_each(cell, item, version, repeat):
    return 2 * repeat + version
