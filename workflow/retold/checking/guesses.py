"""The automatic coder's probability for each pair, read from the codes table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from retold.checking.pairs import Frame
from retold.tables.columns import CELL, OUTPUT

# No coder is surer than this, and a pair that it wrongly thought sure would weigh too much.
SUREST = 0.99
# For a coder that gives only yes or no.
BARE_CODE = 0.9
DECIMALS = 3


def automatic_guesses(pairs: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Frame:
    """A pair that the coder failed on gets a half. One that it was never given is left out."""
    coders, codes = tables["coders"], tables["codes"]
    own = codes[codes["coder"].isin(coders.loc[coders["source"] == "automatic", "coder"])]
    own = _less_cells_that_people_coded(own, codes, coders)
    probability = own["present"].astype("float64") * (2 * BARE_CODE - 1) + 1 - BARE_CODE
    for better in ("score", "probability"):
        probability = own[better].fillna(probability) if better in own else probability
    guesses = own[[*OUTPUT, "proposition"]].assign(
        probability=probability.fillna(0.5).clip(1 - SUREST, SUREST).round(DECIMALS),
        guess=own["resolution"].mask(own["resolution"] == "absent"),
    )
    joined = pairs.merge(guesses, how="left")
    return Frame(
        joined["probability"].to_numpy(dtype=float, na_value=np.nan),
        np.array([it if isinstance(it, str) else None for it in joined["guess"]], dtype=object),
        np.zeros(len(pairs), dtype=bool),
    )


def _less_cells_that_people_coded(
    own: pd.DataFrame, codes: pd.DataFrame, coders: pd.DataFrame
) -> pd.DataFrame:
    """Cells with people's recorded codes need no check, unless they are all that there is."""
    recorded = coders.loc[coders["human"] & (coders["source"] == "codes"), "coder"]
    coded = codes.loc[codes["coder"].isin(recorded), list(CELL)].drop_duplicates()
    rest = own[~pd.MultiIndex.from_frame(own[list(CELL)]).isin(pd.MultiIndex.from_frame(coded))]
    return rest if len(rest) else own
