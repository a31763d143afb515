"""The paper's weighted averages: the share of each side kept, in each chain and step."""

import pandas as pd

from retold.kinds.chain.analysis.cells import CodedCell, Sides
from retold.kinds.chain.design import Contrast
from retold.statistics.frames import flags, stacked

FOCAL, REFERENCE = "focal", "reference"


def counts_for(sides: Sides, cell: CodedCell, coder: str) -> pd.DataFrame | None:
    """The coder's `retention`, less what `overlap` takes from a side. None if that is unknown."""
    retention, dropped, codes = cell.retention[coder], sides.dropped, cell.overlapping
    if dropped and coder not in cell.grids:
        return None
    if not dropped or codes.empty:
        return retention
    codes = codes[(codes["coder"] == coder) & codes["present"].notna()]
    lost = codes.merge(pd.DataFrame(dropped, columns=["story", "proposition", "tag"]))
    lost = lost.assign(count=-lost["present"].astype("Int64"), total=-1)
    keys = ["story", "chain", "step", "tag"]
    parts = [part[[*keys, "count", "total"]] for part in (retention, lost)]
    return stacked(parts).groupby(keys, observed=True, as_index=False).sum()


def side_proportions(retention: pd.DataFrame, contrast: Contrast, *also_by: str) -> pd.DataFrame:
    """From one coder's retention in one cell. What was not coded gets no row."""
    keys = [*also_by, "chain", "step"]
    coded = flags(retention["total"] > 0) & retention["count"].notna().to_numpy()
    sums = stacked(
        retention.loc[coded & retention["tag"].isin(tags).to_numpy(), [*keys, "count", "total"]]
        .groupby(keys, observed=True, as_index=False)
        .sum()
        .assign(side=side, label=", ".join(tags).replace("_", " "))
        for side, tags in contrast.sides.items()
    ).reindex(columns=[*keys, "side", "label", "count", "total"])
    return sums.assign(proportion=sums["count"].astype(float) / sums["total"].astype(float))


def panel_rows(retention: pd.DataFrame, contrast: Contrast, *also_by: str) -> pd.DataFrame:
    """The share kept and its SD over chains, for the stories together and for each.

    Chain 1 of one story has nothing to do with chain 1 of another, so each counts on its own.
    """
    apart = side_proportions(retention, contrast, *also_by, "story")
    keys = [*also_by, "story", "side", "label", "step"]
    rows = stacked(
        proportions.groupby(keys, observed=True, sort=False)
        .agg(
            count=("count", "sum"),
            total=("total", "sum"),
            sd=("proportion", "std"),
            chains=("proportion", "size"),
        )
        .reset_index()
        for proportions in (apart.assign(story="all"), apart)
    )
    if rows.empty:
        return rows
    return rows.assign(mean=rows.pop("count").astype(float) / rows.pop("total").astype(float))
