"""The columns of a game's own tables. This is their data dictionary too."""

from collections.abc import Iterable

from retold.kinds.game.design import Game
from retold.study.records import Study
from retold.tables.columns import CELL, KEY, SIMULATED, Column, Tables
from retold.tables.effect_columns import CONTRAST

GAME = {"game": Column("Int64", "The game against this partner, or the population, from 1")}

OBSERVED: Tables = {
    "moves": {
        **CELL,
        "partner": Column("category", "The partner's name; missing in a population"),
        **GAME,
        "round": Column("Int64", "The round, from 1"),
        "agent": Column(
            "Int64", "Who moved. With partners, 1 is the player, and 2 a model partner"
        ),
        "action": Column(
            "category", "Its action, as the config names it, whatever label was shown"
        ),
        "other_action": Column("category", "The action of the agent whom it met"),
        "payoff": Column("float64", "Its points; missing unless both moves could be read"),
        "other_payoff": Column("float64", "The other agent's points"),
        "valid": Column("boolean", "True if exactly one action could be read in its reply"),
        "key": KEY,
        "other_agent": Column("Int64", "The agent whom it met"),
        "label": Column("category", "What its action was called in this game"),
        "problem": Column("category", "Why it is not valid"),
        "participant": Column("str", "Who made a recorded move, if its table says"),
        "unit": Column("str", "The game's name in `responses`"),
        "turn": Column("Int64", "The move's number there"),
        **SIMULATED,
    },
    "populations": {
        **CELL,
        **GAME,
        "rounds": Column("Int64", "Its last round"),
        "convention": Column("category", "The action that it settled on; missing if none"),
        "formed": Column("Int64", "The round from which that convention held to the end"),
        "matched": Column("float64", "The share of all its meetings in which both chose alike"),
        **SIMULATED,
    },
}

ESTIMATED: Tables = {
    "game_values": {
        **CELL,
        **CONTRAST,
        "side": Column("category", "`focal` or `reference`"),
        "source": Column("str", "The model, condition and partner of the game"),
        "unit": Column("str", "The game or population, as in `moves`"),
        "value": Column("float64", "Its mean outcome over the contrast's moves that were read"),
        "moves": Column("Int64", "How many moves that is"),
        "baseline": Column("float64", "Its own value alone, or in the other rounds; otherwise 0"),
        **SIMULATED,
    },
}


def lacking(designs: Iterable[Game], study: Study, has_sheets: bool) -> set[str]:
    return set() if any(it.agents for it in designs) else {"populations"}
