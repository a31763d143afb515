"""The least p-value that a permutation test could give a design. `check` uses this too."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from math import exp, lgamma, log


def least_p(members: Iterable[tuple[Hashable, Hashable, bool]]) -> float:
    """Each member is its story, its unit and whether it is focal.

    The test shuffles units within a story, and swaps the sides of a unit that has both. The most
    extreme data are one of these arrangements, or two if the sides can be exchanged whole. So two
    units against two give p = 2/6 at best, and three against four give 1/35.
    """
    sides: dict[Hashable, dict[Hashable, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for story, unit, focal in members:
        sides[story][unit].append(focal)
    log_ways, mirrored = 0.0, True
    for units in sides.values():
        kinds = Counter((sum(own), len(own) - sum(own)) for own in units.values())
        if not all(map(any, zip(*kinds, strict=True))):
            continue
        log_ways += lgamma(len(units) + 1) - sum(lgamma(count + 1) for count in kinds.values())
        log_ways += log(2) * sum(count for kind, count in kinds.items() if all(kind))
        mirrored &= all(all(kind) or kinds[kind[::-1]] == count for kind, count in kinds.items())
    return min(1.0, (2 if mirrored else 1) * exp(-log_ways))
