"""What config/README.md says of each key, for the help beside a form's fields."""

import re
from functools import cache
from typing import Any

from retold.paths import BUNDLE

# The words that begin the heading of each top-level key's section.
SECTIONS = {"coder": "Coders", "analysis": "Analysis", "measures": "Measures"}


def described(at: tuple[str, ...], config: dict[str, Any]) -> tuple[str, str]:
    """A key's default and its meaning, in Markdown. Both are blank if no table has it."""
    heading, key = SECTIONS.get(at[0], "The study"), at[min(len(at) - 1, 1)]
    entry = config.get(at[0], {}).get(at[1]) if len(at) > 2 else None
    if isinstance(entry, dict) and at[0] in ("models", "experiments"):
        heading = str(entry.get("backend") or entry.get("kind"))
        key = at[4] if len(at) > 4 and at[2] in ("contrasts", "hypotheses") else at[2]
    rows = [row for row in _rows() if key in row[1]]
    own = [row for row in rows if heading.lower() in row[0].lower()]
    # Every kind's hypotheses share some keys, which are described once.
    of_contrasts = [row for row in rows if "contrast" in row[0]] if len(at) > 4 else []
    for *_, default, meaning in [row for row in of_contrasts if row in own] or own or of_contrasts:
        return default, meaning
    return "", ""


@cache
def _rows() -> list[tuple[str, list[str], str, str]]:
    """Each with its section's heading and its table's, and the keys that it describes."""
    rows, heading, table = [], "", ""
    for line in (BUNDLE / "config/README.md").read_text("utf-8").splitlines():
        cells = [it.strip() for it in line.strip("|").split("|")]
        if line.startswith("##"):
            heading = line
        elif len(cells) == 3 and cells[1] == "Default":
            table = cells[0]
        elif len(cells) == 3 and (keys := re.findall(r"`(\w+)`", cells[0])):
            rows.append((f"{heading} {table}", keys, cells[1], cells[2]))
    return rows
