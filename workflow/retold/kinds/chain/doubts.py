"""Warnings about one model's retellings, for the terminal and the report."""

from collections.abc import Iterator

import pandas as pd

from retold.tables.columns import CELL

# The share of retellings with wrappers that is worth a warning.
COMMON = 0.1
FEWEST_COPIES = 3


def doubts(called: str, responses: pd.DataFrame) -> Iterator[str]:
    retellings = responses[responses["role"] == "retelling"]
    first = retellings[(retellings["status"] == "ok") & (retellings["step"] == 1)]
    texts = first.groupby([*CELL, "story"], observed=True)["wording"].agg(["size", "nunique"])
    if copies := texts["size"][(texts["size"] >= FEWEST_COPIES) & (texts["nunique"] == 1)].sum():
        yield (
            f"'{called}' gave the very same first retelling in all chains of a story, "
            f"{copies} times in all, so these are copies and not separate draws. The "
            "temperature may be 0, or the server may ignore it or fix a seed."
        )
    if (wrapped := retellings["wrapped"].sum()) >= COMMON * len(retellings) > 0:
        yield (
            f"'{called}' put an opener or a closing offer, such as “Sure, here is a summary:”, "
            f"on {wrapped} retellings, and these were passed on. `strip_wrappers: true` on "
            "the experiment cuts them, but the steps after such a reply must be drawn anew."
        )
