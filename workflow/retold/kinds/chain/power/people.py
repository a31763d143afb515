"""People's check of the automatic coder: how it is simulated, and how many decisions it needs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import ceil

import numpy as np
from scipy.special import ndtri

from retold.kinds.chain.analysis.states import member_weights
from retold.kinds.chain.power.retelling import Design, Retelling, coder_probabilities, draw
from retold.kinds.chain.sheets.allocation import hedged
from retold.kinds.chain.sheets.pair_sampling import chances_in_proportion, draw_along
from retold.statistics.estimate import Estimate, Floats

# The power that is aimed at. It leaves room for 80% if the assumptions are a little off.
AIM = 0.85
# Where that is out of reach, the sample may add this share to the variance: 7% to the interval.
TOLERATED = 0.15
# For each test in each cell. A check takes 20, and a draw may give a few less than its share.
FEWEST = 30
# The variances are read from as many data sets as hold this many propositions, within these limits.
PROPOSITIONS, FEWEST_SETS, MOST_SETS = 6000, 4, 24
ROUND_TO = 10


def checked(kept: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """The coder's probabilities, corrected by a faultless person's `design.decisions`."""
    guessed = coder_probabilities(kept, design.members, rng).ravel()
    chances = chances_in_proportion(_sizes(design, guessed), design.decisions)
    member = np.arange(len(guessed)) // kept[0].size
    drawn = draw_along(chances, member, rng, guessed)
    guessed[drawn] += (kept.ravel() - guessed)[drawn] / chances[drawn]
    return guessed.reshape(kept.shape)


def decisions_needed(
    design: Design,
    model: Retelling,
    effect: float,
    level: float,
    trial: Callable[[Design, np.random.Generator], Estimate],
) -> float:
    """On this contrast in one cell, to find the `effect` at the p-value `level`.

    A sample of n adds a / n − b to the variance that the effect has with full coding.
    """
    rng, exact = np.random.default_rng(0), replace(design, miscoded=False, decisions=0)
    sets = min(max(PROPOSITIONS // len(design.members), FEWEST_SETS), MOST_SETS)
    errors = np.array([trial(exact, rng).se for _ in range(sets)])
    if not (errors > 0).any():
        return 0
    full = float(np.mean(errors[errors > 0] ** 2))
    room = max(TOLERATED * full, (effect / (ndtri(AIM) - ndtri(level / 2))) ** 2 - full)
    a = b = 0.0
    for _ in range(sets):
        kept = draw(design, model, rng)
        guessed = coder_probabilities(kept, design.members, rng).ravel()
        sizes, squares = _sizes(design, guessed), (_weights(design) * (kept.ravel() - guessed)) ** 2
        a += sizes.sum() * (squares[sizes > 0] / sizes[sizes > 0]).sum() / sets
        b += squares.sum() / sets
    return a / (room + b)


def rounded(decisions: float) -> int:
    return ROUND_TO * ceil(decisions / ROUND_TO)


def sample_sizes(designs: Mapping[str, Design]) -> tuple[dict[str, float], float]:
    """In one cell, how much of a sample falls on each contrast, and on all of them together.

    They are in the units that the export shares a sample out by. A proposition may serve several.
    """
    if not designs:
        return {}, 0.0
    listed = len(next(iter(designs.values())).stories)
    weights = {
        name: np.bincount(it.members.row, np.abs(member_weights(it.members)), listed)
        for name, it in designs.items()
    }
    together = np.sqrt(sum(own**2 for own in weights.values()))
    return {name: float(together @ (own > 0)) for name, own in weights.items()}, together.sum()


def _weights(design: Design) -> Floats:
    outputs = design.chains * design.steps
    return np.repeat(member_weights(design.members) / outputs, outputs)


def _sizes(design: Design, guessed: Floats) -> Floats:
    return np.abs(_weights(design)) * hedged(np.sqrt(guessed * (1 - guessed)))
