"""Numbers in a table's cells: their decimal marks, and the codes and dates that pass for them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from retold.reading.problems import refuse
from retold.reading.values import AS_TYPED

MARKS = {"point": ".", "comma": ","}
AS_NUMBER = AS_TYPED | str.maketrans("−–－＋．，％’\u2009", "---+.,%' ")
NUMBER = {
    mark: re.compile(
        r"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<late_sign>-?)(?=[.,]?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[ '{group}]\d{{2,3}})*[ '{group}]\d{{3}}|\d*)"
        rf"(?:[{mark}](?P<part>\d*))?(?P<power>[eE][-+]?\d{{1,2}})? ?[%$€£¥]?"
    )
    for mark, group in (".,", ",.")
}
LONGEST_NUMBER = 60
# How Qualtrics and SPSS users mark a question that got no answer: -99, -999 and so on.
USUAL_CODE = re.compile(r"-99+")
OTHER_CODE = re.compile(r"-[1789]|-?9+[6-9]|-([5-8])\1+|([78])\2\2+")
MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mrz|mär|mai|okt|dez|janv|févr|mars|avr"
    r"|juin|juil|août|sept|déc|ene|abr|ago|dic|mrt|mei|gen|mag|giu|lug|ott|fev)\.?"
)
# What a spreadsheet makes of a typed 1-2 or 5/7, once the sheet is saved as CSV.
MADE_DATE = re.compile(rf"\d\d?(?:[-/]|\. ){MONTH}|{MONTH}-\d\d", re.IGNORECASE)
WHOLE_DATE = re.compile(
    rf"\d{{1,4}}([-/.])(?:\d\d?|{MONTH})\1\d{{1,4}}(?:[ T][\d:]+)?|\d\d?(?::\d\d)+(?: [AP]M)?",
    re.IGNORECASE,
)


def as_number(cell: str, mark: str = ".") -> float | None:
    """The value of 1,200.5, 1e+05, $12 or 40% (which is 40), with this decimal mark."""
    found = len(cell) <= LONGEST_NUMBER and NUMBER[mark].fullmatch(cell.translate(AS_NUMBER))
    if not found or (found["sign"] and found["late_sign"]):
        return None
    sign, whole = found["sign"] or found["late_sign"], re.sub(r"\D", "", found["whole"])
    return float(f"{sign}0{whole}.{found['part'] or 0}{found['power'] or ''}")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that a column's cells show, as 2,5 shows a comma. None if they show both or none."""
    shown = set()
    for cell in set(cells):
        if len(fitting := [it for it in NUMBER if as_number(cell, it) is not None]) == 1:
            shown.update(fitting)
    return shown.pop() if len(shown) == 1 else None


def settle_number(cell: str, mark: str | None, separator: str, fix: str) -> float | None:
    """A cell's number, if it holds one. 1.200 needs its column's `mark`, or it is refused."""
    point, comma = (as_number(cell, it) for it in NUMBER)
    if point is None or comma is None or point == comma:
        return comma if point is None else point
    if mark:
        return point if mark == "." else comma
    # Commas between cells suggest a decimal point. That will do for 2.375 and 1,200, but not for
    # 1.200 or 2,375, since a program ends no decimals with 0.
    if separator == "," and ("," in cell) == bool(re.search(r"0\D*$", cell)):
        return point
    raise refuse(f"The cell {cell} could mean {point:.15g} or {comma:.15g}.", fix)


def is_usual_code(number: float) -> bool:
    return bool(USUAL_CODE.fullmatch(f"{number:.15g}"))


def likely_codes(numbers: Sequence[float]) -> set[float]:
    """Those that look like codes for a missing value, such as 999, and lie far from the rest."""
    codes = {it for it in set(numbers) if OTHER_CODE.fullmatch(f"{it:.15g}")}
    rest = [it for it in numbers if it not in codes]
    lowest, highest = min([0, *rest]), max(rest, default=100)
    return {it for it in codes if not 1.25 * lowest <= it <= 1.25 * highest}


def doubtful_numbers(cells: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """In a column where a point or a comma is read as the decimal mark, the cells that would be
    misread: each one's key, and the doubt."""
    mark = decimal_mark(cells.values())
    numbers = {key: as_number(cell.replace(",", ".")) or 0 for key, cell in cells.items()}
    only_codes_negative = all(it >= 0 or is_usual_code(it) for it in numbers.values())
    for key, cell in cells.items():
        meant = as_number(cell, mark or ".")
        if is_usual_code(numbers[key]) and only_codes_negative:
            yield key, f"is {cell}, a code for a missing value"
        elif meant and as_number(cell, ",") and meant != numbers[key]:
            yield key, f"is {cell}, which could mean {meant:.15g} or {numbers[key]:.15g}"


def is_date(cell: str) -> bool:
    return bool(MADE_DATE.fullmatch(cell) or WHOLE_DATE.fullmatch(cell))
