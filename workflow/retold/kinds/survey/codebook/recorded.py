"""Reads codes that were given elsewhere, by a model or by people, to a recorded model's replies."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from retold.checking.records import NO_ANSWER
from retold.errors import Problem
from retold.kinds.survey.codebook.design import RecordedCode
from retold.kinds.survey.design import AnswerKind, RecordedAnswer, SurveyExperiment
from retold.kinds.survey.sheets import PLACE, name_key
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.numbers import as_number
from retold.reading.problems import noting, raise_any, refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.transcripts import PARTICIPANT
from retold.reading.values import as_id, as_name, is_missing


def read_codes(
    path: Path,
    design: SurveyExperiment,
    model: str,
    headers: Sequence[str],
    required: bool,
    renamed: Mapping[str, str],
) -> tuple[RecordedCode, ...]:
    """The codes are under the first of `headers` that the table has. A blank cell is uncoded.

    A row names its reply by `item`, and by as many of the other columns as tell it from the rest.
    `renamed` is the model's `columns` in the config.
    """
    column, *others = map(as_name, headers)
    telling = tuple(dict.fromkeys(("version", *design.factors, "turn", "repeat", "participant")))
    aliases = {**PLACE, **PARTICIPANT, **dict.fromkeys(others, column)}
    aliases = {
        as_name(own): column if it in others else it for it, own in renamed.items()
    } | aliases
    needed, optional = ("item", *[column] * required), (*telling, "model", column)
    rows = read_table(path, needed, optional, aliases, MAX_DATA_BYTES, as_shown=("item", column))
    # One table may hold several models' replies.
    rows = [it for it in rows if it["model"] == model] or rows
    if not any(it[column] for it in rows):
        if required:
            raise refuse(f"The column '{column}' holds no code.", "Fill it in.")
        return ()
    named = ["item", *(it for it in telling if any(row[it] for row in rows))]
    replies = _replies_by_place(design, model, named)
    turns = {str(number): name for number, name in enumerate(design.turns, 1)}
    turns |= {name_key(name): name for name in design.turns}

    def place_of(row: InputRow) -> tuple[str, ...]:
        cells = {name: name_key(as_id(row[name])) for name in named}
        return tuple(turns.get(it, it) if name == "turn" else it for name, it in cells.items())

    counts, taken = Counter(map(place_of, rows)), Counter[tuple[str, ...]]()
    codes, problems = [], list[Problem]()
    for row in rows:
        with noting(problems, path, row.line):
            place = place_of(row)
            if counts[place] != len(found := replies.get(place, [])):
                where = ", ".join(f"{name} {row[name][:40]!r}" for name in named)
                cause = (
                    f"'{model}' has {len(found)} recorded replies with {where}, and this table "
                    f"has {counts[place]}."
                )
                fix = "Name each reply as its own table does, with `turn` and `repeat` if need be."
                raise refuse(cause, fix)
            reply = found[taken[place]]
            taken[place] += 1
            if label := label_in(row[column], design.turns[reply.turn], column):
                codes.append(
                    RecordedCode(reply.item, reply.version, reply.repeat, reply.turn, label)
                )
    raise_any(problems)
    return tuple(codes)


def _replies_by_place(
    design: SurveyExperiment, model: str, named: Sequence[str]
) -> Mapping[tuple[str, ...], list[RecordedAnswer]]:
    wordings = {(it.item, it.version): it for it in design.wordings}
    replies = defaultdict(list)
    for it in design.recorded[model]:
        own = {factor: wordings[it.item, it.version].level(factor) for factor in design.factors}
        own |= {"item": it.item, "version": it.version, "participant": it.participant}
        own = {name: name_key(value) for name, value in own.items()}
        own |= {"turn": it.turn, "repeat": str(it.repeat)}
        replies[tuple(own[name] for name in named)].append(it)
    return replies


def matching_label(cell: str, kind: AnswerKind) -> str | None:
    """The label or number that a cell spells, in any case. 1.0 is the label 1."""
    if kind.form in ("rating", "number"):
        number = as_number(cell)
        on_scale = number is not None and (
            kind.form == "number" or kind.lowest <= number <= kind.highest
        )
        return f"{number:.15g}" if on_scale else None
    return next((it for it in kind.labels if as_id(it).lower() == as_id(cell).lower()), None)


def label_in(cell: str, kind: AnswerKind, column: str) -> str | None:
    if label := matching_label(cell, kind):
        return label
    if cell.lower().strip("()") == NO_ANSWER.strip("()"):
        return NO_ANSWER
    if is_missing(cell):
        return None
    allowed = ", ".join(kind.labels) or f"a {kind.form} on the scale"
    cause = f"{cell[:40]!r}, under '{column}', is not a code that this reply can have."
    raise refuse(cause, f"Write {allowed}; or 'no answer'; or leave it blank.")
