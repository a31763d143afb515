"""Takes Markdown, LaTeX and typography off a reply, without joining digits that stood apart."""

import html
import re
import unicodedata
from typing import NamedTuple

SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁻]+")
TYPOGRAPHY = str.maketrans("’‘“”„−–⁄【】。、", '\'\'"""--/[].,')
BOLD = re.compile(r"(?<![\d*])\*\*(?=\S)([^*\n]{1,300})\*\*|(?<!\w)__([^_\n]{1,300})__(?!\w)")
REWRITES = tuple(
    (re.compile(pattern, re.MULTILINE), by)
    for pattern, by in (
        (r"</?(?:b|strong)>", "**"),
        (r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]{0,200})\}", r"\1"),
        (r"(?<=\d)(?:\{,\}|,?\\[,!])(?=\d)", ","),
        (r"(?<!\\)\${1,2}([^$\n]{1,200})(?<!\\)\${1,2}(?!\d)", r"\1"),
        (r"\\[()\[\]]|\$\$|\\(?=[$%])|`+|</?(?:i|em|p)>", ""),
        (r"(?<=\d) ?\*{1,2} ?(?=\d)", "×"),
        (r"—", " - "),
        (r"[^\S\n]+", " "),
        (r"^ ?(?:[#>]{1,6}|[*•]|-(?= \D)) ", ""),
        (r"^ ?[-*_=]{3,} ?$", ""),
        (r" ?\n[ \n]*", "\n"),
    )
)
EMPHASIS = re.compile(r"\*+|(?<!\w)_|_(?!\w)")


class Plain(NamedTuple):
    text: str
    # Where each stretch of bold type starts and ends in `text`.
    bold: list[tuple[int, int]]


def plain(reply: str) -> Plain:
    text = SUPERSCRIPT.sub(r"^\g<0>", html.unescape(reply))
    text = unicodedata.normalize("NFKC", text).translate(TYPOGRAPHY)
    text = text.translate({ord(c): None for c in set(text) if unicodedata.category(c) == "Cf"})
    for pattern, by in REWRITES:
        text = pattern.sub(by, text)
    text, kept, bold, done = text.strip(), "", [], 0
    for found in BOLD.finditer(text):
        kept += EMPHASIS.sub("", text[done : found.start()])
        inner = found[1] or found[2]
        bold.append((len(kept), len(kept) + len(inner.rstrip())))
        kept, done = kept + inner, found.end()
    return Plain((kept + EMPHASIS.sub("", text[done:])).rstrip(), bold)
