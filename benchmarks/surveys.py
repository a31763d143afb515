"""How often a survey's conclusion is wrong, and what its safeguards cost in power.

./run python benchmarks/surveys.py [--runs 500] [--only WORDS] [--designs]

Simulated answers go through the study's own analysis, to the word in `effects.conclusion`.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from retold.kinds.survey import analysis
from support.survey_worlds import (
    ABOVE_CHANCE,
    CHOICE,
    HALVES,
    INTERACTION,
    MODELS,
    NUMBER,
    ONE_VERSION,
    RATING,
    STAKES,
    THREE_LEVELS,
    TREND,
    TURNS,
    TWO_BY_TWO,
    TWO_TURNS,
    WITH_PEOPLE,
    World,
    choices,
    every_item,
    in_logits,
    one_version_each,
    only_people,
    ratings,
    shifted,
    simulated,
)

ALPHA = 0.05


def flipping(share, items):
    """This share of items goes from never to always, and the others never move."""

    def draw(rng, shape):
        return np.broadcast_to((rng.random((items, 1, 1)) < share) * (HALVES > 0), shape)

    return World(draw, items, smallest_effect=share)


def opposite_lost(share):
    def draw(rng, shape):
        answers = choices()(rng, shape)
        return np.where((answers == (HALVES < 0)) & (rng.random(shape) < share), np.nan, answers)

    return draw


def pull_of_first(counterbalanced):
    def draw(rng, shape):
        a_first = (np.arange(shape[3]) % 2 == 0) | (not counterbalanced)
        first = expit(0.5 + 0.8 * (HALVES > 0) + rng.normal(0, 0.3, (shape[1], 1, 1)))
        return (rng.random(shape) < first) == a_first

    return draw


def copies(rng, shape):
    return np.broadcast_to(rng.random((*shape[:3], 1)) < 0.5, shape)


def on_many_scales(effect):
    def draw(rng, shape):
        sizes = 10 ** rng.uniform(0, 6, (shape[1], 1, 1))
        return sizes * np.exp(rng.normal(0, 0.5, shape) + effect * HALVES)

    return draw


def people_who_differ(rng, shape):
    """Everyone answers both versions of every item, and has an effect of their own."""
    own = rng.normal(0, 0.7, shape[3]) * HALVES
    return np.clip(np.rint(4 + own + rng.normal(0, 1, shape)), 1, 7)


PEOPLE = World(ratings(person_sd=0.7), repeats=30, answer=RATING, who=one_version_each)
WITHIN = replace(PEOPLE, draw=people_who_differ, who=lambda cell, item, version, repeat: repeat)
NO_EFFECT = {
    "Choices; 4 items": World(choices(), 4),
    "Choices; 8 items": World(choices()),
    "Ratings; 8 items": World(ratings(), answer=RATING),
    "One item, with choices": World(choices(item_sd=0), 1),
    "One item, with ratings": World(ratings(item_sd=0), 1, answer=RATING),
    "Numbers on different scales; 8 items": World(on_many_scales(0), answer=NUMBER),
    "30 people a version answer every item; 8 items": PEOPLE,
    "The same; 20 items": replace(PEOPLE, items=20),
    "30 people answer both versions, and differ in the effect; 20 items": replace(WITHIN, items=20),
    "Each version loses 30% of opposite answers": World(opposite_lost(0.3)),
    "Each loses 10%; 40 items": World(opposite_lost(0.1), 40),
    "One version strengthens the pull of the first option": World(pull_of_first(True)),
    "The same, with `counterbalance: false`": World(pull_of_first(False), counterbalance=False),
    "One item, and 20 copies under one seed": World(copies, 1, one_seed=True),
    "8 items, and 20 copies under one seed": World(copies, one_seed=True),
    "Pooled: 5 wordings that differ in the effect": World(choices(cell_sd=0.1), prompts=5),
    "Pooled: 10 such wordings": World(choices(cell_sd=0.1), prompts=10),
}
TWO_MODELS = {
    "Two models are compared; 8 items": World(choices(), models=2),
    "Two groups of people are compared; 20 items": replace(PEOPLE, items=20, models=2),
}
RARE = {
    "One item in ten flips wholly; 8 items": flipping(0.1, 8),
    "One in ten flips; 20 items": flipping(0.1, 20),
    "One in twenty flips; 50 items": flipping(0.05, 50),
    "Nine in ten flip; 8 items": flipping(0.9, 8),
}
EFFECT = {
    "20 points; 8 items": World(choices(0.2)),
    "The same, with 5% invalid at random": World(choices(0.2, invalid=0.05)),
    "20 points; 16 items, with 5% invalid at random": World(choices(0.2, invalid=0.05), 16),
    "30 points; 8 items, with 5% invalid at random": World(choices(0.3, invalid=0.05)),
    "1 rating point; 8 items": World(ratings(1), answer=RATING),
    "The same rating, with 5% invalid at random": World(ratings(1, invalid=0.05), answer=RATING),
    "100 points; 4 items": World(lambda rng, shape: np.broadcast_to(HALVES > 0, shape), 4),
    "Numbers on different scales, 25% higher": World(on_many_scales(0.22), answer=NUMBER),
    "The same, with `outcome: mean`": World(on_many_scales(0.22), answer=NUMBER, outcome=("mean",)),
    "Pooled: 12 wordings share 15 points": World(choices(0.15), prompts=12),
    "The same cells, with `pool: []`": World(choices(0.15), prompts=12, pool=()),
}


def changing(effect):
    """A tenth of the conversations change their answer, and more of them from right to wrong."""

    def draw(rng, shape):
        first = rng.random((*shape[:2], 1, shape[3])) < 0.5
        flips = rng.random(first.shape) < np.where(first, 0.1 - 2 * effect, 0.1)
        return np.concatenate([first, first ^ flips], axis=2)

    return draw


def cells(*values):
    return np.array(values)[:, None, None]


def plain(draw, contrast, items=20, repeats=10, **more):
    return World(draw, items, repeats, contrast=contrast, **{"factors": ONE_VERSION} | more)


def rated(means, contrast, sd=0.3, person_sd=0.0, cell_sd=0.0, **more):
    draw = shifted(4 + np.asarray(means), sd, RATING, person_sd, cell_sd)
    return plain(draw, contrast, answer=RATING, **more)


def crossing(effect):
    """Both factors have an effect of their own too."""
    return np.array([1, -1, -1, 1]) * effect / 4 + np.array([2, 0, 0, -2]) / 4 * (0.2 + abs(effect))


def ceiling(effect, **more):
    """With no effect, each factor adds 1.5 to the log odds."""
    draw = in_logits([3 - effect, 1.5, 1.5, 0])
    return plain(draw, INTERACTION, factors=TWO_BY_TWO, **{"repeats": 20} | more)


FACTORIAL, POOL = {"factors": TWO_BY_TWO}, {"cell_sd": 0.2, "pool": ("prompt",), "repeats": 5}
PEOPLE_TOO = {"models": 2, "people": True, "who": only_people, "repeats": 30}
# Each design has the size of its planted effect, and its world for any effect.
DESIGNS = {
    "A level against chance": (0.15, lambda e: plain(shifted(0.5 + e, 0.1), ABOVE_CHANCE)),
    "The same; one item, 40 repeats": (
        0.25,
        lambda e: plain(shifted(0.5 + e, 0), ABOVE_CHANCE, 1, 40),
    ),
    "One model against another": (
        0.2,
        lambda e: plain(shifted(0.5 + cells(e, -e) / 2, 0.1), MODELS, models=2),
    ),
    "A model against 30 people": (
        0.6,
        lambda e: rated(cells(e, 0), WITH_PEOPLE, person_sd=cells(0, 0.7)[..., None], **PEOPLE_TOO),
    ),
    "30 respondents by items": (
        0.6,
        lambda e: rated(
            e * HALVES.T, None, person_sd=0.7, factors=World.factors, who=every_item, repeats=30
        ),
    ),
    "A factor between items": (
        0.6,
        lambda e: rated(e * np.array([1, 0, 1, 0]), STAKES, between="stakes", **FACTORIAL),
    ),
    "An interaction": (0.8, lambda e: rated(crossing(e), INTERACTION, **FACTORIAL)),
    "The same; one factor between items, with respondents": (
        1.2,
        lambda e: rated(
            crossing(e), INTERACTION, person_sd=0.5, between="stakes", who=every_item, **FACTORIAL
        ),
    ),
    "The same; one item, 40 repeats a cell": (
        1.2,
        lambda e: rated(crossing(e), INTERACTION, 0, items=1, repeats=40, **FACTORIAL),
    ),
    "A trend": (0.3, lambda e: rated(e * np.arange(-1, 2), TREND, factors=THREE_LEVELS)),
    "A later turn; one item, 60 conversations": (
        -0.2,
        lambda e: plain(changing(e), TURNS, 1, 60, factors=TWO_TURNS),
    ),
    "3 wordings, drawn from many": (
        0.5,
        lambda e: rated(e * HALVES.T, None, factors=World.factors, prompts=3, **POOL),
    ),
    "5 wordings, against 30 people": (
        0.7,
        lambda e: rated(
            cells(*[e] * 5, 0),
            WITH_PEOPLE,
            person_sd=cells(*[0] * 5, 0.7)[..., None],
            prompts=5,
            # If the people's mean strayed too, they would truly differ from the model.
            **POOL | PEOPLE_TOO | {"cell_sd": cells(*[0.2] * 5, 0)},
        ),
    ),
    "5 wordings, with a factor between items": (
        0.7,
        lambda e: rated(
            e * np.array([1, 0, 1, 0]), STAKES, between="stakes", prompts=5, **POOL, **FACTORIAL
        ),
    ),
}


def in_one_model(world, size, share=1.0):
    """The first model has an effect of this size on a share of the items. The second has none."""

    def draw(rng, shape):
        effects = cells(1, 0)[..., None] * size * (rng.random((shape[1], 1, 1)) < share) * HALVES
        if world.answer == CHOICE:
            return rng.random(shape) < 0.5 + effects
        return np.clip(np.rint(4 + effects + rng.normal(0, 0.5, shape)), 1, 7)

    return size * share, replace(world, draw=draw, models=2)


RATED = World(None, answer=RATING)
GAPS = {
    "20 points on every item; 8 items": in_one_model(World(None), 0.2),
    "One item in ten flips wholly; 8 items": in_one_model(World(None), 1, 0.1),
    "One in ten flips; 20 items": in_one_model(World(None, 20), 1, 0.1),
    "1 rating point on every item; 8 items": in_one_model(RATED, 1),
    "2 rating points on one item in three; 8 items": in_one_model(RATED, 2, 1 / 3),
    "4 rating points on one item in ten; 8 items": in_one_model(RATED, 4, 0.1),
    "The same; 20 items": in_one_model(replace(RATED, items=20), 4, 0.1),
}
# The effects are in log odds.
CEILINGS = {
    "Choices near a ceiling, with lme4": (1.5, lambda e: ceiling(e, methods=("glmm",))),
    "The same, without R": (1.5, ceiling),
    "The same; one item, 200 repeats a cell": (1.5, lambda e: ceiling(e, items=1, repeats=200)),
}


def share(flags) -> str:
    return f"{flags.mean():.1%}"


def covers(rows, truth: float) -> str:
    rows = rows.dropna(subset="ci_low")
    return share((rows["ci_low"] <= truth) & (truth <= rows["ci_high"])) if len(rows) else "no test"


def found(rows):
    return rows["conclusion"].isin(["supported", "opposite"])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--only", default="", help="Only the rows whose name holds these words")
    parser.add_argument("--designs", action="store_true", help="Only the first two tables")
    given = parser.parse_args()

    # The tables of means decide nothing, and would take most of the time.
    analysis.cell_means = analysis.side_means = lambda *given: ()

    def chosen(worlds):
        return [(name, it) for name, it in worlds.items() if given.only in name]

    def run(world, table="effects", fewer=1):
        # A study with many wordings takes as many times longer.
        rows = simulated(world, given.runs // fewer // (2 if world.prompts > 1 else 1))[table]
        return rows.query("primary") if table == "effects" else rows

    print("| Design | Supported, with no effect | Planted | Mean estimate | Covered | Supported |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (size, world) in chosen(DESIGNS):
        none, some = run(world(0)), run(world(size), fewer=4)
        recovered = f"{size:g} | {some['estimate'].mean():.2f} | {covers(some, size)}"
        print(f"| {name} | {share(found(none))} | {recovered} | {share(found(some))} |", flush=True)
    print("\n| No interaction in log odds | Significant | Supported | Supported, with one of 1.5 |")
    print("|---|--:|--:|--:|")
    for name, (size, world) in chosen(CEILINGS):
        fewer = 3 if world(0).methods else 1
        none, some = run(world(0), fewer=fewer), run(world(size), fewer=4 * fewer)
        rates = (none["p"] <= ALPHA, found(none), found(some))
        print(f"| {name} | {' | '.join(map(share, rates))} |", flush=True)
    if given.designs:
        return
    print("\n| No true effect | Significant | Supported | Interval covers 0 |\n|---|--:|--:|--:|")
    for name, world in chosen(NO_EFFECT):
        rows = run(world)
        print(
            f"| {name} | {share(rows['p'] <= ALPHA)} | {share(found(rows))} | {covers(rows, 0)} |"
        )
    for name, world in chosen(TWO_MODELS):
        rows = run(world, "survey_comparisons")
        print(f"| {name} | {share(rows['p'] <= ALPHA)} | | {covers(rows, 0)} |")
    print("\n| `smallest_effect` is the truth | `equivalent` | `larger` | Interval covers it |")
    print("|---|--:|--:|--:|")
    for name, world in chosen(RARE):
        rows = run(world)
        words = " | ".join(share(rows["equivalence"] == it) for it in ("equivalent", "larger"))
        print(f"| {name} | {words} | {covers(rows, world.smallest_effect)} |")
    print("\n| Only one of two models has an effect | Interval covers it | Width |\n|---|--:|--:|")
    for name, (size, world) in chosen(GAPS):
        rows = run(world, "survey_comparisons")
        print(f"| {name} | {covers(rows, size)} | {(rows.ci_high - rows.ci_low).mean():.2f} |")
    print("\n| A true effect | Significant | Supported |\n|---|--:|--:|")
    for name, world in chosen(EFFECT):
        rows = run(world)
        print(f"| {name} | {share(rows['p_holm'] <= ALPHA)} | {share(found(rows))} |")


if __name__ == "__main__":
    main()
