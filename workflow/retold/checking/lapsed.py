"""Warns of people's codes that no longer apply, because the words that they read have changed."""

import pandas as pd

# In the reason of each such row of the `exclusions` table.
LAPSED = "was changed or removed after"


def lapsed_warnings(exclusions: pd.DataFrame) -> list[str]:
    lapsed = exclusions[exclusions["reason"].astype("str").str.contains(LAPSED)]
    return [
        f"{count:,} of people's codes no longer apply, since {reason}. They stay on record, and "
        "count again if the words are put back. Otherwise export a further sample."
        for reason, count in lapsed.groupby("reason")["count"].sum().items()
    ]
