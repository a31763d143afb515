"""Simulated surveys whose truth is known, taken through the real analysis many at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from msgspec import structs

from retold.kinds.survey.contrasts import Contrast
from retold.kinds.survey.design import AnswerKind, FollowUp, SurveyExperiment, Wording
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
    # If given, it stands in for gain against loss.
    contrast: Contrast | None = None
    # The versions are the combinations of these levels. The factor `turn` gives turns.
    factors: tuple = (("version", VERSIONS),)
    # The items take turns at this factor's levels, and the other draws are not used.
    between: str = ""
    # Whether the last model is a table of people.
    people: bool = False
    methods: tuple = ()

    @property
    def shape(self):
        return (
            (self.models - self.people) * self.prompts + self.people,
            self.items,
            len(self.versions),
            self.repeats,
        )

    @property
    def versions(self):
        return list(product(*([(name, it) for it in own] for name, own in self.factors)))

    @property
    def turns(self):
        return dict(self.factors).get("turn", ())

    def has(self, item, version):
        own = dict(self.factors).get(self.between)
        return not own or dict(version)[self.between] == own[item % len(own)]

    def name(self, version):
        return "default" if self.turns else ", ".join(level for _, level in version)

    def design(self):
        options = ("Be safe.", "Take a risk.") * (self.answer == CHOICE)
        wordings = dict.fromkeys(
            Wording(
                f"i{i}", self.name(v), "", options, () if self.turns else v, "A" * bool(options)
            )
            for i, v in product(range(self.items), self.versions)
            if self.has(i, v)
        )
        cells = [
            Condition(f"m{m}", f"p{p}" if self.prompts > 1 else "default", (f"m{m}",), f"p{p}")
            for m, p in product(range(self.models - self.people), range(self.prompts))
        ] + [Condition("people", "default", ("people",))] * self.people
        hypothesis = Hypothesis("two_sided", smallest_effect=self.smallest_effect)
        contrast = self.contrast or Contrast(VERSIONS[:1], VERSIONS[1:])
        outcome = contrast.outcome or (("A",) if options else self.outcome)
        return SurveyExperiment(
            tuple(wordings),
            tuple(cells),
            self.repeats,
            self.answer,
            self.counterbalance and bool(options),
            contrasts={"frame": structs.replace(contrast, outcome=outcome, hypothesis=hypothesis)},
            recorded={"people": ()} if self.people else {},
            factors=("version",) if self.turns else tuple(dict(self.factors)),
            then=tuple(FollowUp(it, "") for it in self.turns[1:]),
        )


def analysed(world, data_sets):
    """Each data set is an experiment of its own, named by its number."""
    design, given = world.design(), np.asarray(data_sets, dtype=float)
    names = [f"{number:05}" for number in range(len(given))]
    asked = np.array([[world.has(i, v) for v in world.versions] for i in range(given.shape[2])])
    asked = np.broadcast_to(asked[..., None], given.shape)
    (run, cell, item, version, repeat), given = np.nonzero(asked), given[asked]
    valid = ~np.isnan(given)

    def named(codes, labels):
        own, distinct = pd.factorize(pd.Series(list(labels)))
        return pd.Categorical.from_codes(np.where(codes < 0, -1, own[codes]), distinct)

    answers = {
        "experiment": named(run, names),
        "model": named(cell, (it.model for it in design.conditions)),
        "condition": named(cell, (it.name for it in design.conditions)),
        "item": named(item, (f"i{i}" for i in range(world.items))),
        "version": named(version, map(world.name, world.versions)),
        "turn": named(version, world.turns) if world.turns else None,
        "repeat": repeat,
        "participant": named(*pd.factorize(world.who(cell, item, version, repeat)))
        if world.who
        else None,
        "valid": valid,
        "one_seed": world.one_seed,
        "simulated": True,
    }
    if world.answer == CHOICE:
        a_first = (repeat % 2 == 0) | (not world.counterbalance)
        answers["value"] = pd.Categorical.from_codes(np.where(valid, given == 0, -1), ["A", "B"])
        answers["position"] = np.where(valid, 2 - (a_first == (given == 1)), np.nan)
        answers["correct"] = pd.arrays.BooleanArray(given == 1, ~valid)
    else:
        answers["number"] = given
    pool = {} if world.pool is None else dict.fromkeys(names, world.pool)
    analysis = Analysis(
        "lme4", world.methods, ranks_by_default=True, pools_by_default=True, pool=pool
    )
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


def shifted(means, sd, answer=CHOICE, person_sd=0.0, cell_sd=0.0):
    """Each version has its mean, a share or a rating, and each item strays from it by `sd`.

    `means` broadcasts to cells by items by versions. Each repeat, and each cell, may stray too.
    """

    def draw(rng, shape):
        cells, items, versions, repeats = shape
        # Wordings share their items' deviations, and models do not.
        apart = 1 if np.any(cell_sd) else cells
        level = np.asarray(means) + rng.normal(0, sd, (apart, items, versions))
        level = level + rng.normal(0, sd, (items, 1)) + rng.normal(0, cell_sd, (cells, 1, versions))
        level = level[..., None] + rng.normal(0, 1, (cells, 1, versions, repeats)) * person_sd
        if answer == CHOICE:
            return rng.random(shape) < level
        return np.clip(np.rint(level + rng.normal(0, 1, shape)), 1, 7)

    return draw


def in_logits(means, sd=0.7):
    """Items differ in their log odds, alike in every version."""

    def draw(rng, shape):
        level = np.asarray(means)[:, None] + rng.normal(0, sd, (shape[1], 1, 1))
        return rng.logistic(level, 1, shape) > 0

    return draw


ONE_VERSION = (("version", ("default",)),)
TWO_BY_TWO = (("frame", VERSIONS), ("stakes", ("high", "low")))
THREE_LEVELS = (("stakes", ("low", "middle", "high")),)
TWO_TURNS = (("turn", ("first", "second")),)
INTERACTION, TREND = Contrast(interaction=TWO_BY_TWO), Contrast(trend=THREE_LEVELS)
ABOVE_CHANCE = Contrast(outcome=("correct",), against=0.5)
MODELS = Contrast(("m0",), ("m1",), factor="model")
WITH_PEOPLE = Contrast(("m0",), ("people",), factor="model")
STAKES = Contrast(("high",), ("low",), factor="stakes")
TURNS = Contrast(("second",), ("first",), ("correct",), factor="turn")


def only_people(cell, item, version, repeat):
    return np.where(cell == cell.max(), repeat, np.nan)


def every_item(cell, item, version, repeat):
    return repeat
