"""The reader's unit is a game or a population, in which one agent's moves are shown at a time."""

from typing import ClassVar

import pandas as pd

from retold.report.reader import Json, Reader
from retold.tables.columns import TableRow

SHOWN = ("round", "action", "other_agent", "other_action", "payoff")


class MoveReader(Reader):
    section, table, plural = "moves", "moves", "games and populations"
    menus: ClassVar = ("Experiment", "Model and condition", "Game")
    most_turns, longest_reply, turn_size = 10_000, 2000, 200

    def replies(self) -> pd.DataFrame:
        place = [*self.by, "unit", "turn"]
        texts = dict.fromkeys(place[:-1], "str")
        moves = self.run.tables["moves"].astype(texts).set_index(place)[list(SHOWN)]
        return super().replies().astype(texts).join(moves, on=place)

    def turn(self, row: TableRow) -> Json:
        unused = dict.fromkeys(("turn", "parents", "options"))
        return super().turn(row) | unused | {name: row[name] for name in SHOWN}
