"""Fits the constants that turn lexical scores and models' votes into probabilities.

RETOLD_DATA=... ./run python benchmarks/coder/calibration.py
"""

from itertools import combinations

import numpy as np
import pandas as pd
from agreement import kappa, show
from fitting import logistic, sheet_weights
from scipy.special import expit

from retold.kinds.chain.coders.lexical import LexicalCoder
from retold.kinds.chain.coders.llm.votes import margin, vote_probability
from retold.kinds.chain.coding.calibration import calibration_error
from sheets import coded_by, recall_sheets, story_sheets, summhay_summaries


def lexical() -> None:
    parts, rows = [], {}
    for sheet in story_sheets() + recall_sheets():
        coded = coded_by(LexicalCoder(), sheet)
        rows[sheet.name] = {"kappa": kappa(sheet.present, coded.present)}
        columns = {"present": sheet.present.ravel(), "score": coded.score.ravel()}
        parts.append(pd.DataFrame({"sheet": sheet.name, **columns}))
    table = pd.concat(parts, ignore_index=True)
    table["weight"] = sheet_weights(table)
    for name, left_out in table.groupby("sheet"):
        others = table[table["sheet"] != name]
        intercept, slope = logistic(others[["score"]].to_numpy(), others, 0)
        rows[name]["calibration error"] = calibration_error(
            left_out["present"].to_numpy(), expit(intercept + slope * left_out["score"].to_numpy())
        )
    found = pd.DataFrame(rows)
    show("Lexical, with the story left out", found.assign(mean=found.mean(axis=1)).T)
    print("Intercept and slope:", logistic(table[["score"]].to_numpy(), table, 0).round(2))


def votes() -> None:
    """Six hosted coders' published codes, as every panel of one, three and five."""
    people, ballots = [], []
    for summary in summhay_summaries():
        said = [
            {each["insight_id"]: each["coverage"] != "NO_COVERAGE" for each in codes}
            for name, codes in sorted(summary.items())
            if name.startswith("predictions_")
        ]
        for each in summary["annotation"]:
            people.append(each["coverage"] != "not_covered")
            ballots.append([codes[each["insight_id"]] for codes in said])
    cast, parts = np.array(ballots), []
    for size in (1, 3, 5):
        for panel in combinations(range(cast.shape[1]), size):
            tallies = [(ayes, size - ayes) for ayes in cast[:, panel].sum(1).tolist()]
            columns = {
                "present": people,
                "margin": [margin(*tally) for tally in tallies],
                "split": [float(all(tally)) for tally in tallies],
                "chance": [vote_probability(*tally) for tally in tallies],
            }
            parts.append(pd.DataFrame({"sheet": size, "panel": str(panel), **columns}))
    table = pd.concat(parts, ignore_index=True)
    table["weight"] = sheet_weights(table)
    show("Votes", table.groupby(["sheet", "margin"])[["chance", "present"]].mean())
    errors = table.groupby(["sheet", "panel"])[["present", "chance"]].apply(
        lambda part: calibration_error(part["present"].to_numpy(), part["chance"].to_numpy())
    )
    show(f"Calibration error on {len(people)} pairs", errors.groupby("sheet").agg(["mean", "max"]))
    fitted = logistic(table[["margin", "split"]].to_numpy(), table, 0, free=1)
    print("Intercept, which is not used, and slopes:", fitted.round(2))


if __name__ == "__main__":
    lexical()
    votes()
