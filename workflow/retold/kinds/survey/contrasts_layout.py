"""Where a contrast falls in a design: which items, cells and turns stand on each of its sides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

from retold.kinds.survey.contrasts import CORRECT, RANK, REPLY_FACTORS, Contrast, Term
from retold.kinds.survey.design import AnswerKind, SurveyExperiment, Wording
from retold.study.analysis import Analysis
from retold.study.reach import CELL_FACTORS
from retold.study.records import Condition

SCALE = "scale"


def sheet_level(wording: Wording, factor: str) -> str:
    return wording.scale if factor == SCALE else wording.level(factor)


def in_sheet(factor: str) -> bool:
    return factor not in (*CELL_FACTORS, *REPLY_FACTORS)


@dataclass(frozen=True)
class Layout:
    """Each item gives one value: the weighted sum of its sides' means.

    A factor that varies between items splits them into groups, and the estimate is the weighted
    sum of the groups' mean values. With no such factor, there is one group.
    """

    design: SurveyExperiment
    contrast: Contrast
    # If given, no other item is used.
    among: Sequence[str] | None = None

    @cached_property
    def terms(self) -> list[Term]:
        return self.contrast.terms

    @cached_property
    def answer(self) -> AnswerKind:
        return self.design.answer_of(*self.contrast.values[0])

    @property
    def binary(self) -> bool:
        return self.answer.form in ("choice", "codebook") or self.contrast.outcome == (CORRECT,)

    @property
    def by_key(self) -> bool:
        return self.contrast.outcome == (CORRECT,) and CORRECT not in self.answer.labels

    @property
    def answers_item(self) -> bool:
        """Whether the items' options, keys and reversals apply to its answers."""
        return all(self.design.answers_item(*it) for it in self.contrast.values)

    @cached_property
    def candidates(self) -> dict[str, list[Wording]]:
        """By item, its wordings at the levels that the contrast names."""
        named = [it for it in self.contrast.named.items() if in_sheet(it[0])]
        found, keyed = defaultdict(list), self.by_key
        for it in self.design.wordings:
            if (it.key or not keyed) and all(sheet_level(it, name) in own for name, own in named):
                found[it.item].append(it)
        return found if self.among is None else {it: found[it] for it in self.among if it in found}

    def _sides_of(self, item: str, terms: list[Term]) -> set[tuple[int, ...]]:
        own = self.candidates[item]
        return {tuple(it.side_of(sheet_level(one, it.factor)) for it in terms) for one in own}

    @cached_property
    def between(self) -> list[Term]:
        """The factors of which each item has only one side."""
        return [
            term
            for term in self.terms
            if in_sheet(term.factor)
            and term.sides[1:]
            and all(len(self._sides_of(item, [term])) == 1 for item in self.candidates)
        ]

    @cached_property
    def items(self) -> list[str]:
        """Those that have every side of each factor that varies within items."""
        within = [it for it in self.terms if in_sheet(it.factor) and it not in self.between]
        count = prod(len(it.sides) for it in within)
        return sorted(it for it in self.candidates if len(self._sides_of(it, within)) == count)

    @cached_property
    def wordings(self) -> list[Wording]:
        return [wording for item in self.items for wording in self.candidates[item]]

    @cached_property
    def sides(self) -> list[tuple[int, ...]]:
        """Every combination of the terms' sides. A level that is tested alone has one."""
        return list(product(*(range(len(it.sides)) for it in self.terms)))

    @cached_property
    def weights(self) -> list[float]:
        """Each side's weight in the estimate."""
        return [prod(it) for it in product(*(term.weights for term in self.terms))]

    @cached_property
    def item_weights(self) -> list[float]:
        """Each side's weight in an item's value."""
        own = ([1] * len(it.sides) if it in self.between else it.weights for it in self.terms)
        return [prod(it) for it in product(*own)]

    @cached_property
    def groups(self) -> list[tuple[float, list[str]]]:
        """Each group's weight, and its items."""
        members = defaultdict(list)
        for item in self.items:
            members[self._sides_of(item, self.between).pop()].append(item)
        places = product(*(range(len(it.sides)) for it in self.between))
        weights = product(*(it.weights for it in self.between))
        return [(prod(it), members[at]) for at, it in zip(places, weights, strict=True)]

    @property
    def method(self) -> str:
        """Fixed by the design, and not by which answers turned out to be valid."""
        return "items" if len(self.items) > len(self.groups) else "repeats"

    def is_ranked(self, analysis: Analysis) -> bool:
        """Numbers over several items are ranked by default, since their scales may differ."""
        contrast = self.contrast
        if self.binary or contrast.outcome:
            return not self.binary and contrast.outcome == (RANK,)
        # A smallest effect is stated in the numbers' own units.
        free = self.answer.form == "number" and contrast.hypothesis.smallest_effect is None
        paired = bool(contrast.reference) and not self.between
        return analysis.ranks_by_default and free and paired and len(self.items) > 1

    @cached_property
    def places(self) -> dict[Condition, tuple[Condition, ...]]:
        return self.contrast.places(self.design.conditions)

    @cached_property
    def asked_per_side(self) -> float:
        """How many wordings, turns and cells are averaged in one side of one item."""
        cells = len(next(iter(self.places.values())))
        asked = len(self.wordings) * len(self.contrast.values) * cells
        return asked * len(self.groups) / len(self.items) / len(self.sides)
