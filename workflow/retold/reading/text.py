"""Text files and documents."""

import re
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.reading.encodings import clean, decode
from retold.reading.limits import MAX_FILE_BYTES, read_bytes
from retold.reading.word import read_paragraphs

DOCUMENT_SUFFIXES = (".txt", ".md", ".docx")
# What Markdown hides from its reader: front matter, comments, links' addresses, and other marks.
MARKDOWN = (
    (r"\A---\n(?:[\w-]+:.*\n)(?:.+\n)*?---\n", ""),
    (r"(?s)<!--(?:(?!<!--).)*?-->", ""),
    (r"(?m)^#{1,6} +|^(?:> ?)+", ""),
    (r"(?m)(?<=\S)\n(?:={3,}|-{3,}) *$", ""),
    (r"(?<![!\\])\[([^\[\]\n]{1,500})\]\((?:https?://|#|\.{0,2}/)[^()\s]{0,2000}\)", r"\1"),
    (r"(?<![\w\\*])(\*{1,3}|_{1,3})(?![\s*_])([^*_]{1,2000})(?<![\s\\])\1(?![\w*])", r"\2"),
    (r"\\([!-/:-@\[-`{-~\n])", r"\1"),
)


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """A text file in any common encoding, with LF line ends and composed accents."""
    return clean(decode(read_bytes(path, max_bytes), path))


def read_document(path: Path) -> str:
    """The words of a .txt, .md or .docx file, with one empty line between paragraphs."""
    suffix = path.suffix.lower()
    if suffix not in DOCUMENT_SUFFIXES:
        cause = "This kind of document cannot be read."
        raise RetoldError(Problem(cause, "Save it as .txt, .md or .docx.", path))
    text = _joined(read_paragraphs(path)) if suffix == ".docx" else read_text(path)
    if text.startswith("{\\rtf"):
        raise RetoldError(Problem("The file is rich text.", "Save it as plain text.", path))
    if suffix == ".md":
        for pattern, replacement in MARKDOWN:
            text = re.sub(pattern, replacement, text)
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def _joined(paragraphs: list[str]) -> str:
    """A writer who leaves empty lines between paragraphs means the other breaks as line ends."""
    as_lines = "\n".join(paragraph.rstrip() for paragraph in paragraphs).strip()
    return as_lines if "\n\n" in as_lines else "\n\n".join(paragraphs)
