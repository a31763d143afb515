"""Which whole outputs people get, and the chance that each had."""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from retold.checking.records import Output
from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.kinds.chain.sheets.outputs import fingerprint

# A coder's errors lean one way within an output, so fewer in a stratum show too little of them.
FEWEST_OUTPUTS = 5


class Draw(Struct, frozen=True):
    """A simple random sample from one experiment, model, condition and story."""

    # Names the random order. Draws that share it are nested; others are independent.
    order: str
    # The fingerprints of every output that could have been drawn.
    population: tuple[str, ...]
    size: int
    inclusion_probability: float


def draw_sample(
    outputs: Iterable[Output], sample: int | float | None, seed: int
) -> tuple[list[Output], list[Draw]]:
    """A stratified sample of so many outputs, or of such a fraction, or all of them.

    A stratum's random order depends on the seed and on all of its outputs. So while they stay
    the same, a larger sample contains a smaller one; once they change, a draw is independent.
    """
    strata: dict[tuple[str, ...], list[Output]] = defaultdict(list)
    for output in sorted(outputs):
        strata[output.stratum].append(output)
    sizes = allocate([len(members) for members in strata.values()], sample)
    chosen, draws = [], []
    for members, size in zip(strata.values(), sizes, strict=True):
        population = tuple(fingerprint(output) for output in members)
        salt = digest([seed, population])
        order = sorted(zip((digest([salt, name]) for name in population), members, strict=True))
        chosen += [output for _, output in order[:size]]
        draws.append(Draw(salt[:16], population, size, size / len(members)))
    return chosen, draws


def allocate(populations: Sequence[int], sample: int | float | None) -> list[int]:
    """Sizes in proportion to the strata, with at least one from each."""
    total = sum(populations)
    if sample is None:
        return list(populations)
    if not (0 < sample <= 1 if isinstance(sample, float) else sample > 0):
        fix = "Give a number of outputs, such as 30, or a fraction, such as 0.2."
        raise RetoldError(Problem(f"A sample of {sample} is not possible.", fix))
    if isinstance(sample, float):
        sample = max(math.ceil(round(sample * total, 9)), len(populations))
    if sample < len(populations):
        cause = (
            f"A sample of {sample} cannot cover all {len(populations)} combinations of "
            "experiment, model, condition and story."
        )
        raise RetoldError(Problem(cause, f"Sample at least {len(populations)}."))
    sizes = [1] * len(populations)
    shares = [(1 / population, place) for place, population in enumerate(populations)]
    heapq.heapify(shares)
    for _ in range(min(sample, total) - len(sizes)):
        place = shares[0][1]
        sizes[place] += 1
        heapq.heapreplace(shares, (sizes[place] / populations[place], place))
    return sizes


def enough_outputs(populations: Sequence[int]) -> int:
    """The smallest sample that gives every stratum its fewest outputs, or all that it has."""

    def suffices(sample: int) -> bool:
        sizes = zip(allocate(populations, sample), populations, strict=True)
        return all(size >= min(FEWEST_OUTPUTS, population) for size, population in sizes)

    return bisect_left(range(sum(populations)), True, lo=len(populations), key=suffices)


def inclusion_probabilities(draws: Iterable[Draw]) -> dict[str, float]:
    """The chance of being in at least one of the draws, by fingerprint."""
    by_size = sorted(draws, key=lambda draw: draw.size)
    largest = {draw.order: draw for draw in by_size}
    chances: dict[str, float] = defaultdict(float)
    for draw in largest.values():
        for name in draw.population:
            chances[name] += (1 - chances[name]) * draw.inclusion_probability
    return dict(chances)
