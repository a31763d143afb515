"""A table of answers that were given elsewhere, and what each of its cells means."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from retold.answers.reading import read_answer
from retold.errors import Problem, RetoldError
from retold.kinds.survey.design import FIRST, AnswerKind, RecordedAnswer, SurveyExperiment
from retold.kinds.survey.exports import ByParticipant
from retold.kinds.survey.layouts import ByAnswer, Cell, Slot, Table
from retold.kinds.survey.sheets import name_key
from retold.kinds.survey.tasks import task_for
from retold.reading.numbers import (
    MARKS,
    as_number,
    decimal_mark,
    is_date,
    is_usual_code,
    likely_codes,
    settle_number,
)
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.values import is_lost, is_missing

ACCOUNTING = re.compile(r"[$€£]? ?(?:\([$€£]?\d[\d.,%$€£ ]*\)|\d[\d., ]*[-−])")
MISSING_CODE = "a code for a missing answer"
DECLARE_MARK = "Add `decimal: point` or `decimal: comma` beside `transcripts` in the config."
DECLARE_CODES = (
    "Beside `transcripts` in the config, write `missing: [{}]` if it is, or `missing: []` if "
    "every answer is real."
)
# A cell of up to so many words may be the label of a point on a scale.
LONGEST_LABEL, LABELS_NAMED = 6, 11
# As in "1 - Not at all" and "Very much (7)".
NUMBERED_LABEL = re.compile(r"\(?(-?\d+)\)?[\s.:=)-]*[^\W\d]\D*|\D*[^\W\d][\s(]*(-?\d+)\)?")


class Recorded(NamedTuple):
    answers: tuple[RecordedAnswer, ...] = ()
    # Rows that are no participant's, such as previews.
    left_out: int = 0


def read_recorded(
    path: Path, design: SurveyExperiment, declared: Mapping[str, Any], prompts: Sequence[str] = ()
) -> Recorded:
    """`declared` is the model's entry in the config. The `prompts` may name a scale's points.

    Without a column `repeat`, the askings of a version are numbered as they come.
    """
    headers = {str(name): own for name, own in declared.get("columns", {}).items()}
    layout, blanks_count = (path, design, headers), declared.get("blanks") != "not_shown"
    table = ByAnswer(*layout).read() or ByParticipant(*layout).read(blanks_count)
    texts = _meanings(table, design, declared, prompts, path)
    answers, problems, lines = list[RecordedAnswer](), list[Problem](), dict[Hashable, int]()
    # A participant's second answer to one turn belongs with their second answer to another.
    answered, askings = Counter[Hashable](), defaultdict[Hashable, dict[Hashable, int]](dict)
    for (line, wording, slot, who, repeat, *_), text in zip(table.cells, texts, strict=True):
        place = wording.item, wording.version
        if repeat is None:
            answered[place, who, slot] += 1
            own = askings[place]
            repeat = own.setdefault((who, answered[place, who, slot]), len(own) + 1)
        else:
            with noting(problems, path, line):
                named = f"Repeat {repeat} of this version"
                check_new((place, who, slot, repeat), lines, line, named)
        answers.append(RecordedAnswer(*place, repeat, text, who, *slot))
    raise_any(problems)
    if "missing" not in declared:
        raise_any(list(_doubtful_codes(table.cells, texts, design, path)))
    return Recorded(tuple(answers), table.left_out)


def kind_in(design: SurveyExperiment, turn: str, measure: str) -> AnswerKind:
    """Of one value, or with no `measure`, of the whole reply."""
    return design.answer_of(turn, measure) if measure else design.turns[turn]


def _meanings(
    table: Table,
    design: SurveyExperiment,
    declared: Mapping[str, Any],
    prompts: Sequence[str],
    path: Path,
) -> list[str]:
    """Each cell as it is written, unless it is recoded or would be misread."""
    typed = (it.text for it in table.cells if it.number is None)
    mark = MARKS[declared["decimal"]] if "decimal" in declared else decimal_mark(typed)
    recode = {name_key(cell): str(it) for cell, it in declared.get("recode", {}).items()}
    said = {FIRST: "\n".join(prompts)} | {it.name: it.say for it in design.then}
    # Short cells that no rule can read, with the line of the first.
    unread: dict[str, int] = {}
    are_read = False

    def meaning(cell: Cell) -> str:
        nonlocal are_read
        text, wording, (turn, measure) = cell.text, cell.wording, cell.slot
        kind, task = kind_in(design, turn, measure), task_for(design, wording, 1, turn)
        if text == wording.text:
            cause = "The answer is the item's own text."
            raise refuse(cause, "Head the column that holds the answers `answer`.")
        if name_key(text) in recode:
            text, cell = recode[name_key(text)], cell._replace(number=None)
        if kind.form in ("codebook", "measures") or not (form := task.form_of(measure)):
            return "" if is_lost(text) else text
        if kind.form == "choice":
            options = wording.options if task.is_item(measure) else ()
            text = _choice(text, (*kind.labels, *options), "missing" in declared)
        else:
            text = _number(text, cell.number, mark, table.separator, kind)
        if is_missing(text) or cell_value(text, kind, declared.get("missing")) is not None:
            are_read |= as_number(text) is not None
        elif read_answer(text, form).value is not None:
            are_read = True
        elif kind.form != "number" and len(text.split()) <= LONGEST_LABEL:
            asked = "\n".join((said[turn], wording.text, said[FIRST] if task.answers_item else ""))
            if kind.form == "rating" and (point := _point_named(text, asked)):
                are_read = True
                return point
            unread.setdefault(text, cell.line)
        return text

    known: dict[tuple[str, str, Slot, str, float | None], str] = {}
    texts, problems = [], list[Problem]()
    for cell in table.cells:
        alike = cell.wording.item, cell.wording.version, cell.slot, cell.text, cell.number
        if alike not in known:
            with noting(problems, path, cell.line):
                known[alike] = meaning(cell)
        texts.append(known.get(alike, ""))
    raise_any(problems)
    # An export holds only what its questionnaire offered, so none of that may be lost.
    if unread and (table.by_participant or not are_read):
        raise RetoldError(_unknown_labels(unread, path))
    return texts


def _point_named(label: str, asked: str) -> str | None:
    """The number in the label, or the one that the question gives it, as in "1 = Never"."""
    if found := NUMBERED_LABEL.fullmatch(label):
        return found[1] or found[2]
    words = re.escape(label.rstrip("."))
    points = re.findall(
        rf"(?<![\w.])(-?\d+)(?: ?[=:.)(–-] ?| (?:means|for|is) )[\"']?{words}"
        rf"(?= ?(?:[^\w ]|\d|$|(?:and|to|or) \d))|(?:^|[^\w ] ?|from |to ){words} \((-?\d+)\)",
        asked,
        re.IGNORECASE | re.MULTILINE,
    )
    numbers = {before or after for before, after in points}
    return numbers.pop() if len(numbers) == 1 else None


def _unknown_labels(lines: Mapping[str, int], path: Path) -> Problem:
    labels = list(lines)[:LABELS_NAMED]
    cause = f"These cells are none of the survey's answers: {', '.join(map(repr, labels))}."
    fix = (
        f"Beside `transcripts` in the config, say what each means, as in `recode: {{{labels[0]}: "
        "its number or letter}`, or list it under `missing`."
    )
    return Problem(cause, fix, path, lines[labels[0]])


def cell_value(text: str, kind: AnswerKind, missing: Sequence[Any] | None) -> float | str | None:
    """A cell's number, or why it has no answer. None if it must be read as a reply is."""
    number, is_numeric = as_number(text), kind.form in ("rating", "number")
    if missing is None:
        is_code = is_numeric and number is not None and is_usual_code(number)
    else:
        is_code = any(
            str(code).casefold() == text.casefold() or number == as_number(str(code)) is not None
            for code in missing
        )
    if is_code:
        return MISSING_CODE
    if not is_numeric:
        return None
    if is_date(text):
        return "a date or a time, which a spreadsheet may have made of the answer"
    if kind.form == "rating" and number is not None and not kind.lowest <= number <= kind.highest:
        return "outside the scale"
    return number


def _number(
    cell: str, number: float | None, mark: str | None, separator: str, kind: AnswerKind
) -> str:
    """The cell as it is written, unless that would be misread with a decimal point."""
    if number is None:
        number = settle_number(cell, mark, separator, DECLARE_MARK)
    if number is not None:
        return cell if as_number(cell) == number else f"{number:.15g}"
    if kind.form == "number" and ACCOUNTING.fullmatch(cell):
        raise refuse(f"The answer {cell} may be negative.", "Write it as -4.5 or 4.5.")
    commas = mark == "," or (mark is None and separator == ";")
    if commas and re.search(r"\d[.,]\d", cell) and not is_date(cell):
        cause = f"The answer {cell[:40]!r} has words, and a point or comma that could be misread."
        raise refuse(cause, "Leave the number alone in its cell.")
    return "" if is_lost(cell) else cell


def _choice(cell: str, answers: Sequence[str], codes_declared: bool) -> str:
    if cell not in answers:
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
    cells: Sequence[Cell], texts: Sequence[str], design: SurveyExperiment, path: Path
) -> Iterator[Problem]:
    """-99 is taken for a code where no real answer is negative. Anything less sure is asked."""
    by_item: dict[tuple[str, Slot], dict[str, int]] = defaultdict(dict)
    for cell, text in zip(cells, texts, strict=True):
        by_item[cell.wording.item, cell.slot].setdefault(text, cell.line)
    doubts: dict[float, int] = {}
    for (_, slot), written in by_item.items():
        if (kind := kind_in(design, *slot)).form not in ("rating", "number"):
            continue
        numbers = ((as_number(text), line) for text, line in reversed(written.items()))
        lines = {number: line for number, line in numbers if number is not None}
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
