"""What an agent is shown: the labels, their order, its own payoffs and its own history."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from retold.kinds.game.design import Game
from retold.study.templates import fill

T = TypeVar("T")


class Meeting(NamedTuple):
    """One round that was played out, as one of its two agents saw it."""

    round: int
    action: str
    other_action: str
    payoff: float
    other_payoff: float


def shuffled(items: Iterable[T], *seed: object) -> list[T]:
    """Built on `random()`, the one method whose results Python keeps from version to version."""
    rng = random.Random(repr(seed))
    return sorted(items, key=lambda _: rng.random())


def labels_shown(design: Game, game: int, *seed: object) -> dict[str, str]:
    """Each action's label, in the order in which they are listed.

    From game to game the order moves on by one place, and after a whole turn so do the labels. In
    a population the order is drawn for each move, or all would agree on the first that they saw.
    """
    actions, count = design.actions, len(design.actions)
    order, turn = list(range(count)), game - 1
    if "order" in design.counterbalance and design.agents:
        order = shuffled(order, game, *seed)
    elif "order" in design.counterbalance:
        order, turn = [(it + turn) % count for it in order], turn // count
    shift = turn if "labels" in design.counterbalance else 0
    return {actions[it]: actions[(it + shift) % count] for it in order}


def prompt_for(
    template: str,
    design: Game,
    labels: dict[str, str],
    second: bool,
    number: int,
    history: Sequence[Meeting],
) -> str:
    """For round `number`, and for the `second` player of the payoffs or else the first."""

    def line(words: str, it: Meeting) -> str:
        shown = {"action": labels[it.action], "other_action": labels[it.other_action]}
        won = {"payoff": f"{it.payoff:.15g}", "other_payoff": f"{it.other_payoff:.15g}"}
        return fill(words, round=it.round, **shown, **won)

    points, (*others, last) = design.points(second), labels.values()
    rules = (Meeting(0, a, b, *points[a, b]) for a in labels for b in labels)
    past = "\n".join(line(design.history, it) for it in remembered(design, history))
    return fill(
        template,
        history=past or design.no_history,
        round=number,
        rounds=design.rounds,
        actions=f"{', '.join(others)} or {last}",
        payoffs="\n".join(line(design.payoff_line, it) for it in rules),
        score=f"{round(sum(it.payoff for it in history), 9):.15g}",
        **{f"action_{at}": labels[it] for at, it in enumerate(design.actions, 1)},
    )


def remembered(design: Game, history: Sequence[Meeting]) -> Sequence[Meeting]:
    return history if design.memory is None else history[max(0, len(history) - design.memory) :]
