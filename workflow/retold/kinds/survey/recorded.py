"""A table of answers that were given elsewhere, and what each of its cells means."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from retold.errors import Problem
from retold.kinds.survey.design import AnswerKind, RecordedAnswer, Wording
from retold.kinds.survey.sheets import PLACE, name_key, require
from retold.reading.numbers import (
    MARKS,
    as_number,
    decimal_mark,
    is_date,
    is_usual_code,
    likely_codes,
    settle_number,
)
from retold.reading.problems import raise_any, refuse
from retold.reading.tables import InputRow
from retold.reading.transcripts import parse_rows, participant_in, recorded_table
from retold.reading.values import as_id, is_lost, parse_whole_number

COLUMNS = ("item", "version", "answer")
ANSWERS = ("response", "value")
ALIASES = PLACE | dict.fromkeys((*ANSWERS, "text", "rating", "choice"), "answer")
ACCOUNTING = re.compile(r"[$€£]? ?(?:\([$€£]?\d[\d.,%$€£ ]*\)|\d[\d., ]*[-−])")
MISSING_CODE = "a code for a missing answer"
DECLARE_MARK = "Add `decimal: point` or `decimal: comma` beside `transcripts` in the config."
DECLARE_CODES = (
    "Beside `transcripts` in the config, write `missing: [{}]` if it is, or `missing: []` if "
    "every answer is real."
)


def read_recorded(
    path: Path, wordings: Sequence[Wording], kind: AnswerKind, declared: Mapping[str, Any]
) -> tuple[RecordedAnswer, ...]:
    """`declared` is the model's entry in the config, which may have `missing` and `decimal`.

    Without a column `repeat`, the rows of a version are numbered as they come.
    """
    known = {(name_key(it.item), name_key(it.version)): it for it in wordings}
    rows = recorded_table(path, COLUMNS, ("repeat",), ALIASES, as_shown=COLUMNS, rivals=ANSWERS)
    named = any(map(participant_in, rows))
    typed = (row["answer"] for row in rows if "answer" not in row.numbers)
    mark = MARKS[declared["decimal"]] if "decimal" in declared else decimal_mark(typed)
    counts = Counter[Wording]()

    def parse(row: InputRow) -> tuple[Hashable, str, RecordedAnswer]:
        wording = known.get((name_key(row["item"]), name_key(row["version"])))
        if wording is None:
            cause = f"The items have no version {row['version'][:40]!r} of {row['item'][:40]!r}."
            raise refuse(cause, "Spell both as the table of items does.")
        counts[wording] += 1
        numbered = "repeat" in row.cells
        repeat = parse_whole_number(row["repeat"], "repeat") if numbered else counts[wording]
        if named:
            require(row, "participant")
        if row["answer"] == wording.text:
            cause = "The answer is the item's own text."
            raise refuse(cause, "Head the column that holds the answers `answer`.")
        text = (
            _choice(row["answer"], wording, kind.labels, "missing" in declared)
            if kind.form == "choice"
            else _number(row, mark, kind)
        )
        who = as_id(row["participant"]) if named else ""
        answer = RecordedAnswer(wording.item, wording.version, repeat, text, who)
        return (wording, repeat), f"Repeat {repeat} of this version", answer

    answers = parse_rows(path, rows, parse)
    if kind.form != "choice" and "missing" not in declared:
        raise_any(list(_doubtful_codes(answers, kind, path)))
    return tuple(answers.values())


def cell_value(text: str, kind: AnswerKind, missing: Sequence[Any] | None) -> float | str | None:
    """A cell's number, or why it has no answer. None if it must be read as a reply is."""
    number = as_number(text)
    if missing is None:
        is_code = kind.form != "choice" and number is not None and is_usual_code(number)
    else:
        is_code = any(
            str(code).casefold() == text.casefold() or number == as_number(str(code)) is not None
            for code in missing
        )
    if is_code:
        return MISSING_CODE
    if kind.form == "choice":
        return None
    if is_date(text):
        return "a date or a time, which a spreadsheet may have made of the answer"
    if kind.form == "rating" and number is not None and not kind.lowest <= number <= kind.highest:
        return "outside the scale"
    return number


def _number(row: InputRow, mark: str | None, kind: AnswerKind) -> str:
    """The cell as it is written, unless that would be misread with a decimal point."""
    cell = row["answer"]
    number = row.numbers.get("answer")
    if number is None:
        number = settle_number(cell, mark, row.separator, DECLARE_MARK)
    if number is not None:
        return cell if as_number(cell) == number else f"{number:.15g}"
    if kind.form == "number" and ACCOUNTING.fullmatch(cell):
        raise refuse(f"The answer {cell} may be negative.", "Write it as -4.5 or 4.5.")
    commas = mark == "," or (mark is None and row.separator == ";")
    if commas and re.search(r"\d[.,]\d", cell) and not is_date(cell):
        cause = f"The answer {cell[:40]!r} has words, and a point or comma that could be misread."
        raise refuse(cause, "Leave the number alone in its cell.")
    return "" if is_lost(cell) else cell


def _choice(cell: str, wording: Wording, labels: Sequence[str], codes_declared: bool) -> str:
    if cell not in (*labels, *wording.options):
        if is_date(cell):
            cause = f"The answer {cell} is a date, which a spreadsheet may have made of an option."
            raise refuse(cause, "Format the column as Text, and type the answer again.")
        # A column of numbers with a gap in it is often saved as 1.0 and 2.0.
        cell = "" if is_lost(cell) else re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)
    elif is_lost(cell) and not codes_declared:
        cause = f"The answer {cell} is an option, but may be a code for a missing answer."
        raise refuse(cause, DECLARE_CODES.format(cell))
    return cell


def _doubtful_codes(
    answers: Mapping[int, RecordedAnswer], kind: AnswerKind, path: Path
) -> Iterator[Problem]:
    """-99 is taken for a code where no real answer is negative. Anything less sure is asked."""
    by_item: dict[str, dict[float, int]] = defaultdict(dict)
    for line, answer in answers.items():
        if (number := as_number(answer.text)) is not None:
            by_item[answer.item].setdefault(number, line)
    doubts: dict[float, int] = {}
    for lines in by_item.values():
        usual = set(filter(is_usual_code, lines))
        if kind.form == "rating":
            doubtful = {it for it in usual if kind.lowest <= it}
        else:
            doubtful = likely_codes(list(lines)) - usual
            doubtful |= usual if any(it < 0 for it in lines.keys() - usual) else set()
        doubts = {it: lines[it] for it in doubtful} | doubts
    for code, line in sorted(doubts.items()):
        cause = f"The answer {code:.15g} may be a code for a missing answer."
        yield Problem(cause, DECLARE_CODES.format(f"{code:.15g}"), path, line)
