"""A survey's table of items."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.kinds.survey.design import Wording
from retold.reading.numbers import MADE_DATE
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import AS_RELEASED, InputRow, read_table
from retold.reading.values import as_id, as_signed_name, is_lost

MOST_WORDINGS = 100_000
COLUMNS = ("item", "version", "text")
PLACE = {"item_id": "item", "item_no": "item", "id": "item", "condition": "version"}
TEXTS = ("vignette", "prompt", "question", "scenario")
ALIASES = PLACE | dict.fromkeys(TEXTS, "text")


def read_wordings(path: Path, labels: Sequence[str]) -> tuple[Wording, ...]:
    """Names that differ only in case, spacing or a last period are one, spelt as at first."""
    columns = [option_column(label) for label in labels]
    rows = read_table(path, COLUMNS, columns, ALIASES, as_shown=(*COLUMNS, *columns), rivals=TEXTS)
    if not 0 < len(rows) <= MOST_WORDINGS:
        fix = f"Give one for each version of each item, up to {MOST_WORDINGS:,}."
        raise RetoldError(Problem(f"The table has {len(rows):,} rows.", fix, path))
    spelling: dict[tuple[str, str], str] = {}
    wordings, problems = [], list[Problem]()
    lines: dict[Hashable, int] = {}
    for row in rows:
        with noting(problems, path, row.line):
            # NA is a name too, as of negative affect.
            require(row, *(it for it in COLUMNS if it == "text" or row[it] != "NA"))
            item, version = (
                spelling.setdefault((column, name_key(row[column])), as_id(row[column]))
                for column in ("item", "version")
            )
            check_new((item, version), lines, row.line, f"Version '{version}' of '{item}'")
            options = _options(row, columns)
            if not AS_RELEASED.get():
                _check_options(options, labels)
            wordings.append(Wording(item, version, row["text"], options))
    raise_any(problems)
    return tuple(wordings)


def name_key(name: object) -> str:
    return re.sub(r"^([-+]?\d+)\.0$", r"\1", as_signed_name(str(name).rstrip(".")))


def option_column(label: str) -> str:
    return f"option_{as_signed_name(label)}"


def require(row: InputRow, *columns: str) -> None:
    for column in columns:
        if not row[column]:
            raise refuse(
                f"The {column} is blank.", "Fill it in on every row, without merged cells."
            )
        if is_lost(row[column]):
            cause = f"The {column} is {row[column]!r}, which is taken for a missing value."
            fix = "Type the value again, or clear the cell. To keep the word, write it out in full."
            raise refuse(cause, fix)


def _options(row: InputRow, columns: Sequence[str]) -> tuple[str, ...]:
    given = [column for column in columns if row[column]]
    needed = columns[: max(2, len(given))] if given else []
    # R fills the cells after an item's last option with NA. Anywhere else, it is an option.
    real = [at for at, column in enumerate(needed) if row[column] != "NA"]
    last = max(1, *real) if real else -1
    require(row, *(it for at, it in enumerate(needed) if at > last or row[it] != "NA"))
    extra = (name for name in row.cells if name.lower().startswith("option") and row[name])
    if stray := next((name for name in extra if name not in columns), None):
        fix = (
            f"Call the columns {', '.join(columns)}." if columns else "Use `answer: {choice: ...}`."
        )
        raise refuse(f"The column '{stray}' belongs to no choice.", fix)
    return tuple(row[column] for column in given)


def _check_options(options: Sequence[str], labels: Sequence[str]) -> None:
    others = {label.casefold() for label in labels[: len(options)]}
    for label, option in zip(labels, options, strict=False):
        if MADE_DATE.fullmatch(option):
            cause = f"The {option_column(label)} is {option}, as a spreadsheet rewrites 1-2 or 1/2."
            fix = "Format the column as Text, and type it again. Write a real date as 2 January."
            raise refuse(cause, fix)
        if option.casefold() in others - {label.casefold()}:
            cause = (
                f"The answer {option} would be the label of one option, and the text of another."
            )
            raise refuse(cause, "Under `choice`, use labels that are not among the options' texts.")
