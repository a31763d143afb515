"""The field's notation: a story cut by slashes, with tags in brackets after a segment."""

import re
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem
from retold.reading.problems import raise_any, refuse
from retold.reading.values import as_name, as_signed_name

# A slash inside a word or a number, as in and/or, is text. So is one after a backslash.
CUT = re.compile(r"((?<![\w\\])/|(?<!\\)/(?!\w)|\n\n)")
SQUARE = re.compile(r"\[([^\[\]]{1,200})\]")
ROUND = re.compile(r"\(([^()]{1,200})\)")
BETWEEN_TAGS = re.compile(r"[|,;\n，、；｜]")
TAG_THEN_CUT = re.compile(r"[\])] ?/(?!/)")


class Segment(NamedTuple):
    text: str
    tags: tuple[str, ...]


def split_tags(text: str) -> tuple[str, ...]:
    names = (as_name(part) for part in BETWEEN_TAGS.split(text))
    return tuple(dict.fromkeys(name for name in names if name))


def check_signs(text: str, seen: dict[str, str]) -> None:
    """A tag loses its hyphens, so -1 would be merged with 1. `seen` gathers the tags so far."""
    for part in filter(as_name, BETWEEN_TAGS.split(text)):
        signed = as_signed_name(part)
        if (other := seen.setdefault(as_name(part), signed)) != signed:
            cause = f"The tags '{other}' and '{signed}' differ only by a sign, which is not kept."
            raise refuse(cause, "Write the sign as a word, as in minus_1.")


def is_notation(text: str) -> bool:
    return len(TAG_THEN_CUT.findall(text)) >= 2


def parse_notation(text: str, path: Path) -> tuple[str, list[Segment]]:
    """The story without its marks, and its segments.

    Round brackets hold tags only in a story that has no square ones.
    """
    brackets = SQUARE if SQUARE.search(text) else ROUND
    story: list[str] = []
    segments: list[Segment] = []
    problems: list[Problem] = []
    for place, piece in enumerate(CUT.split(text)):
        if place % 2:
            story.append(" " if piece == "/" else piece)
            continue
        words, tags = _take_tags(piece.replace("\\/", "/"), brackets)
        story.append(words)
        if any(character.isalnum() for character in words):
            segments.append(Segment(" ".join(words.split()), tags))
        elif tags:
            cause = f"The tag in {piece.strip()!r} has no segment before it."
            problems.append(Problem(cause, "Put the tag before the slash.", path))
    used = {tag for segment in segments for tag in segment.tags}
    problems += [
        Problem(
            f"{found[0]!r} is inside the segment {segment.text[:60]!r}.",
            "Put a tag at the end of its segment, just before a slash.",
            path,
        )
        for segment in segments
        for found in brackets.finditer(segment.text)
        if brackets is SQUARE or used.intersection(split_tags(found[1]))
    ]
    raise_any(problems)
    lines = (" ".join(line.split()) for line in "".join(story).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(), segments


def _take_tags(piece: str, brackets: re.Pattern[str]) -> tuple[str, tuple[str, ...]]:
    """Removes the brackets that only punctuation follows."""
    names: list[str] = []
    for found in reversed(list(brackets.finditer(piece))):
        after = piece[found.end() :]
        if any(character.isalnum() for character in after):
            break
        names.insert(0, found[1].replace("\n", " "))
        piece = piece[: found.start()].rstrip() + after
    return piece, split_tags("|".join(names))
