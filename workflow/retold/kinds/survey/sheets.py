"""A survey's table of items."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from math import prod
from pathlib import Path

from msgspec.structs import replace

from retold.errors import Problem, RetoldError
from retold.kinds.survey.design import ONLY_VERSION, VERSION, AnswerKind, Wording
from retold.reading.numbers import MADE_DATE, decimal_mark, settle_number
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import AS_RELEASED, InputRow, read_table
from retold.reading.values import as_id, as_signed_name, is_lost, is_missing, parse_mark

MOST_WORDINGS = 100_000
PLACE = {"item_id": "item", "item_no": "item", "id": "item", "condition": VERSION}
TEXTS = ("vignette", "prompt", "question", "scenario")
ALIASES = (
    PLACE
    | dict.fromkeys(TEXTS, "text")
    | dict.fromkeys(("correct_answer", "right_answer", "answer_key"), "key")
    | dict.fromkeys(("reverse", "reverse_scored", "reverse_coded", "reverse_keyed"), "reversed")
    | {"subscale": "scale"}
)
CELLS_NAMED = 3


def read_wordings(
    path: Path, answer: AnswerKind, factors: Sequence[str] = (), fills: Sequence[str] = ()
) -> tuple[Wording, ...]:
    """Names that differ only in case, spacing or a last period are one, spelt as at first.

    Without `factors`, the column `version` tells an item's rows apart. `fills` are further columns
    whose cells a later turn says.
    """
    columns = [option_column(label) for label in answer.choices]
    required = list(dict.fromkeys(("item", "text", *factors, *fills)))
    optional = [it for it in (VERSION, "key", "scale", "reversed", *columns) if it not in required]
    aliases = {alias: name for alias, name in ALIASES.items() if alias not in required}
    rivals, wanted = [it for it in TEXTS if it in aliases], (*required, *optional)
    rows = read_table(path, required, optional, aliases, as_shown=wanted, rivals=rivals)
    if not 0 < len(rows) <= MOST_WORDINGS:
        fix = f"Give one for each version of each item, up to {MOST_WORDINGS:,}."
        raise RetoldError(Problem(f"The table has {len(rows):,} rows.", fix, path))
    has_versions = any(row[VERSION] for row in rows)
    named = list(dict.fromkeys(("item", *[VERSION] * has_versions, *factors)))
    mark = decimal_mark(row["key"] for row in rows if "key" not in row.numbers)
    spelling: dict[tuple[str, str], str] = {}
    wordings, problems, lines = dict[int, Wording](), list[Problem](), dict[Hashable, int]()

    def name(row: InputRow, column: str) -> str:
        return spelling.setdefault((column, name_key(row[column])), as_id(row[column]))

    for row in rows:
        with noting(problems, path, row.line):
            # NA is a name too, as of negative affect.
            require(row, *(it for it in named if row[it] != "NA"), "text", *fills)
            options = _options(row, columns)
            if not AS_RELEASED.get():
                _check_options(options, answer.choices)
            wording = Wording(
                name(row, "item"),
                name(row, VERSION) if has_versions else ONLY_VERSION,
                row["text"],
                options,
                levels=tuple((it, name(row, it)) for it in factors),
                key=_key(row, answer.main, options, mark),
                scale=name(row, "scale"),
                reversed=_is_reversed(row, answer.main),
                fills=tuple((it, row[it]) for it in fills),
            )
            _check_new_cell(wording, has_versions, lines, row.line)
            wordings[row.line] = wording
    raise_any(problems)
    return _crossed(wordings, path) if factors else tuple(wordings.values())


def _check_new_cell(
    wording: Wording, has_versions: bool, lines: dict[Hashable, int], line: int
) -> None:
    item = wording.item
    if has_versions and not wording.levels:
        check_new((item, wording.version), lines, line, f"Version '{wording.version}' of '{item}'")
    elif (first := lines.setdefault((item, wording.levels), line)) != line:
        cell = f" with {_cell(dict(wording.levels))}" if wording.levels else ""
        fix = "Keep one, or list the columns that tell them apart under `factors` in the config."
        raise refuse(f"The item '{item}'{cell} is already on line {first}.", fix)


def _crossed(wordings: Mapping[int, Wording], path: Path) -> tuple[Wording, ...]:
    """Every item must have every cell of the factors that vary within any item. Unless the sheet's
    `version` tells an item's rows apart, their levels of those factors name them."""
    items = defaultdict[str, dict[int, dict[str, str]]](dict)
    for line, wording in wordings.items():
        items[wording.item][line] = dict(wording.levels)
    within = {
        factor: list(dict.fromkeys(it.level(factor) for it in wordings.values()))
        for factor, _ in next(iter(wordings.values())).levels
        if any(len({it[factor] for it in rows.values()}) > 1 for rows in items.values())
    }
    raise_any([it for item, rows in items.items() for it in _lacking(item, rows, within, path)])
    if len({(it.item, it.version) for it in wordings.values()}) == len(wordings):
        return tuple(wordings.values())
    return tuple(replace(it, version=", ".join(map(it.level, within))) for it in wordings.values())


def _lacking(
    item: str, rows: Mapping[int, dict[str, str]], within: Mapping[str, list[str]], path: Path
) -> Iterator[Problem]:
    if count := prod(map(len, within.values())) - len(rows):
        held = {tuple(map(levels.get, within)) for levels in rows.values()}
        absent = islice((it for it in product(*within.values()) if it not in held), CELLS_NAMED)
        cells = "; ".join(_cell(dict(zip(within, it, strict=True))) for it in absent)
        more = f"; and {count - CELLS_NAMED:,} more cells" if count > CELLS_NAMED else ""
        fix = (
            "Add it, or check the levels' spelling. For a design that is uneven on purpose, name "
            "each row in a column `version`, and leave out `factors`."
        )
        yield Problem(f"The item '{item}' has no row for {cells}{more}.", fix, path, min(rows))


def _cell(levels: Mapping[str, str]) -> str:
    return " and ".join(f"{factor} '{level}'" for factor, level in levels.items())


def _key(row: InputRow, kind: AnswerKind, options: Sequence[str], mark: str | None) -> str:
    """A choice's label or its option's text; or a number, or a range such as 95 to 105."""
    cell, labels = row["key"], kind.labels[: len(options) or None]
    for names in (labels, options):
        found = [
            it for it, own in zip(labels, names, strict=False) if name_key(own) == name_key(cell)
        ]
        if len(found) == 1:
            return found[0]
    if is_missing(cell):
        return ""
    other_use = "If the column holds no right answers, give it another name."
    if labels:
        fix = f"Write one of {', '.join(labels)}. {other_use}"
        raise refuse(f"The key {cell[:40]!r} is none of the item's answers.", fix)
    fix = "Write it with no mark between thousands, and with two or four decimals."
    ends = [settle_number(it, mark, row.separator, fix) for it in cell.split(" to ", 1)]
    numbers = (
        [row.numbers["key"]] if "key" in row.numbers else [it for it in ends if it is not None]
    )
    if len(numbers) < len(ends) or numbers[0] > numbers[-1]:
        fix = f"Write a number, or a range such as 95 to 105. {other_use}"
        raise refuse(f"The key {cell[:40]!r} is no number.", fix)
    if kind.form == "rating" and not kind.lowest <= numbers[0] <= numbers[-1] <= kind.highest:
        fix = f"Write a rating from {kind.lowest} to {kind.highest}. {other_use}"
        raise refuse(f"The key {cell} is outside the scale.", fix)
    return " to ".join(f"{it:.15g}" for it in numbers)


def key_range(key: str) -> tuple[float, float]:
    """The least and the greatest number that are right."""
    ends = key.split(" to ")
    return float(ends[0]), float(ends[-1])


def _is_reversed(row: InputRow, kind: AnswerKind) -> bool:
    cell = row["reversed"]
    is_reversed = cell.lower() in ("r", "(r)", "reverse", "reversed") or parse_mark(
        cell, "reversed"
    )
    if is_reversed and kind.form != "rating":
        fix = "Use `answer: {rating: [1, 5]}`, or give the column another name."
        raise refuse("Only a rating can be reversed.", fix)
    return bool(is_reversed)


@lru_cache(maxsize=4096, typed=True)
def name_key(name: Hashable) -> str:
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
