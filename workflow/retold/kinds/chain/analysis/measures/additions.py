"""Each addition's life along its chain, and how far people's sample bears the finder out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from retold.statistics.estimate import generator
from retold.statistics.frames import Cell, split
from retold.statistics.plan import AnalysisPlan
from retold.tables.columns import AGENT_OUTPUT, CELL, TableRow

CHAIN = [*CELL, "story", "chain", "agent"]
# Of the sentences that the finder flagged, and of the others, people check this many, or all.
ENOUGH_CHECKED = 30
GOOD_ENOUGH = 0.8


def with_answers(sentences: pd.DataFrame, checks: pd.DataFrame) -> pd.DataFrame:
    """`added` is the share of the people who saw a sentence that found it unsupported."""
    # Not by its number, which changes when a wrapper before it is no longer counted.
    keys = [*AGENT_OUTPUT, "text"]
    answers = checks.astype({"added": float}).groupby(keys, dropna=False)["added"].mean()
    return sentences.merge(answers.reset_index(), how="left", on=keys)


def accuracy_rows(sentences: pd.DataFrame, plan: AnalysisPlan) -> Iterator[TableRow]:
    """The sample is a random one of the flagged sentences, and another of the rest."""
    tails = [plan.analysis.alpha / 2, 1 - plan.analysis.alpha / 2]
    for (experiment,), own in split(sentences, "experiment"):
        flagged = own["addition"].notna()
        strata = own.loc[flagged, "added"], own.loc[~flagged, "added"]
        size, seen, added = np.array([[len(it), it.count(), it.sum()] for it in strata]).T
        row = {"experiment": experiment, "n_found": int(seen[0]), "n_passed": int(seen[1])}
        row["simulated"] = own["simulated"].any()
        if (seen < np.minimum(size, ENOUGH_CHECKED)).any():
            caution = (
                f"People have checked {int(seen.sum())} sentences. It takes {ENOUGH_CHECKED} that "
                f"the finder flagged and {ENOUGH_CHECKED} others."
            )
            yield row | {"provisional": True, "caution": caution}
            continue
        # Jeffreys's posterior for the share of additions among the sentences that nobody saw.
        rng = generator(plan.seed, experiment, "additions")
        shares = rng.beta(added + 0.5, seen - added + 0.5, (plan.analysis.resamples, 2))
        totals = added + (size - seen) * np.vstack([added / seen.clip(1), shares])
        with np.errstate(invalid="ignore"):
            found = {"precision": totals[:, 0] / size[0], "recall": totals[:, 0] / totals.sum(1)}
        for name, values in found.items():
            low, high = np.quantile(values, tails)
            row |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
        weak = [name for name, values in found.items() if values[0] < GOOD_ENOUGH]
        caution = f"By people's check, the finder's {' and '.join(weak)} fell below {GOOD_ENOUGH}."
        yield row | {"provisional": bool(weak), "caution": caution if weak else ""}


def unchecked_cells(sentences: pd.DataFrame, accuracy: list[TableRow]) -> frozenset[Cell]:
    """A cell that was added after the sample was drawn is not vouched for by it."""
    trusted = {row["experiment"] for row in accuracy if not row["provisional"]}
    return frozenset(
        Cell(*cell)
        for cell, own in split(sentences, *CELL)
        if cell[0] not in trusted or own["added"].isna().all()
    )


def additions_table(sentences: pd.DataFrame, unchecked: frozenset[Cell]) -> pd.DataFrame:
    ends = sentences.groupby(CHAIN, dropna=False)["step"].transform("max")
    table = (
        sentences.assign(end=ends)
        .dropna(subset="addition")
        .groupby([*CHAIN, "addition"], dropna=False)
        .agg(
            text=("text", "first"),
            score=("score", "first"),
            entered=("step", "min"),
            last_step=("step", "max"),
            lasted=("step", "nunique"),
            end=("end", "max"),
            added=("added", "mean"),
            simulated=("simulated", "any"),
        )
        .reset_index()
    )
    return table.assign(
        to_the_end=table["last_step"] == table["end"],
        confirmed=(table["added"] > 0.5).astype("boolean").mask(table["added"].isna()),
        provisional=[Cell(*it) in unchecked for it in table[list(CELL)].to_numpy()],
    )
