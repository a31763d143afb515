"""A sheet as one web page, which loads nothing and holds only what the coder may see."""

import hashlib
from base64 import b64encode
from functools import cache
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from retold.checking.layout import CodingSheet
from retold.checking.locating import Locator
from retold.checking.questions import RESOLUTION_RULE
from retold.core.files import digest
from retold.errors import Problem, RetoldError

TEMPLATES = Path(__file__).with_name("templates")
SCRIPTS = ("work.js", "page.js", "keys.js")
# A browser keeps about 5 MB for a page.
MAX_DECISIONS = 20_000


def render_page(sheet: CodingSheet, saved_as: str) -> str:
    """The coder's browser saves the codes as `saved_as`, then their name and the time."""
    if len(sheet.rows) > MAX_DECISIONS:
        cause = f"A page holds {MAX_DECISIONS:,} decisions, and this has {len(sheet.rows):,}."
        raise RetoldError(Problem(cause, "Export a random sample, with --decisions."))
    style = (TEMPLATES / "page.css").read_text("utf-8")
    script = "".join((TEMPLATES / name).read_text("utf-8") for name in SCRIPTS)
    policy = (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
    )
    return jinja.get_template("page.html").render(
        sheet=sheet,
        question=sheet.question,
        resolution_rule=RESOLUTION_RULE,
        policy=policy,
        style=style,
        script=script,
        content=_content(sheet) | {"savedAs": saved_as},
    )


def _content(sheet: CodingSheet) -> dict[str, object]:
    question = sheet.question
    locators = {label: cache(Locator(text)) for label, text in sheet.stories.items()}
    in_practice = Locator(question.practice_story)
    retellings = dict.fromkeys(row["retelling"] for row in sheet.rows)
    numbers = {text: number for number, text in enumerate(retellings)}
    # A mark in the text that is being searched would be a guess at the answer.
    marking = question.searched == "retelling"
    return {
        "sheet": digest([row["id"] for row in sheet.rows])[:12],
        "coder": sheet.coder,
        "stories": sheet.stories | {"practice": question.practice_story},
        "retellings": list(retellings),
        "items": [
            {
                "id": row["id"],
                "story": row["story"],
                "retelling": numbers[row["retelling"]],
                "statement": row["statement"],
                "span": locators[row["story"]](row["statement"]) if marking else None,
                "resolving": row["story"] in sheet.resolving,
                "marks": row.get("marks", ""),
            }
            for row in sheet.rows
        ],
        "practice": [
            {
                "story": "practice",
                "span": in_practice(item.statement) if marking else None,
                "resolving": bool(item.resolution),
            }
            | msgspec.to_builtins(item)
            for item in question.practice
            if sheet.resolving or not item.resolution
        ],
    }


def _hash(source: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
