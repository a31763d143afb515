"""How often a text uses the words on the researcher's own list."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from retold.errors import Problem, RetoldError
from retold.kinds.chain.measures.length import whole_words
from retold.kinds.chain.measures.measurer import Measurer
from retold.reading.numbers import as_number
from retold.reading.problems import raise_any
from retold.reading.tables import TABLE_SUFFIXES, read_table
from retold.reading.text import read_document
from retold.reading.values import NO, YES
from retold.reading.yaml_file import KeyPath
from retold.study.materials import Materials
from retold.study.measure import Measure
from retold.text.words import words

MOST_ENTRIES, LONGEST_ENTRY = 20_000, 80
ENTRY_FIX = "Write a word or a phrase. A * may stand at its end, as in afraid or frighten*."
ALIASES = dict.fromkeys(("words", "term", "terms"), "word")
SEPARATOR = re.compile("[,;\t\n|]")
COMMENT = re.compile(r"\s*(?:$|;|#\s)")
BULLET = re.compile(r"^\s*(?:\(?\d+[.)]\s+|\d+\t|[-*•]\s+)")
SCORE = re.compile(r"\S[\s,;:=|(]{1,40}[-+−]?\.?\d[\d.]{0,20}\)?(?:$|[\t,;|])")
SORTING = re.compile("categor|emotion|sentiment|valence|polarity|score|weight", re.IGNORECASE)
# A heading, a field such as polarity=negative, HTML, or a spreadsheet's error.
NO_WORD = re.compile(r":$|=|</?\w+>|^#[A-Z/0]+[!?]$|^#N/A$")


class WordList(Measurer):
    unit = "uses in 100 words"

    def schema(self) -> dict[str, Any]:
        text = {"$ref": "#/$defs/text"}
        words = {"type": ["string", "array"], "minLength": 1, "minItems": 1, "items": text}
        known = {"kind": True, "words": words}
        return {"required": ["words"], "additionalProperties": False, "properties": known}

    def resolve(self, entry: dict[str, Any], at: KeyPath, materials: Materials) -> Measure:
        given, at = entry["words"], (*at, "words")
        if isinstance(given, str):
            given = materials.file(given, at, read_list) or []
        for word in given:
            if not _is_entry(word.strip()):
                materials.config.complain(at, f"{word[:40]!r} cannot be on a word list.", ENTRY_FIX)
        entries = {" ".join(words(word)) + "*" * word.strip().endswith("*") for word in given}
        if len(entries) > MOST_ENTRIES:
            cause = f"The list is longer than the limit of {MOST_ENTRIES:,} entries."
            materials.config.complain(at, cause, "Check that it is the right file.")
        return Measure(entry["kind"], {"words": "|".join(sorted(entries))})

    def describe(self, measure: Measure) -> str:
        entries = measure.settings["words"].split("|")
        shown = ", ".join(entries[:5]) + (", …" if len(entries) > 5 else "")
        return f"the uses, in each 100 words, of a list of {len(entries):,} entries ({shown})"

    def value(self, measure: Measure, text: str, source: str) -> float | None:
        """Where entries overlap, the longest counts, and once."""
        entries, longest = _entries(measure.settings["words"])
        found = words(text)
        start = uses = 0
        while start < len(found):
            sizes = range(min(longest, len(found) - start), 0, -1)
            size = next((n for n in sizes if _listed(found[start : start + n], entries)), 0)
            start, uses = start + max(1, size), uses + bool(size)
        return 100 * uses / len(whole_words(text)) if found else None


def _is_entry(word: str) -> bool:
    return len(word) <= LONGEST_ENTRY and bool(words(word)) and "*" not in word[:-1]


@cache
def _entries(joined: str) -> tuple[frozenset[str], int]:
    entries = joined.split("|")
    return frozenset(entries), max(entry.count(" ") for entry in entries) + 1


def _listed(found: list[str], entries: frozenset[str]) -> bool:
    phrase = " ".join(found)
    ends = range(len(phrase) - len(found[-1]) + 1, min(len(phrase), LONGEST_ENTRY) + 1)
    return phrase in entries or any(f"{phrase[:end]}*" in entries for end in ends)


def read_list(path: Path) -> list[str]:
    """A table with a column `word`, or a document with an entry on each line or between commas."""
    if path.suffix.lower() in (".dic", ".dicx"):
        raise _dictionary("a LIWC dictionary, which sorts words into categories", path)
    cells = _table_cells(path) if path.suffix.lower() in TABLE_SUFFIXES else _document_lines(path)
    parts = ((line, part.strip()) for line, text in cells for part in SEPARATOR.split(text))
    rows = [(line, word) for line, word in parts if word]
    if not rows:
        raise RetoldError(Problem("The list has no words.", "Add one on each line.", path))
    raise_any(
        [
            Problem(f"{word[:40]!r} cannot be on a word list.", ENTRY_FIX, path, line)
            for line, word in rows
            if not _is_entry(word) or NO_WORD.search(word)
        ]
    )
    return [word for _, word in rows]


def _table_cells(path: Path) -> list[tuple[int, str]]:
    rows = read_table(path, ("word",), (), ALIASES, as_shown=("word",), rivals=ALIASES)
    rows = [row for row in rows if row["word"]]
    for name in rows[0].cells if rows else ():
        if name != "word" and _sorts_words([row[name] for row in rows], name):
            raise _dictionary(
                f"a scored or flagged list: its column '{name}' sorts the words", path
            )
    return [(row.line, row["word"]) for row in rows]


def _document_lines(path: Path) -> list[tuple[int, str]]:
    """Without comments, bullets and the numbers of a numbered list."""
    written = enumerate(read_document(path).split("\n"), 1)
    lines = {line: BULLET.sub("", text) for line, text in written if not COMMENT.match(text)}
    texts = list(lines.values())
    if texts and texts[0].strip() == "%":
        raise _dictionary("a LIWC dictionary, which sorts words into categories", path)
    cells = [SEPARATOR.split(text.rstrip(",;")) for text in texts]
    seconds = [row[1].strip() for row in cells if len(row) > 1]
    scored = sum(bool(SCORE.search(text)) for text in texts)
    if 2 * scored > len(texts) or (len(seconds) == len(texts) > 1 and _are_labels(seconds)):
        raise _dictionary("a scored or flagged list: its words have scores or categories", path)
    return list(lines.items())


def _are_labels(column: list[str]) -> bool:
    poles = {"positive", "negative", "pos", "neg", "neutral"}
    return len(set(column)) < len(column) or not poles.isdisjoint(map(str.casefold, column))


def _sorts_words(column: list[str], name: str) -> bool:
    """Whether a column beside the words holds scores, flags or categories, and not notes or ids."""
    values = {cell.casefold() for cell in column}
    if len(values) == 1:
        return values <= NO
    if column == [str(number) for number in range(1, len(column) + 1)] and not SORTING.search(name):
        return False
    given = [cell for cell in column if cell]
    return (
        bool(SORTING.search(name))
        or values - {""} <= YES | NO
        or all(as_number(cell) is not None or as_number(cell, ",") is not None for cell in given)
        or len(set(given)) < len(given) == len(column)
    )


def _dictionary(kind: str, path: Path) -> RetoldError:
    fix = (
        "retold counts every word of a list alike. Copy the words that should count, and nothing "
        "else, into a .txt file, one on each line. Make one measure for each category."
    )
    return RetoldError(Problem(f"This is {kind}.", fix, path))
