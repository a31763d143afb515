"""The text of a Word document."""

import io
from pathlib import Path
from typing import Any

from retold.errors import Problem, RetoldError
from retold.reading.encodings import clean
from retold.reading.limits import MAX_FILE_BYTES, UNPACKED_RATIO, read_bytes
from retold.reading.zips import check_office_file

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# With any of these, it is unclear what a reader of the story is meant to see.
UNCLEAR = {
    ("ins", "del", "moveFrom", "moveTo"): ("tracked changes", "Accept or reject them all."),
    ("txbxContent",): ("a text box", "Move its words into the body, or delete it."),
    ("footnoteReference", "endnoteReference"): ("footnotes", "Move or delete them."),
    ("altChunk",): ("an embedded document", "Open it in Word and save it again."),
}


def read_paragraphs(path: Path) -> list[str]:
    """The body's paragraphs, empty ones and those in tables included, without hidden text."""
    import docx

    content = read_bytes(path)
    check_office_file(content, path, MAX_FILE_BYTES * UNPACKED_RATIO)
    try:
        body = docx.Document(io.BytesIO(content)).element.body
    except (KeyError, ValueError, SyntaxError, AttributeError):
        cause = "The file is not a Word document, or is damaged."
        raise RetoldError(Problem(cause, "Save it again as .docx or .txt.", path)) from None
    if problems := [
        Problem(f"The document has {feature}, so its text is unclear.", fix, path)
        for names, (feature, fix) in UNCLEAR.items()
        if any(body.find(f".//{W}{name}") is not None for name in names)
    ]:
        raise RetoldError(*problems)
    return [clean("".join(map(_run_text, part.iter(f"{W}r")))) for part in body.iter(f"{W}p")]


def _run_text(run: Any) -> str:
    hidden = run.find(f"{W}rPr/{W}vanish")
    if hidden is not None and hidden.get(f"{W}val") not in ("0", "false", "off"):
        return ""
    return "".join(
        (part.text or "") if part.tag == f"{W}t" else CHARACTERS.get(part.tag, "") for part in run
    )
