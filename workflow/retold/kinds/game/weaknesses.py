"""Designs that run, but cannot answer their question well."""

from collections.abc import Iterator

from retold.kinds.game.design import Game
from retold.study.records import Study
from retold.study.schema import Violation

FEW_GAMES = 10


def weaknesses_of(name: str, design: Game, study: Study) -> Iterator[Violation]:
    if not design.contrasts:
        yield Violation((), f"'{name}' has no contrasts, so nothing is tested.", "Add one.")
    if all(cell.model in design.recorded for cell in design.conditions):
        return
    if design.contrasts and design.games < FEW_GAMES:
        cause = f"'{name}' has only {design.games} {design.unit_name}, and so little power."
        fix = "More rounds or agents do not make up for it: see `retold power`."
        yield Violation(("games",), cause, fix)
    rotated = [it for it in design.counterbalance if it == "labels" or not design.agents]
    if design.games % (count := len(design.actions) ** len(rotated)):
        cause = f"'{name}' cannot share {design.games} games evenly between {count} arrangements."
        yield Violation(("games",), cause, f"Use a multiple of {count}.")
    if "order" not in design.counterbalance:
        cause = (
            f"'{name}' lists its actions in one order, so a pull of the first could pass for a "
            "liking for it."
        )
        yield Violation((), cause, "Write {actions} in the prompt, and leave `counterbalance` on.")
