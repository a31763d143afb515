"""Reads moves that were made elsewhere: a row for each move, or for each meeting."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.game.design import PLAYER, Game, RecordedMove
from retold.reading.problems import refuse
from retold.reading.tables import InputRow
from retold.reading.transcripts import parse_rows, participant_in, recorded_table
from retold.reading.values import as_id, is_lost, is_missing, parse_whole_number

OTHER_NAMES = {
    "round": ("meeting", "period", "trial"),
    "text": ("reply", "action", "choice", "move", "answer", "first_action", "answer1", "action1"),
    "other_action": ("second_action", "answer2", "action2", "partner_action", "other_choice"),
    "game": ("population", "session"),
    "agent": ("first",),
    "other_agent": ("second",),
    "partner": ("player2", "opponent"),
    "model": ("player1",),
}
ALIASES = {alias: column for column, aliases in OTHER_NAMES.items() for alias in aliases}
UNNAMED = "recorded"


def read_moves(
    design: Game, model: str, headers: Mapping[str, str], path: Path
) -> tuple[RecordedMove, ...]:
    """Where the table has several models' moves, those of `model`. `headers` are by column."""
    needed = ("round", "text", *(("agent", "other_agent") if design.agents else ()))
    aliases = {header: column for column, header in headers.items()}
    aliases |= {it: column for it, column in ALIASES.items() if column not in headers}
    optional = [it for it in OTHER_NAMES if it not in (*needed, *headers)]
    rows = recorded_table(path, [*dict.fromkeys([*needed, *headers])], optional, aliases)
    if len(models := dict.fromkeys(row["model"] for row in rows)) > 1:
        if model not in models:
            fix = f"Beside `transcripts`, set `model` to one of {', '.join([*models][:10])}."
            raise RetoldError(Problem("The table has the moves of several models.", fix, path))
        rows = [row for row in rows if row["model"] == model]
    names = {row.line: as_id(row["game"]) or participant_in(row) or "1" for row in rows}
    games = _numbers(list(names.values()))
    agents = _numbers([as_id(row[it]) for row in rows for it in ("agent", "other_agent")])
    actions = {it.casefold(): it for it in design.actions}

    def parse(row: InputRow) -> tuple[Hashable, str, RecordedMove]:
        number = parse_whole_number(row["round"], "round", minimum=1)
        agent, other = (agents.get(as_id(row[it]), 0) for it in ("agent", "other_agent"))
        if design.agents and (agent == other or not (row["agent"] and row["other_agent"])):
            raise refuse("A meeting needs two agents.", "Fill in `agent` and `other_agent`.")
        if number > design.rounds and not design.agents:
            raise refuse(f"The game has no round {number}.", "Raise `rounds` in the config.")
        if "game" in row.cells and not row["game"]:
            raise refuse("The game is blank.", "Fill it in on every row, without merged cells.")
        theirs = actions.get(as_id(row["other_action"]).casefold(), "")
        if not (theirs or is_missing(row["other_action"])):
            cause = f"There is no action {row['other_action'][:40]!r}."
            raise refuse(cause, suggest(row["other_action"], design.actions))
        text = as_id(row["text"])
        text = "" if is_lost(text) and text not in design.actions else text
        place = _partner(row, design), games[names[row.line]], number, agent
        move = RecordedMove(*place, other, text, theirs, participant_in(row))
        return place, f"This move in round {number} of game {place[1]}", move

    moves = list(parse_rows(path, rows, parse).values())
    return tuple(_both_sides(moves, path) if design.agents else _players_side(moves))


def _numbers(names: Sequence[str]) -> dict[str, int]:
    """Ids that are not all plain numbers are numbered in the order in which they first appear."""
    distinct = [it for it in dict.fromkeys(names) if it]
    plain = all(it.isdecimal() and len(it) < 10 and str(int(it)) == it for it in distinct)
    return {it: int(it) if plain else number for number, it in enumerate(distinct, 1)}


def _partner(row: InputRow, design: Game) -> str:
    if design.agents:
        return ""
    if not row["partner"] and len(design.partners) > 1:
        raise refuse("The row does not say who the partner was.", "Add a column `partner`.")
    name = as_id(row["partner"]) or next(iter(design.partners), UNNAMED)
    scripted = name in design.partners and not design.partners[name].model
    if not (scripted or "other_action" in row.cells or row["agent"]):
        fix = "Add a column `other_action`, or say under `partners` how it played."
        raise refuse(f"The moves of the partner '{name}' are not known.", fix)
    return name


def _players_side(moves: Sequence[RecordedMove]) -> list[RecordedMove]:
    """In each game the agent with the lowest number is the player, and any other its partner."""
    games = defaultdict(list)
    for move in moves:
        games[move.partner, move.game].append(move)
    kept = []
    for own in games.values():
        player = min(it.agent for it in own)
        theirs = {it.round: it.text for it in own if it.agent != player}
        for it in (it for it in own if it.agent == player):
            other = it.other_action or theirs.get(it.round, "")
            kept.append(replace(it, agent=PLAYER, other_agent=PLAYER + 1, other_action=other))
    return kept


def _both_sides(moves: Sequence[RecordedMove], path: Path) -> list[RecordedMove]:
    """A meeting that has one row gets another, for the second agent's move."""
    found = {(it.game, it.round, it.agent): it for it in moves}
    for it in moves:
        mirrored = RecordedMove("", it.game, it.round, it.other_agent, it.agent, it.other_action)
        if found.setdefault((it.game, it.round, it.other_agent), mirrored).other_agent != it.agent:
            cause = f"In round {it.round} of population {it.game}, an agent meets two others."
            raise RetoldError(Problem(cause, "Give each of its meetings a round of its own.", path))
    return list(found.values())
