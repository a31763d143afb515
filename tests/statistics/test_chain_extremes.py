"""Stronger data never weaken a chain's conclusion, and no interval leaves its scale."""

import numpy as np
import pytest

from retold.kinds.chain.analysis.measures.attractors import attractor
from retold.kinds.chain.analysis.measures.comparing import change, difference
from support.deciding import compared, course, decided, halves, places, retold, sides_of, word

STRENGTH = {"not_estimable": 0, "not_supported": 0, "inconclusive": 1, "supported": 2}
# How far each value is moved toward the end of the scale that the effect points to.
SHARES = (0, 0.3, 0.6, 0.9, 1)


def assert_never_weaker(rows, most):
    strengths = [STRENGTH[word(row)] * (row["estimate"] > 0) for row in rows]
    assert strengths == sorted(strengths) and strengths[-1] == 2, [word(row) for row in rows]
    for row in rows:
        assert np.isnan(row["p"]) or -most <= row["ci_low"] <= row["estimate"] + 1e-9
        assert np.isnan(row["p"]) or row["estimate"] - 1e-9 <= row["ci_high"] <= most


def design(rng, stories):
    focal = halves(stories, *rng.integers(6, 16, 2))
    order = np.concatenate([np.linspace(0, 1, side.sum()) for side in (focal[0], ~focal[0])])
    sides = sides_of(focal, places(np.tile(order, (stories, 1))))
    return sides, retold(rng.normal(rng.uniform(-2, 2), 1.5, focal.shape), rng)


def moved(kept, toward, share):
    return kept + share * (toward[:, None, None] - kept)


@pytest.mark.parametrize("method", ["propositions", "adjusted", "stories"])
@pytest.mark.parametrize("seed", range(8))
def test_an_effect(method, seed):
    rng = np.random.default_rng(seed)
    sides, kept = design(rng, 3 if method == "stories" else 1 + seed % 2)
    data = (moved(kept, sides.members.focal, share) for share in SHARES)
    assert_never_weaker([decided(sides, rng, it, primary_method=method) for it in data], 1)


@pytest.mark.parametrize("seed", range(8))
def test_an_effect_between_conditions(seed):
    rng = np.random.default_rng(seed)
    sides, kept = design(rng, (1, 4)[seed % 2])
    other, focal = rng.permuted(kept, axis=0), sides.members.focal
    rows = [compared(sides, rng, moved(kept, focal, it), moved(other, ~focal, it)) for it in SHARES]
    assert_never_weaker(rows, 2)


@pytest.mark.parametrize("stories", [1, 4, 9])
@pytest.mark.parametrize("seed", range(4))
def test_a_rating(stories, seed):
    rng = np.random.default_rng(seed)
    first, last = rng.integers(1, 8, (2, stories, 5))
    changes, differences = [], []
    for share in SHARES:
        low, high = first + share * (1 - first), last + share * (7 - last)
        changes.append(change(course(low, high, limits=(1, 7)), 0, 1, 0.05).row())
        sides = (course(it, limits=(1, 7)) for it in (high, low))
        differences.append(difference(*sides, None, 0, 0.05).row())
    assert_never_weaker(changes, 6)
    assert_never_weaker(differences, 6)


@pytest.mark.parametrize("seed", range(20))
def test_an_attractor_stays_on_its_scale(seed):
    rng = np.random.default_rng(seed)
    start, slope = rng.random((6, 1)), rng.uniform(0.5, 1)
    steps = [start * slope**step + rng.normal(0, 0.03, (6, 3)) for step in range(5)]
    row = attractor(course(*np.clip(steps, 0, 1), limits=(0, 1)), 0.05)
    assert 0 <= row["strength_low"] <= row["strength"] <= row["strength_high"] <= 1
    if "position" in row:
        assert 0 <= row["position_low"] <= row["position"] <= row["position_high"] <= 1
