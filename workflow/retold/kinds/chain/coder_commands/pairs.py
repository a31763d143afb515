"""Codes any table of texts and propositions."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from retold.errors import Problem, RetoldError
from retold.kinds.chain.coder_commands.choice import ChosenCoder
from retold.kinds.chain.coding.records import BlindStory, Claim
from retold.reading.tables import read_table
from retold.tables.writing import write_csv

MAX_BYTES = 100_000_000
ADDED = ("score", "present", "evidence", "probability")


def code_pairs(pairs: Path, out: Path, coder: ChosenCoder) -> int:
    rows = read_table(pairs, ("text", "proposition"), ("story", *ADDED), max_bytes=MAX_BYTES)
    problems = [
        Problem("The proposition is blank.", "Fill it in, or remove the row.", pairs, row.line)
        for row in rows
        if not row["proposition"]
    ]
    if not rows:
        problems.append(Problem("The table has no rows.", "Add them.", pairs))
    if out.exists() and out.samefile(pairs):
        problems.append(Problem("--out would overwrite the pairs.", "Give another name.", out))
    if problems:
        raise RetoldError(*problems)
    # The propositions of one text are coded together, so that the text is read once.
    asked: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for row in rows:
        positions = asked[row["story"], row["text"]]
        positions.setdefault(row["proposition"], len(positions))
    sheets = {
        (story, text): BlindStory(
            story, tuple(Claim(f"p{at}", claim) for claim, at in claims.items())
        )
        for (story, text), claims in asked.items()
    }
    texts: dict[BlindStory, list[str]] = defaultdict(list)
    for (_, text), sheet in sheets.items():
        texts[sheet].append(text)
    coded = coder.code(texts)

    table = []
    for row in rows:
        pair = row["story"], row["text"]
        code = coded[sheets[pair], row["text"]][asked[pair][row["proposition"]]]
        # The table's own column of such a name may hold people's codes, and is kept.
        kept = {
            f"given_{name}" if name in ADDED else name: cell for name, cell in row.cells.items()
        }
        table.append(kept | {name: getattr(code, name) for name in ADDED} | {"coder": coder.name})
    write_csv(pd.DataFrame(table).astype({"present": "boolean"}), out)
    return len(rows)
