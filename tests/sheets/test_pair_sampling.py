import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.sheets.output_sampling import allocate, enough_outputs
from retold.kinds.chain.sheets.pair_sampling import (
    PairDraw,
    chances_in_proportion,
    combine,
    draw_along,
    importance,
    sampling_variance,
)

SIZES = st.lists(st.sampled_from([0, 1e-6, 0.01, 0.3, 1, 1, 50]), min_size=1, max_size=40)


@settings(derandomize=True, database=None, deadline=None)
@given(SIZES, st.integers(1, 45))
def test_chances_are_capped_and_a_draw_has_the_size_asked_for(sizes, count):
    sizes = np.array(sizes, dtype=float)
    chances, possible = chances_in_proportion(sizes, count), min(count, np.count_nonzero(sizes))
    assert chances.sum() == pytest.approx(possible)
    assert ((chances > 0) == (sizes > 0)).all()
    assert chances.max() <= 1
    if (free := (chances > 0) & (chances < 1)).any():
        assert np.ptp(np.log(chances[free] / sizes[free])) < 1e-6
    drawn = draw_along(chances, np.arange(len(sizes)) % 3, np.random.default_rng(count))
    assert len(set(drawn)) == possible
    assert chances[drawn].all()


def test_every_pair_weighs_one_on_average_through_top_ups_and_half_done_sheets():
    """The second wave also covers pairs that came later, and each depends on the one before."""
    rng, groups, weights = np.random.default_rng(1), np.arange(30) // 5, []
    sizes = np.tile([1.0, 2, 3, 4, 30], 6)
    for _ in range(3000):
        known, samples = np.zeros(30, dtype=bool), []
        for reach, count, back in ((20, 10, 5), (30, 12, 12), (30, 4, 3)):
            covered = np.arange(30) < reach
            chances = chances_in_proportion(sizes * covered * ~known, count)
            answered = rng.permutation(draw_along(chances, groups, rng))[:back]
            both = np.where(np.isin(np.arange(30), answered), chances * back / count, np.nan)
            samples.append(PairDraw(importance(reach, known.sum(), back), covered, known, both))
            known = known | ~np.isnan(both)
        weights.append(combine(samples)[0])
    assert np.mean(weights, axis=0) == pytest.approx(np.ones(30), abs=0.08)
    assert np.mean(weights) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("count", [20, 21, 60])
def test_sorting_by_the_guess_keeps_every_chance_and_never_costs_precision(count):
    """With 20, each group gets one decision, and a fixed start would take the same place in all."""
    rng, groups = np.random.default_rng(1), np.arange(300) // 15
    guesses, chances = rng.random(300), np.full(300, count / 300)
    errors = ((guesses > 0.5) - guesses) * np.where(groups < 10, 1, -1) + guesses
    shuffled, ordered = (
        [draw_along(chances, groups, rng, by) for _ in range(1000)] for by in (None, guesses)
    )
    assert np.bincount(np.hstack(ordered)) / 1000 == pytest.approx(chances, abs=0.045)
    before, after = (np.var([errors[it].sum() for it in draws]) for draws in (shuffled, ordered))
    assert after < before * (0.7 if count == 60 else 1.2)


def test_the_stated_variance_is_that_of_repeated_draws():
    rng = np.random.default_rng(1)
    errors, groups = rng.normal(size=400), np.arange(400) // 10
    chances = chances_in_proportion(rng.uniform(0.2, 1, 400) ** 2, 200)
    draws = [draw_along(chances, groups, rng) for _ in range(1000)]
    totals = [(errors / chances)[drawn].sum() for drawn in draws]
    stated = [sampling_variance((errors / chances)[drawn], chances[drawn]) for drawn in draws]
    assert np.mean(stated) == pytest.approx(np.var(totals), rel=0.15)


@pytest.mark.parametrize("populations", [[15, 15, 15], [3, 40], [2], [6, 60, 600]])
def test_the_sample_of_outputs_that_is_advised_is_the_least_that_serves(populations):
    def serves(sample):
        return (np.array(allocate(populations, sample)) >= np.minimum(5, populations)).all()

    assert serves(enough_outputs(populations))
    assert not serves(enough_outputs(populations) - 1)
