"""People's codes that no longer apply, because an output or a proposition has changed."""

from collections import Counter
from pathlib import Path

import pandas as pd

from retold.checking.current import codable_outputs, listed_tags, tags_at
from retold.checking.folder import open_folder
from retold.tables.columns import CELL

# In the reason of each such row of the `exclusions` table.
LAPSED = "was changed or removed after"


def lapsed_codes(
    directory: Path, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    """Rows for the `exclusions` table."""
    counts: Counter[tuple[str, ...]] = Counter()
    if coders := open_folder(directory).marks():
        outputs, tags = set(codable_outputs(responses)), listed_tags(propositions)
        for coder, marks in coders.items():
            for cell, mark in marks.items():
                if mark.present is None:
                    continue
                if cell.output not in outputs:
                    changed = "the output"
                elif tags_at(cell, tags) is None:
                    changed = "the proposition"
                else:
                    continue
                reason = f"{changed} {LAPSED} {coder} coded it"
                counts[*cell.output.stratum, "code", reason] += 1
    rows = [(*place, count) for place, count in sorted(counts.items())]
    columns = [*CELL, "story", "unit", "reason", "count"]
    return pd.DataFrame(rows, columns=columns).astype({"count": "Int64"})


def lapsed_warnings(exclusions: pd.DataFrame) -> list[str]:
    lapsed = exclusions[exclusions["reason"].astype("str").str.contains(LAPSED)]
    return [
        f"{count:,} of people's codes no longer apply, since {reason}. They stay on record, and "
        "count again if the words are put back. Otherwise export a further sample."
        for reason, count in lapsed.groupby("reason")["count"].sum().items()
    ]
