"""A sheet as one web page, which loads nothing and holds only what the coder may see."""

import hashlib
from base64 import b64encode
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from msgspec import to_builtins

from retold.checking.layout import CodingSheet
from retold.checking.locating import Locator
from retold.checking.records import NO_ANSWER, Options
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
        raise RetoldError(Problem(cause, "Export a smaller sample."))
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
        policy=policy,
        style=style,
        script=script,
        content=_content(sheet) | {"savedAs": saved_as},
    )


def _content(sheet: CodingSheet) -> dict[str, object]:
    """What the page's script works from. A text that many rows show is given once."""
    question, form = sheet.question, sheet.question.form
    sources = {number: it.text for number, it in sheet.sources.items()}
    sources["practice"] = question.practice_source
    # A mark in the text that is being searched would be a guess at the answer.
    marking = question.searched == "reply"
    locators = {
        number: cache(Locator(text)) for number, text in sources.items() if text and marking
    }
    replies: dict[str, int] = {}

    def shown(
        source: str, reply: str, statement: str, options: Options | None
    ) -> dict[str, object]:
        return {
            "source": source,
            "reply": replies.setdefault(reply, len(replies)),
            "statement": statement,
            "span": locators[source](statement) if source in locators else None,
            "options": options
            and {"shown": options.shown, "labels": list(options.labels), "ends": options.ends},
        }

    following = {number for number, source in sheet.sources.items() if source.asks_follow_up}
    items = [
        shown(row.source, row.reply, row.statement, row.options)
        | {"id": row.id, "marks": row.marks, "followUp": row.source in following}
        for row in sheet.rows
    ]
    practice = [
        shown("practice", it.reply, it.statement, it.options)
        | {"present": it.present, "choice": it.choice, "why": it.why}
        | {"followUp": bool(it.choice and not it.options)}
        for it in question.practice
        if following or it.options or not it.choice
    ]
    return {
        "sheet": digest([row.id for row in sheet.rows])[:12],
        "coder": sheet.coder,
        "words": {"yes": question.yes, "no": question.no, "noAnswer": NO_ANSWER},
        "columns": {"answer": form.answer, "followUp": form.follow_up},
        "followUp": to_builtins(question.follow_up),
        "sources": sources,
        "replies": list(replies),
        "items": items,
        "practice": practice,
    }


def _hash(source: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
