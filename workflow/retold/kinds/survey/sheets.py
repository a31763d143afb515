"""The two tables that a survey's author writes: its items, and answers given elsewhere."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.kinds.survey.design import RecordedAnswer, Wording
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.values import as_id, as_name, is_lost, parse_whole_number

MOST_WORDINGS = 100_000
DECIMAL_COMMA = re.compile(r"-?[\d. ]+,(\d{1,2}|\d{4,})")
PLACE = {"item_id": "item", "item_no": "item", "id": "item", "condition": "version"}
ITEM_ALIASES = PLACE | {"vignette": "text", "prompt": "text", "question": "text"}
ANSWER_ALIASES = PLACE | {"answer": "text", "response": "text", "value": "text"}
PERSON = ("participant", "subject", "respondent", "person", "subj", "sub", "pp", "ppt", "worker")
NUMBERED = ("", "id", "no", "nr", "num", "number", "code")
ANSWER_ALIASES |= {f"{word}_{end}": "participant" for word in PERSON for end in NUMBERED}
ANSWER_ALIASES |= dict.fromkeys(("pid", "ppn", "prolific_pid", "prolific_id"), "participant")
ANSWER_ALIASES |= dict.fromkeys(("response_id", "sona_id", "user_id"), "participant")


def read_wordings(path: Path, labels: Sequence[str]) -> tuple[Wording, ...]:
    """Names that differ only in case or spacing are one name, spelt as it first stands."""
    columns = [f"option_{as_name(label)}" for label in labels]
    rows = read_table(path, ("item", "version", "text"), columns, ITEM_ALIASES)
    if not 0 < len(rows) <= MOST_WORDINGS:
        fix = f"Give one for each version of each item, up to {MOST_WORDINGS:,}."
        raise RetoldError(Problem(f"The table has {len(rows):,} rows.", fix, path))
    spelling: dict[tuple[str, str], str] = {}
    wordings, problems = [], list[Problem]()
    lines: dict[Hashable, int] = {}
    for row in rows:
        with noting(problems, path, row.line):
            _require(row, "item", "version", "text")
            item, version = (
                spelling.setdefault((column, name_key(row[column])), as_id(row[column]))
                for column in ("item", "version")
            )
            check_new((item, version), lines, row.line, f"Version '{version}' of '{item}'")
            wordings.append(Wording(item, version, row["text"], _options(row, columns)))
    raise_any(problems)
    return tuple(wordings)


def read_recorded(
    path: Path, wordings: Sequence[Wording], numeric: bool
) -> tuple[RecordedAnswer, ...]:
    """Without a column `repeat`, the rows of a version are numbered as they come."""
    known = {(name_key(it.item), name_key(it.version)): it for it in wordings}
    rows = read_table(
        path, ("item", "version", "text"), ("repeat", "participant"), ANSWER_ALIASES, MAX_DATA_BYTES
    )
    named = any(row["participant"] for row in rows)
    answers, counts = [], Counter[Wording]()
    problems = [] if rows else [Problem("The table has no rows.", "Add them.", path)]
    lines: dict[Hashable, int] = {}
    for row in rows:
        with noting(problems, path, row.line):
            wording = known.get((name_key(row["item"]), name_key(row["version"])))
            if wording is None:
                cause = (
                    f"The items have no version {row['version'][:40]!r} of {row['item'][:40]!r}."
                )
                raise refuse(cause, "Spell both as the table of items does.")
            counts[wording] += 1
            repeat = counts[wording]
            if "repeat" in row.cells:
                repeat = parse_whole_number(row["repeat"], "repeat")
                check_new((wording, repeat), lines, row.line, f"Repeat {repeat} of this version")
            text = "" if is_lost(row["text"]) else row["text"]
            if numeric and DECIMAL_COMMA.fullmatch(text):
                cause = (
                    f"The answer {text} has a decimal comma, so 1,200 or 1.200 would be unclear."
                )
                raise refuse(cause, "Write decimals with a point, or save the table as .xlsx.")
            if named:
                _require(row, "participant")
            who = as_id(row["participant"])
            answers.append(RecordedAnswer(wording.item, wording.version, repeat, text, who))
    raise_any(problems)
    return tuple(answers)


def name_key(name: object) -> str:
    return as_name(as_id(str(name)))


def _require(row: InputRow, *columns: str) -> None:
    for column in columns:
        if not row[column] or is_lost(row[column]):
            cause = f"The {column} is {repr(row[column]) if row[column] else 'blank'}."
            raise refuse(cause, "Fill it in on every row, without merged cells.")


def _options(row: InputRow, columns: Sequence[str]) -> tuple[str, ...]:
    given = [column for column in columns if row[column]]
    if given:
        _require(row, *columns[: max(2, len(given))])
    extra = (name for name in row.cells if name.lower().startswith("option") and row[name])
    if stray := next((name for name in extra if name not in columns), None):
        fix = (
            f"Call the columns {', '.join(columns)}." if columns else "Use `answer: {choice: ...}`."
        )
        raise refuse(f"The column '{stray}' belongs to no choice.", fix)
    return tuple(row[column] for column in given)
