"""The stories' texts: from their own files or the preregistration, mended against the sheets."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from retold.errors import Problem, RetoldError
from retold.kinds.chain.osf.catalogue import MATERIALS, STATEMENT_TAGS, Material, letters
from retold.study.records import Proposition

PDF_SECONDS = 60
END_OF_STORY = "|".join([r"Coding:?$", *(material.heading for material in MATERIALS)])
LEAD_IN = re.compile(r"(?m)^.*\bstatements\b.*:$")


def preregistration_text(documents: Sequence[Path]) -> str:
    """The text of the PDF that holds the stories; blank without one, or without pdftotext."""
    program = shutil.which("pdftotext")
    for path in documents if program else ():
        command = [str(program), "-layout", "-enc", "UTF-8", str(path.resolve()), "-"]
        try:
            done = subprocess.run(command, capture_output=True, timeout=PDF_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            continue
        text = done.stdout.decode(errors="replace")
        if all(re.search(material.heading, text) for material in MATERIALS):
            return text
    return ""


def story_in(preregistration: str, material: Material) -> str:
    """A story from the preregistration's pages, with their line and page breaks undone."""
    pages = re.sub(r"\n\s*\d+\s*\f\s*", "\f", preregistration)
    # A page that ends with a sentence is taken to end its paragraph too.
    lines = re.sub(r"(?<=[.?:”\"])\f", "\n\n", pages).replace("\f", "\n").split("\n")
    text = "\n".join(" ".join(line.split()) for line in lines)
    start = rf"^{material.heading}.*\n" + (
        r"(?s:.*?)^Story:$" if "Source" in material.heading else ""
    )
    found = re.search(rf"{start}((?s:.*?))^(?:{END_OF_STORY})", text, re.MULTILINE)
    if found is None:
        return ""
    paragraphs = [part.replace("-\n", "-").replace("\n", " ") for part in found[1].split("\n\n")]
    story = "\n\n".join(part.strip() for part in paragraphs if part.strip())
    return story[1:-1] if story.startswith("“") and story.endswith("”") else story


def split_report(text: str, path: Path) -> tuple[str, list[str]]:
    """A selection story's report and question, and its statements."""
    report, *listed = LEAD_IN.split(re.sub(r"™(?=\w)", "™ ", text))
    statements = [line.strip() for line in "".join(listed).split("\n") if line.strip()]
    if len(statements) != len(STATEMENT_TAGS):
        cause = f"The story does not end with a list of {len(STATEMENT_TAGS)} statements."
        fix = "Put 'Here are the statements:' after the question, then a statement a line."
        raise RetoldError(Problem(cause, fix, path))
    return report.strip(), statements


def part_joined_words(text: str, propositions: Sequence[Proposition]) -> str:
    """Splits a word such as "inthe", if the sheets never have it but do have its halves."""
    words = re.findall(r"\w+", " ".join(each.text for each in propositions))
    pairs = {a + b: f"{a} {b}" for a, b in pairwise(words) if a + b not in words}
    return re.sub(r"\w+", lambda word: pairs.get(word[0], word[0]), text)


def in_story_spelling(proposition: Proposition, text: str) -> Proposition:
    """The story's own punctuation, where a sheet has semicolons for commas or lost a hyphen."""
    pattern = r"[\W_]*".join(map(re.escape, letters(proposition.text)))
    found = re.search(rf"(?<!\w)[“\"]?{pattern}(?!\w)[^\w\s]*", text, re.IGNORECASE)
    return replace(proposition, text=found[0]) if found else proposition
