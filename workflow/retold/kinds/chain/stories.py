"""A story's folder: its text and its propositions."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.reading.limits import MAX_STORY_CHARACTERS
from retold.reading.notation import check_signs, is_notation, parse_notation, split_tags
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import TABLE_SUFFIXES, InputRow, read_table
from retold.reading.text import DOCUMENT_SUFFIXES, read_document
from retold.reading.values import as_episode, as_id, as_name, is_lost, is_missing
from retold.study.records import RESOLUTION_TAGS, Proposition, Story

OPTIONAL_COLUMNS = ("episode", "gloss", "negative_reading", "positive_reading")
CATEGORIES = ("category", "categories", "category_1")
WORDINGS = ("proposition", "proposition_text", "idea_unit", "statement")
# Of two names for one column, the earlier is taken.
ALIASES = dict.fromkeys(("tag", "tag_1", "tags_1", *CATEGORIES, "content_type", "type"), "tags")
ALIASES |= dict.fromkeys((*WORDINGS, "clause", "sentence"), "text")
ALIASES |= dict.fromkeys(("number", "proposition_id", "proposition_no", "proposition_number"), "id")
ALIASES |= dict.fromkeys(("no", "nr", "num", "item_no", "item_number", "item_id"), "id")
ALIASES |= dict.fromkeys(("episode_id", "episode_no", "episode_number", "episode_name"), "episode")
MORE_TAGS = re.compile(r"tags?[\W_]*\d+", re.IGNORECASE)
MORE_CATEGORIES = re.compile(r"category[\W_]*\d+", re.IGNORECASE)
NOT_STORIES = ("readme", "license", "licence")
# Stands for a story whose recorded outputs are known, but not its words. No model may be given it.
MISSING_TEXT = "The text of this story is missing. Replace this line with it."


def story_files(folder: Path) -> list[Path]:
    """The story's file, then its propositions' file if it has one."""
    if not folder.is_dir():
        cause = "This is not a folder." if folder.exists() else "The story's folder does not exist."
        fix = "A story is a folder that holds story.txt and propositions.csv."
        raise RetoldError(Problem(cause, fix, folder))
    document = _find(folder, "story", DOCUMENT_SUFFIXES)
    if document is None:
        cause = "The folder holds no story."
        raise RetoldError(Problem(cause, "Add story.txt, story.md or story.docx.", folder))
    table = _find(folder, "propositions", TABLE_SUFFIXES)
    return [document, table] if table else [document]


def read_story(folder: Path, may_be_bare: bool = False) -> Story:
    """A bare story has no propositions, and its brackets and slashes are part of its text."""
    document, *tables = story_files(folder)
    if may_be_bare and not tables and not is_notation(text := read_story_text(document)):
        return Story(folder.name, text, ())
    return read_story_files(folder.name, document, tables[0] if tables else None)


def read_story_files(name: str, document: Path, table: Path | None) -> Story:
    if table is None:
        return _from_notation(name, document)
    problems: list[Problem] = []
    with noting(problems):
        text = read_story_text(document)
        if is_notation(text):
            cause = f"The story is cut by slashes and tagged, and there is {table.name} too."
            fix = "Remove the marks, which a model would see, or remove the table."
            problems.append(Problem(cause, fix, document))
    with noting(problems):
        propositions = read_propositions(table)
    raise_any(problems)
    return Story(name, text, propositions)


def read_propositions(path: Path) -> tuple[Proposition, ...]:
    propositions: list[Proposition] = []
    problems: list[Problem] = []
    lines: dict[Hashable, int] = {}
    tags: dict[str, str] = {}
    for row in read_table(path, ("id", "text", "tags"), OPTIONAL_COLUMNS, ALIASES, rivals=WORDINGS):
        with noting(problems, path, row.line):
            check_signs("|".join(row[column] for column in _tag_columns(row)), tags)
            if row["id"]:
                check_new(as_id(row["id"]), lines, row.line, f"The id '{row['id']}'")
            propositions.append(_proposition(row))
    if not propositions and not problems:
        problems.append(Problem("The table has no propositions.", "Add a row for each.", path))
    raise_any(problems)
    return tuple(propositions)


def _proposition(row: InputRow) -> Proposition:
    if blank := [column for column in ("id", "text") if not row[column]]:
        fix = "Fill it in." + " Any number that no other row has will do." * (blank == ["id"])
        raise refuse(f"The proposition has no {' or '.join(blank)}.", fix)
    for column in ("text", *_tag_columns(row), *OPTIONAL_COLUMNS):
        if is_lost(row[column]) and (column == "text" or not is_missing(row[column])):
            cause = f"The {column} cell holds {row[column]}, which stands for a lost value."
            raise refuse(cause, "Type its words again.")
    if stray := row.beside.get("tags"):
        cause = f"The cell {stray[:40]!r}, beside the tags, has no header."
        raise refuse(cause, "Head its column 'tag 2' if it is a tag, or 'notes' if not.")
    given = {name: "" if is_missing(row[name]) else row[name] for name in OPTIONAL_COLUMNS}
    given["episode"] = as_episode(given["episode"])
    cells = (row[column] for column in _tag_columns(row))
    tags = split_tags("|".join(text for text in cells if not is_missing(text)))
    _check_tags(tags)
    return Proposition(as_id(row["id"]), row["text"], tags, **given, covariates=_further(row))


def _further(row: InputRow) -> dict[str, str]:
    """The user's own columns, such as a rating of vividness. The first of two alike is taken."""
    known = {"id", "text", *_tag_columns(row), *OPTIONAL_COLUMNS}
    own = {as_name(name): text for name, text in reversed(row.cells.items()) if name not in known}
    return {name: text for name, text in own.items() if name and not is_missing(text)}


def _tag_columns(row: InputRow) -> list[str]:
    # A first category that still has its own name stands beside the tags, and is something else.
    apart = any(as_name(name) in CATEGORIES for name in row.cells)
    return [
        name
        for name in row.cells
        if name == "tags"
        or MORE_TAGS.fullmatch(name)
        or (MORE_CATEGORIES.fullmatch(name) and not apart)
    ]


def untagged(story_folders: Sequence[Path]) -> tuple[str, str]:
    """The cause and fix, for a contrast on stories in which nothing has a tag."""
    files = " and ".join(str(story_files(folder)[-1]) for folder in story_folders)
    return (
        "No proposition has a tag yet, so there is nothing to compare.",
        f"Open {files}, type each proposition's kind of content (such as negative or positive) in "
        "the tags column, and save it. Then name those tags here, under focal and reference.",
    )


def no_propositions(folder: Path) -> Problem:
    fix = (
        "Add propositions.csv with the columns id, text and tags (`retold draft` makes a first "
        "list), or cut the story with slashes: The bus was late. [negative] / She walked. / "
        "Only a chain that lists `measures`, and has no contrast on tags, needs none."
    )
    return Problem("The story has no propositions.", fix, folder)


def _check_tags(tags: Sequence[str]) -> None:
    if reserved := [tag for tag in tags if tag in RESOLUTION_TAGS]:
        cause = f"The tag '{reserved[0]}' is kept for what becomes of an ambiguous detail."
        raise refuse(cause, "Tag the proposition 'ambiguous'.")


def _from_notation(name: str, document: Path) -> Story:
    text, segments = parse_notation(read_story_text(document), document)
    if len(segments) < 2 or not any(segment.tags for segment in segments):
        raise RetoldError(no_propositions(document.parent))
    problems: list[Problem] = []
    with noting(problems, document):
        _check_tags([tag for segment in segments for tag in segment.tags])
    raise_any(problems)
    numbered = enumerate(segments, start=1)
    return Story(name, text, tuple(Proposition(str(n), *segment) for n, segment in numbered))


def read_story_text(document: Path) -> str:
    text = read_document(document)
    if not text:
        raise RetoldError(Problem("The story is empty.", "Write or paste it here.", document))
    if len(text) > MAX_STORY_CHARACTERS:
        cause = f"The story is longer than the limit of {MAX_STORY_CHARACTERS:,} characters."
        raise RetoldError(Problem(cause, "Check that it is the right file.", document))
    return text


def _find(folder: Path, stem: str, suffixes: Sequence[str]) -> Path | None:
    # Names that begin with ~ or a dot are the lock files of Office and LibreOffice.
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in suffixes
        and not path.name.startswith(("~", "."))
        and path.stem.lower() not in NOT_STORIES
    ]
    candidates = [path for path in files if path.stem.lower() == stem] or files
    if len(candidates) > 1:
        cause = f"The {stem} could be in {' or '.join(path.name for path in candidates)}."
        raise RetoldError(Problem(cause, f"Keep just one file named '{stem}'.", folder))
    return candidates[0] if candidates else None
