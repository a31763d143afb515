"""What a survey's contrast compares: every kind of contrast is a set of weights over levels."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from retold.study.reach import CELL_FACTORS, cell_level, place_between
from retold.study.records import Condition, Hypothesis

# The outcome that replaces each number by its rank among its item's answers.
RANK = "rank"
# The outcome that keeps each number as it is.
MEAN = "mean"
# The outcome that counts an answer if it is the item's key.
CORRECT = "correct"
# Factors whose levels are values within one conversation.
REPLY_FACTORS = ("turn", "measure")

# Factors, each with some of its levels.
Levels = tuple[tuple[str, tuple[str, ...]], ...]


class Term(NamedTuple):
    """One factor of a contrast. A side is one level, or several that are averaged."""

    factor: str
    sides: tuple[tuple[str, ...], ...]
    weights: tuple[float, ...]

    def side_of(self, level: str) -> int:
        return next(at for at, side in enumerate(self.sides) if level in side)


class Contrast(Struct, frozen=True, omit_defaults=True):
    # Levels of `factor`.
    focal: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    # The choices or codes that count as 1; or RANK, MEAN or CORRECT; or nothing, for the default.
    outcome: tuple[str, ...] = ()
    hypothesis: Hypothesis = Hypothesis()
    factor: str = "version"
    against: float | None = None
    interaction: Levels = ()
    trend: Levels = ()
    turn: str = "first"
    measure: str = ""
    # Only answers at these levels count.
    where: Levels = ()

    @property
    def terms(self) -> list[Term]:
        """A combination of their sides has the product of their weights.

        A trend's weights give the least-squares slope for one step: -0.5, 0 and 0.5 for three.
        """
        terms = [Term(it, ((one,), (other,)), (1, -1)) for it, (one, other) in self.interaction]
        for factor, levels in self.trend:
            steps = [at - (len(levels) - 1) / 2 for at in range(len(levels))]
            weights = tuple(it / sum(step**2 for step in steps) for it in steps)
            terms.append(Term(factor, tuple((it,) for it in levels), weights))
        if sides := tuple(filter(None, (self.focal, self.reference))):
            terms.append(Term(self.factor, sides, (1, -1)[: len(sides)]))
        return terms

    @property
    def named(self) -> dict[str, tuple[str, ...]]:
        """The levels that it uses, of each factor that it names."""
        return dict(self.where) | {it.factor: sum(it.sides, ()) for it in self.terms}

    @property
    def values(self) -> list[tuple[str, str]]:
        """The turn and the measure of each value that it takes from a conversation."""
        turns = self.named.get("turn", (self.turn,))
        return [(it, own) for it in turns for own in self.named.get("measure", (self.measure,))]

    @property
    def across_cells(self) -> list[Term]:
        return [it for it in self.terms if it.factor in CELL_FACTORS]

    def uses(self, cell: Condition) -> bool:
        named = self.named
        return all(cell_level(cell, it) in named[it] for it in CELL_FACTORS if it in named)

    def places(self, cells: Sequence[Condition]) -> dict[Condition, tuple[Condition, ...]]:
        """Each place in which it is tested, with the cells that give the answers.

        A contrast between cells has places of its own, such as the model "a vs b".
        """
        used, crossed = list(filter(self.uses, cells)), {it.factor for it in self.across_cells}
        if not crossed:
            return {cell: (cell,) for cell in used}
        groups = defaultdict(list)
        for cell in (it for it in used if it.prompt):
            groups[tuple(cell_level(cell, it) for it in CELL_FACTORS if it not in crossed)].append(
                cell
            )
        # Recorded answers have no prompt, so they meet the models in every condition.
        recorded = [it for it in used if not it.prompt]
        together = [(*own, *recorded) for own in list(groups.values()) or [[]]]
        sides = {it.factor: it.sides for it in self.across_cells}
        return {place_between(own[0], sides, cells): own for own in together if own}
