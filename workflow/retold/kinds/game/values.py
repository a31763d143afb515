"""Each game or population gives one value for a contrast: its mean over the chosen moves."""

from collections.abc import Sequence
from itertools import pairwise

from retold.kinds.game.design import MATCH, PAYOFF, PLAYER, Game
from retold.study.reach import Units, Value
from retold.tables.columns import TableRow

TABLE = "moves"


def possible(outcome: tuple[str, ...], design: Game) -> list[float]:
    """What one move can count for, from least to most."""
    if outcome != (PAYOFF,):
        return [0, 1]
    return sorted({it for _, _, x, y in design.payoffs for it in (x, y if design.agents else x)})


def range_of(outcome: tuple[str, ...], design: Game) -> tuple[float, float]:
    values = possible(outcome, design) or [0]
    return values[0], values[-1]


def in_rounds(rounds: Sequence[int]) -> str:
    """Such as " in rounds 6 to 10"."""
    if len(rounds) < 2:
        return "".join(f" in round {it}" for it in rounds)
    if rounds[-1] - rounds[0] == len(rounds) - 1 > 1:
        return f" in rounds {rounds[0]} to {rounds[-1]}"
    return f" in rounds {', '.join(map(str, rounds[:-1]))} and {rounds[-1]}"


def units(design: Game, contrast: str) -> Units:
    it, population = design.contrasts[contrast], bool(design.agents)
    moves = "player's moves"
    if population:
        moves = "agents' moves" if it.rounds else "agents' last moves"
    meaning = f"the share of “{'” or “'.join(it.outcome)}” among the {moves}"
    if it.outcome == (PAYOFF,):
        meaning = f"the mean payoff of the {moves}"
    elif it.outcome == (MATCH,):
        meaning = f"the share of the {moves} that matched the other player's"
    meaning += in_rounds(it.rounds)
    if it.partners:
        meaning += " with the partner " + " or ".join(f"“{name}”" for name in it.partners)
    baseline = f"that{in_rounds(it.other_rounds)}" if it.other_rounds else ""
    count = design.agents * len(it.rounds or [1]) or len(it.rounds) or design.rounds
    gap = min((b - a for a, b in pairwise(possible(it.outcome, design))), default=1)
    return Units(
        design.unit_name,
        design.games,
        meaning,
        *range_of(it.outcome, design),
        step=gap / count,
        against=it.against,
        # Each agent of a population is shown the actions in an order of its own.
        repeated=not (population and "order" in design.counterbalance),
        varied=tuple(name for name, partner in design.partners.items() if partner.varies),
        groups=it.partners,
        factor=it.factor,
        focal=it.focal,
        reference=it.reference,
        baseline="that among their first moves, made alone" if it.alone else baseline,
        counts="points" if it.outcome == (PAYOFF,) else "",
        all_or_nothing=population and it.outcome[0] in design.actions,
    )


def value(moves: list[TableRow], design: Game, contrast: str) -> Value:
    it = design.contrasts[contrast]
    low, high = range_of(it.outcome, design)

    def score(move: TableRow) -> float | None:
        if it.outcome == (PAYOFF,):
            return None if move["payoff"] is None else float(move["payoff"])
        wanted = (move["other_action"],) if it.outcome == (MATCH,) else it.outcome
        return None if None in (move["action"], *wanted) else move["action"] in wanted

    def summary(chosen: Sequence[TableRow], planned: int = 0) -> Value:
        known = [each for each in map(score, chosen) if each is not None]
        count, total = max(planned, len(chosen), 1), sum(known)
        least, most = ((total + end * (count - len(known))) / count for end in (low, high))
        mean = total / len(known) if known else None
        return Value(mean, least, most, moves[0]["partner"] or "", replies=len(known))

    def over(rounds: Sequence[int]) -> Value:
        wanted = set(rounds)
        own = [move for move in moves if not wanted or move["round"] in wanted]
        if not design.agents:
            own = [move for move in own if move["agent"] == PLAYER]
            return summary(own, len(wanted) or design.rounds)
        return summary(own if wanted else list({move["agent"]: move for move in own}.values()))

    found = over(it.rounds)
    if not (it.alone or it.other_rounds):
        return found
    firsts = {move["agent"]: move for move in reversed(moves)}
    base = summary(list(firsts.values())) if it.alone else over(it.other_rounds)
    least, most = found.least - base.most, found.most - base.least
    mean = None if base.mean is None else found.mean
    return found._replace(mean=mean, least=least, most=most, baseline=base.mean)
