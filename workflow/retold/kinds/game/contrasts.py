"""Resolves a game's contrasts."""

from collections.abc import Callable, Collection
from typing import Any

from msgspec.structs import replace

from retold.errors import suggest
from retold.kinds.game.design import MATCH, PAYOFF, Contrast, Game
from retold.kinds.game.values import range_of

# Takes the cause and the fix.
Complain = Callable[[str, str], None]


def resolve_contrast(entry: dict[str, Any], design: Game, complain: Complain) -> Contrast:
    recorded = [move for moves in design.recorded.values() for move in moves]
    last = max([design.rounds, *(it.round for it in recorded)])
    partners = [*dict.fromkeys([*design.partners, *(it.partner for it in recorded if it.partner)])]

    def levels(key: str, what: str, known: Collection[str]) -> tuple[str, ...]:
        named = tuple(map(str, entry.get(key, ())))
        for it in named:
            if it not in known:
                fix = f"The last is {last}." if what == "round" else suggest(it, known)
                complain(f"This experiment has no {what} '{it}'.", fix)
        return tuple(it for it in named if it in known)

    def rounds(key: str) -> tuple[int, ...]:
        return tuple(sorted(set(map(int, levels(key, "round", {*map(str, range(1, last + 1))})))))

    if isinstance(span := entry.get("rounds"), dict):
        first, end = int(span["from"]), int(span.get("to", last))
        if not first <= end <= last:
            complain(f"The rounds cannot run from {first} to {end}.", f"The last is {last}.")
        entry = entry | {"rounds": range(first, min(end, last) + 1)}
    outcome = _outcome(entry["outcome"], design, complain)
    contrast = Contrast(outcome, rounds("rounds"), levels("partners", "partner", partners))
    compared = [key in entry for key in ("factor", "focal", "reference")]
    if compared != [("against" not in entry)] * 3:
        fix = "Give `against`, or else all of `factor`, `focal` and `reference`."
        complain("The contrast must say what the outcome is compared with, in one way.", fix)
        return contrast
    if "against" in entry:
        return _against(entry["against"], contrast, design, complain)
    factor = entry["factor"]
    if {*map(str, entry["focal"])} & {*map(str, entry["reference"])}:
        complain(f"A {factor} is on both sides of the contrast.", "Keep it on one side.")
    if f"{factor}s" in entry:
        complain(f"`focal` and `reference` already choose the {factor}s.", f"Remove `{factor}s`.")
    if factor == "round":
        return replace(contrast, rounds=rounds("focal"), other_rounds=rounds("reference"))
    known = partners if factor == "partner" else [getattr(it, factor) for it in design.conditions]
    focal, reference = (levels(side, factor, known) for side in ("focal", "reference"))
    return replace(contrast, factor=factor, focal=focal, reference=reference)


def _outcome(given: Any, design: Game, complain: Complain) -> tuple[str, ...]:
    named = {str(it).casefold() for it in (given if isinstance(given, list) else [given])}
    if named == {PAYOFF} and len(set(range_of((PAYOFF,), design))) == 1:
        complain("The player's payoff is always the same.", "Count an action instead.")
    if named in ({PAYOFF}, {MATCH}):
        return tuple(named)
    counted = tuple(it for it in design.actions if it.casefold() in named)
    if not len(counted) == len(named) < len(design.actions):
        fix = f"Write one or some of {', '.join(design.actions)}; or {PAYOFF}; or {MATCH}."
        complain("The outcome must say what is counted.", fix)
    return counted


def _against(given: float | str, contrast: Contrast, design: Game, complain: Complain) -> Contrast:
    low, high = range_of(contrast.outcome, design)
    if not isinstance(given, str):
        if not low <= given <= high:
            cause = f"The outcome runs from {low:g} to {high:g}, so it cannot be {given:g}."
            complain(cause, "Give a share as 0.5, and a payoff as the points of one round.")
        return replace(contrast, against=float(given))
    if not design.agents or {PAYOFF, MATCH} & {*contrast.outcome}:
        complain("`against: alone` is for an action in a population.", "Give a number.")
    return replace(contrast, alone=True)
