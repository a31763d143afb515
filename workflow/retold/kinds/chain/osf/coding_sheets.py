"""The two people's coding sheets, in either of their layouts."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem, RetoldError
from retold.kinds.chain.osf.catalogue import CHAINS, STEPS, letters, tag_named
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.values import Resolution, parse_mark, parse_resolution
from retold.reading.workbook import Worksheet, read_worksheets
from retold.study.records import AMBIGUOUS, Proposition, RecordedCode, Story

SHORT_RESOLUTIONS: dict[str, Resolution] = {"1n": "negative", "1p": "positive"}
# A coder's reminder in capitals, or the star on an ambiguous detail.
REMARK = re.compile(r"\s*(\([A-Z ]+\)|\*)$")


class Entry(NamedTuple):
    line: int
    # Blank in the layout that has tags as heading rows.
    number: str
    text: str
    tags: tuple[str, ...]
    # By chain and step.
    marks: dict[tuple[int, int], str]


class CodingSheet(NamedTuple):
    path: Path
    entries: list[Entry]


def read_coding_sheet(path: Path) -> CodingSheet:
    for sheet in read_worksheets(path):
        for line, cells in list(sheet.rows.items())[:5]:
            if columns := _output_columns(cells):
                return CodingSheet(path, _entries(sheet, line, columns, path))
    cause = f"No sheet has a header with chains 1 to {CHAINS} for each of {STEPS} steps."
    raise RetoldError(Problem(cause, "Use the authors' file unchanged.", path))


def numbered_propositions(sheets: Sequence[CodingSheet]) -> list[Proposition]:
    """From the first sheet that numbers them, in the story's order."""
    for sheet in sheets:
        if sheet.entries and all(entry.number.isdecimal() for entry in sheet.entries):
            ordered = sorted(sheet.entries, key=lambda entry: int(entry.number))
            return [Proposition(entry.number, entry.text, entry.tags) for entry in ordered]
    cause = "No coding sheet of this story numbers its propositions."
    raise RetoldError(Problem(cause, "Add the second coder's sheet.", sheets[0].path))


def codes_in(sheet: CodingSheet, story: Story) -> list[RecordedCode]:
    """A code for every cell, since a blank in these sheets means absent."""
    codes = []
    problems: list[Problem] = []
    lines: dict[Hashable, int] = {}
    for entry in sheet.entries:
        with noting(problems, sheet.path, entry.line):
            proposition = _joined(entry, story)
            check_new(proposition.id, lines, entry.line, f"Proposition {proposition.id}")
            for (chain, step), mark in entry.marks.items():
                present, resolution = _reading(mark, AMBIGUOUS in proposition.tags)
                codes.append(
                    RecordedCode(story.name, chain, step, proposition.id, present, resolution)
                )
    raise_any(problems)
    return sorted(codes, key=lambda code: (code.chain, code.step, int(code.proposition)))


def _output_columns(cells: list[str]) -> dict[tuple[int, int], int]:
    """The column of each chain and step, if this row numbers the chains once for each step."""
    numbers = {place: letters(cell).removeprefix("chain") for place, cell in enumerate(cells)}
    places = [place for place, number in numbers.items() if number.isdecimal()]
    outputs = [(chain, step) for step in range(1, STEPS + 1) for chain in range(1, CHAINS + 1)]
    if [int(numbers[place]) for place in places] != [chain for chain, _ in outputs]:
        return {}
    return dict(zip(outputs, places, strict=True))


def _entries(
    sheet: Worksheet, header: int, columns: dict[tuple[int, int], int], path: Path
) -> list[Entry]:
    first_mark, width = min(columns.values()), max(columns.values()) + 1
    entries: list[Entry] = []
    problems: list[Problem] = []
    heading: tuple[str, ...] = ()
    for line, cells in sheet.rows.items():
        cells = cells + [""] * (width - len(cells))
        if line <= header or not any(cells[:2]) or letters(cells[0]) == "number":
            continue
        marks = {output: cells[place] for output, place in columns.items()}
        with noting(problems, path, line):
            if first_mark > 1:
                tags = tuple(dict.fromkeys(tag_named(tag) for tag in cells[2:first_mark] if tag))
                entries.append(Entry(line, cells[0], REMARK.sub("", cells[1]), tags, marks))
            elif cells[0].isupper() and " " not in cells[0]:
                heading = (tag_named(cells[0]),)
            else:
                entries.append(Entry(line, "", REMARK.sub("", cells[0]), heading, marks))
    raise_any(problems)
    return entries


def _joined(entry: Entry, story: Story) -> Proposition:
    """By number, or else by words: one coder's segment may hold the other's."""
    alike = [each for each in story.propositions if set(each.tags) == set(entry.tags)]
    words = letters(entry.text)
    if entry.number:
        found = [each for each in alike if each.id == entry.number]
    else:
        found = [each for each in alike if letters(each.text) == words] or [
            each for each in alike if words in letters(each.text) or letters(each.text) in words
        ]
    if len(found) != 1:
        cause = f"{entry.text[:60]!r} is not in the other coder's sheet with the same tags."
        raise refuse(cause, "Use the authors' files unchanged.")
    return found[0]


def _reading(mark: str, ambiguous: bool) -> tuple[bool, Resolution | None]:
    if ambiguous and letters(mark) in SHORT_RESOLUTIONS:
        return True, SHORT_RESOLUTIONS[letters(mark)]
    if ambiguous and len(mark) > 3:
        resolution = parse_resolution(mark)
        return resolution is not None, resolution
    present = bool(parse_mark(mark, "coded"))
    return present, "ambiguous" if present and ambiguous else None
