"""A text's words without their layout: no Markdown, and one way to type each sign.

A model that rates a text is sent what `plain` gives, so a change here can pay for ratings again.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from retold.text.words import FUNCTION_WORDS, sentences

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

SIGNS = str.maketrans(
    dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‘’‚‛‹›ʼ´", "'")
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
)
# Most texts have none of these, and the parser is slow.
MAY_BE_MARKDOWN = re.compile(r"[*_#`\[<>|~&\\]|^[ \t]*[-+=\d]", re.MULTILINE)
# Lists as Word and people type them, which Markdown does not know.
ITEM_MARK = re.compile(r"(?:[•◦▪■‣●○·–—→✓✔] ?|(?:[-*]|\d{1,3}[.)]|\(\d{1,3}\)|\(?[a-z]\)) )+")
HTML_TAG = re.compile(r"</?(?:b|i|u|em|strong|p|br|hr|h\d|ul|ol|li|div|span)\b[^<>]{0,200}>")
RANGE = re.compile(r"(?<=\d)[–‒](?=\d)")
DASH = re.compile(r" ?(?:[–‒—―]|--)[-–—]* ?")
# "a.m." and "U.S.", an initial, or a title, with the word after it.
DOTTED = re.compile(
    r"(?<![\w.'-])((?:[A-Za-z]\.){2,9}|(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|etc)\.)"
    r"(?=[,;:]| (\w+\.?))"
)
SENTENCE_END = re.compile(r"[.!?][\"')\]]*$")
# A line that was wrapped is at least this share of its paragraph's longest, and this long.
FULL_LINE, SHORTEST_FULL_LINE = 0.75, 40


@lru_cache(maxsize=10_000)
def plain(text: str) -> str:
    """The text as prose. A list runs on, but for an item with no full stop, which ends a line.

    "1. The **bus** left—late.\\n2. Dr. Li ran." becomes "The bus left - late. Dr Li ran."
    """
    text = unicodedata.normalize("NFKC", text.translate(SIGNS))
    if MAY_BE_MARKDOWN.search(text):
        blocks = list(_blocks(HTML_TAG.sub(_untagged, text)))
    else:
        blocks = [(paragraph, True) for paragraph in re.split(r"\n\s*\n", text)]
    written, gap = [""], ""
    for block, is_paragraph in blocks:
        parts = [_retyped(part) for part in _parts(block)]
        is_paragraph &= bool(parts) and not ITEM_MARK.match(block.lstrip())
        if is_paragraph and gap:
            written[-1] = gap
        for part in parts:
            written += [part, " " if SENTENCE_END.search(part) else "\n"]
        # Published lengths count the break between two paragraphs, and a space before it.
        gap = "" if not is_paragraph else " \n\n" if block.endswith(" ") else "\n\n"
    return "".join(written).strip()


def plain_sentences(text: str) -> list[str]:
    """The sentences of a text that `plain` gave, each with at least one word."""
    found = (sentence for line in text.split("\n") for sentence in sentences(line))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


def _untagged(tag: re.Match[str]) -> str:
    return "" if re.match(r"</?(?:b|i|u|em|strong|span)\b", tag[0]) else "\n\n"


def _blocks(text: str, fenced: bool = False) -> Iterator[tuple[str, bool]]:
    """The words of each block, and whether it is a paragraph or heading, and no item or cell."""
    lines = re.split(r"\r\n?|\n", text)
    for token in _parser().parse(text):
        if token.type == "fence":
            yield from [(token.content, False)] if fenced else _blocks(token.content, fenced=True)
        elif token.type == "hr":
            yield "", False
        elif token.children and token.map:
            words = ("\n" if it.type.endswith("break") else it.content for it in token.children)
            space = " " if lines[token.map[1] - 1].endswith(" ") else ""
            yield "".join(words) + space, token.level == 1


def _parts(block: str) -> list[str]:
    """Joins the lines that were only wrapped, and drops the marks of items and lines of signs."""
    lines = [" ".join(it.split()) for it in block.splitlines() if any(map(str.isalnum, it))]
    full = max(SHORTEST_FULL_LINE, FULL_LINE * max(map(len, lines), default=0))
    parts: list[list[str]] = []
    for before, line in pairwise(["", *lines]):
        mark = ITEM_MARK.match(line)
        wrapped = line[0].islower() or (len(before) >= full and SENTENCE_END.search(lines[-1]))
        if parts and wrapped and not mark:
            parts[-1].append(line)
        else:
            parts.append([line[mark.end() if mark else 0 :]])
    return [" ".join(part) for part in parts]


def _retyped(part: str) -> str:
    return DOTTED.sub(_undotted, DASH.sub(" - ", RANGE.sub("-", part))).strip()


def _undotted(found: re.Match[str]) -> str:
    """The last dot stays where it also ends the sentence, as in "at 6 a.m. She slept"."""
    short, following = found[1].replace(".", ""), found[2] or ""
    opens = following.istitle() and (
        following.lower() in FUNCTION_WORDS or short in ("am", "pm", "etc", "I")
    )
    return f"{short}." if opens else short


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # An indented paragraph is prose, and so is anything between angle brackets.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    return parser.enable(["table", "strikethrough"]).disable(["code", "reference"])
