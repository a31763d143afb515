"""How often the conclusion about a game or a population is wrong, and how often an effect is found.

./run python benchmarks/games.py [--runs 500] [--only WORDS]

Games are simulated move by move, and each one's value goes through the study's own test.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.statistics.over_units import tested
from retold.statistics.pooling import UnitValues, pooled_test
from retold.statistics.t_tests import Scale
from retold.study.reach import Units

ALPHA, ROUNDS, AGENTS, MEMORY = 0.05, 10, 24, 5


def games(rng, count, bias=0.0, habit=2.0, spread=1.0):
    """Games by rounds, with 1 for J. A player has a bias of its own, and repeats its last move."""
    own, last = bias + rng.normal(0, spread, count), np.zeros(count)
    moves = np.empty((count, ROUNDS))
    for at in range(ROUNDS):
        moves[:, at] = rng.random(count) < expit(own + habit * last)
        last = 2 * moves[:, at] - 1
    return moves


def populations(rng, count, bias=0.0, later_bias=0.0, imitation=6.0, rounds=15):
    """Each agent's first move and its last, as populations by agents."""
    seen, rows = [], np.arange(count)[:, None]
    for at in range(rounds):
        pull = later_bias + imitation * np.mean(seen[-MEMORY:], axis=0) if seen else 0
        moves = 1.0 * (rng.random((count, AGENTS)) < expit(bias + pull))
        order, met = rng.random((count, AGENTS)).argsort(axis=1), np.empty_like(moves)
        met[rows, order] = moves[rows, order[:, np.arange(AGENTS) ^ 1]]
        seen.append(2 * met - 1)
        if at == 0:
            first = moves
    return first, moves


def side(moves, baseline=0.0, low=0, high=1):
    """One group of units. A missing move is NaN."""
    lost = np.isnan(moves)
    ends = [np.where(lost, end, moves).mean(axis=1) - baseline for end in (low, high)]
    means = np.ma.masked_invalid(moves).mean(axis=1).filled(np.nan)
    return [pd.DataFrame({"mean": means, "least": ends[0], "most": ends[1], "baseline": baseline})]


def result_of(sides, moves=ROUNDS, **units):
    units = {"step": 1 / moves, "factor": "partner" if sides[1:] else "", **units}
    return tested(sides, Units("units", 0, "", **units), ALPHA)


def level(rng, count, against=0.5, **how):
    return result_of([side(games(rng, count, **how))], against=against)


def payoffs(rng, count):
    """Against a partner who always plays J."""
    sides = [side(10 - 2 * games(rng, count), high=10) for _ in range(2)]
    return result_of(sides, high=10, step=2 / ROUNDS)


def partners(rng, count, bias=0.0, **how):
    return result_of([side(games(rng, count, bias, **how)), side(games(rng, count))])


def lost_moves(rng, count):
    """With one partner, a fifth of the F's cannot be read."""
    moves = games(rng, count)
    ended = ((moves == 0) & (rng.random(moves.shape) < 0.2)).cumsum(axis=1) > 0
    return result_of([side(np.where(ended, np.nan, moves)), side(games(rng, count))])


def late(rng, count):
    moves = games(rng, count)
    return result_of([side(moves[:, -3:], moves[:, :3].mean(axis=1))], 3, baseline="early")


def wordings(rng, count):
    """The partner's effect has an SD of 1 logit over five wordings."""
    cells = [partners(rng, count, bias) for bias in rng.normal(0, 1, 5)]
    table = np.where(np.eye(5), [it.estimate for it in cells], np.nan)
    errors = np.array([(it.se, it.df) for it in cells])
    scale = Scale(-1, 1, 1 / ROUNDS / count / 10, reached=False)
    return pooled_test(table, ALPHA, UnitValues([], table, scale), [np.arange(5)], errors, "games")


def alone(rng, count, **how):
    first, last = populations(rng, count, **how)
    return result_of([side(last, first.mean(axis=1))], AGENTS, baseline="alone")


def two_models(rng, count):
    return result_of([side(populations(rng, count)[1]) for _ in range(2)], AGENTS)


def halves(rng, count):
    return result_of([side(populations(rng, count)[1])], AGENTS, against=0.5)


def rows():
    """Each row's name, its study, and its true effect."""
    rng, fixed = np.random.default_rng(0), {"habit": 20, "spread": 0}
    yield "A level; 30 games", partial(level, count=30), 0
    for count in (4, 8):
        yield (
            f"A level; {count} games, each wholly one way",
            partial(level, count=count, **fixed),
            0,
        )
    mostly = partial(level, count=20, against=0.9, bias=np.log(9), **fixed)
    yield "A level of 90%; 20 games, each wholly one way", mostly, 0
    yield "Two partners; 10 games each", partial(partners, count=10), 0
    yield (
        "Two partners, one with a wider spread; 30 games",
        partial(partners, count=30, spread=4),
        0,
    )
    yield "Two models' payoffs; 10 games each", partial(payoffs, count=10), 0
    yield "One side loses a fifth of its F's; 30 games", partial(lost_moves, count=30), 0
    yield "Late rounds against early; 20 games", partial(late, count=20), 0
    yield "Two partners, pooled over 5 wordings; 10 games", partial(wordings, count=10), 0
    for count in (5, 20):
        yield f"{count} populations against agents alone", partial(alone, count=count), 0
    biased = partial(alone, count=20, bias=1, imitation=0, rounds=2)
    yield "20 populations whose agents like M, and ignore each other", biased, 0
    yield "10 populations against 50%", partial(halves, count=10), 0
    yield "Two models; 10 populations each", partial(two_models, count=10), 0
    true = games(rng, 100_000, 1).mean() - 0.5
    yield "Planted: 1 logit with one partner; 30 games", partial(partners, count=30, bias=1), true
    true = populations(rng, 10_000, later_bias=0.75)[1].mean() - 0.5
    planted = partial(alone, count=20, later_bias=0.75)
    yield "Planted: 0.75 logits once there is a history; 20 populations", planted, true


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    print("| Study | True effect | Mean estimate | Significant | Found | Coverage |")
    print("|---|--:|--:|--:|--:|--:|")
    for number, (name, study, true) in enumerate(rows()):
        if given.only in name:
            rng = np.random.default_rng(number)
            results = pd.DataFrame([study(rng).row() for _ in range(given.runs)])
            significant = (results["p"] <= ALPHA) & (results["least_p"] <= ALPHA)
            found = significant & (results["caution"] == "")
            covered = (results["ci_low"] <= true) & (true <= results["ci_high"])
            shares = " | ".join(f"{it.mean():.1%}" for it in (significant, found, covered))
            print(f"| {name} | {true:.2f} | {results['estimate'].mean():z.2f} | {shares} |")


if __name__ == "__main__":
    main()
