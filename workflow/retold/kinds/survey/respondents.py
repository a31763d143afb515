"""A table of respondents for a model to play, each described by its own row."""

from collections.abc import Hashable
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.kinds.survey.design import Respondent
from retold.kinds.survey.sheets import require
from retold.reading.tables import InputRow, read_table
from retold.reading.transcripts import PARTICIPANT, parse_rows
from retold.reading.values import as_id
from retold.study.templates import fill, placeholders

MOST_RESPONDENTS = 100_000


def read_respondents(path: Path, persona: str) -> tuple[Respondent, ...]:
    """`persona` names columns in braces. Without a column of ids, the rows are numbered.

    They are in the order of their ids, so that sorting the sheet changes no call.
    """
    columns = sorted(placeholders(persona))
    aliases = PARTICIPANT | {"id": "participant"}
    used = next((it for it in columns if it.lower() in (*aliases, "participant")), None)
    own = (used,) if used else ("participant",)
    rows = read_table(path, columns, () if used else own, {} if used else aliases, as_shown=columns)
    if not 0 < len(rows) <= MOST_RESPONDENTS:
        fix = f"Give one for each respondent, up to {MOST_RESPONDENTS:,}."
        raise RetoldError(Problem(f"The table has {len(rows):,} rows.", fix, path))
    numbers = {row.line: number for number, row in enumerate(rows, 1)}

    def parse(row: InputRow) -> tuple[Hashable, str, Respondent]:
        has_id = own[0] in row.cells
        require(row, *columns, *(own if has_id else ()))
        name = as_id(row[own[0]]) if has_id else str(numbers[row.line])
        said = fill(persona, **{it: as_id(row[it]) for it in columns})
        return name, f"The respondent {name[:40]!r}", Respondent(name, said)

    found = parse_rows(path, rows, parse).values()
    return tuple(sorted(found, key=lambda it: (len(it.name), it.name)))
