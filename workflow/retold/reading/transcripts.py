"""Reads a table of replies that were given elsewhere, by people or by a model."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from retold.errors import Problem, RetoldError
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.values import as_id, is_lost, is_missing, parse_whole_number

Record = TypeVar("Record")
# One reply: its `text`, any `participant` or `probabilities`, and the parts of its call's identity.
RecordedRow = dict[str, Any]

PERSON = ("participant", "subject", "respondent", "person", "subj", "sub", "pp", "ppt", "worker")
NUMBERED = ("", "s", "id", "no", "nr", "num", "number", "code")
OTHER_IDS = ("pid", "ppn", "prolific_pid", "prolific_id", "response_id", "sona_id", "user_id")
PARTICIPANT = dict.fromkeys(
    (*(f"{word}_{end}" for word in PERSON for end in NUMBERED), *OTHER_IDS), "participant"
)


def recorded_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    aliases: Mapping[str, str],
    **options: Any,
) -> list[InputRow]:
    """The rows, of which there must be some. Any such table may say who gave each reply."""
    optional, aliases = (*optional, "participant"), {**aliases, **PARTICIPANT}
    if rows := read_table(path, required, optional, aliases, MAX_DATA_BYTES, **options):
        return rows
    raise RetoldError(Problem("The table has no rows.", "Add them.", path))


def parse_rows(
    path: Path, rows: Sequence[InputRow], parse: Callable[[InputRow], tuple[Hashable, str, Record]]
) -> dict[int, Record]:
    """Each row's record, by its line. Every faulty or repeated row is reported at once.

    `parse` gives a row's place, which no other may share, words for that place, and its record.
    """
    records, problems, lines = {}, list[Problem](), dict[Hashable, int]()
    for row in rows:
        with noting(problems, path, row.line):
            place, named, records[row.line] = parse(row)
            check_new(place, lines, row.line, named)
    raise_any(problems)
    return records


def participant_in(row: InputRow) -> str:
    return "" if is_missing(row["participant"]) else as_id(row["participant"])


def recorded_row(row: InputRow, text: str, **place: str | int) -> RecordedRow:
    who = participant_in(row)
    return place | {"text": text} | ({"participant": who} if who else {})


def read_turns(path: Path) -> tuple[RecordedRow, ...]:
    """For a kind with no table of its own: the columns are `unit`, `turn` and `text`."""

    def turn(row: InputRow) -> tuple[Hashable, str, RecordedRow]:
        unit, number = as_id(row["unit"]), parse_whole_number(row["turn"], "turn", minimum=1)
        if not unit:
            raise refuse("The unit is blank.", "Fill it in on every row, without merged cells.")
        text = "" if is_lost(row["text"]) else row["text"]
        named = f"Turn {number} of {unit[:40]!r}"
        return (unit, number), named, recorded_row(row, text, unit=unit, turn=number)

    rows = recorded_table(path, ("unit", "turn", "text"), (), {"reply": "text", "answer": "text"})
    return tuple(parse_rows(path, rows, turn).values())
