"""What a game observed: a row for each move, and for each population its convention."""

from collections.abc import Iterator, Mapping

import pandas as pd

from retold.kinds.game.columns import OBSERVED
from retold.kinds.game.design import PLAYER, Game
from retold.statistics.frames import flags, split
from retold.tables.columns import CELL
from retold.tables.files import joined, typed
from retold.tables.gathered import Gathered, TablePart

# A convention is judged on stretches in which each agent moves about this often.
STRETCH = 3


def observe(experiments: Mapping[str, Game], gathered: Gathered) -> Iterator[TablePart]:
    parts = (pd.DataFrame(batch.rows.get("moves", [])) for batch in gathered.batches)
    moves = joined(typed(part, OBSERVED["moves"]) for part in parts)
    simulated = gathered.conditions.set_index(list(CELL))["simulated"].to_dict()
    cells = zip(*(moves[it] for it in CELL), strict=True)
    moves = moves.assign(valid=moves["problem"].isna(), simulated=[simulated[it] for it in cells])
    moves = moves.sort_values([*CELL, "partner", "game", "turn"])
    yield "moves", moves
    populations, unplayed = [], []
    for (name,), own in split(moves, "experiment"):
        design = experiments[name]
        for place, game in split(own, *CELL, "game", "simulated") if design.agents else ():
            row = dict(zip([*CELL, "game", "simulated"], place, strict=True))
            populations.append(row | convention_of(game, design.convention))
        if not design.agents:
            played = own[own["agent"] == PLAYER].groupby([*CELL, "unit"], observed=True).size()
            unplayed.append((design.rounds - played).rename("count").reset_index())
    if populations:
        yield "populations", pd.DataFrame(populations)
    for rows in unplayed:
        yield "exclusions", rows.assign(unit="later round", reason="the game had ended")


def convention_of(moves: pd.DataFrame, share: float) -> dict[str, object]:
    """The action that had this `share` of the moves in every stretch up to the population's end.

    A stretch is as many whole rounds as hold STRETCH moves an agent. It formed in the first round
    of the first of these stretches. A move that could not be read counts against it.
    """
    met = moves.dropna(subset=["action", "other_action"])
    alike = met["action"].astype("str") == met["other_action"].astype("str")
    found: dict[str, object] = {"rounds": moves["round"].max(), "matched": alike.mean()}
    sizes = moves.groupby("round").size()
    length = max(1, round(STRETCH * moves["agent"].nunique() / sizes.mean()))
    for action in moves["action"].dropna().unique() if length <= len(sizes) else ():
        chosen = (
            pd.Series(flags(moves["action"] == action)).groupby(moves["round"].to_numpy()).sum()
        )
        shares = chosen.rolling(length).sum().to_numpy() / sizes.rolling(length).sum().to_numpy()
        if held := int((shares >= share - 1e-9)[::-1].cumprod().sum()):
            return found | {"convention": action, "formed": sizes.index[-held - length + 1]}
    return found
