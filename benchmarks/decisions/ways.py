"""How many of people's decisions each way of sampling and correcting takes, on real codes.

./run python benchmarks/decisions/ways.py [--decisions 150] [--draws 400]

Each source is coded by the offline coder with weights that were fitted on the other source alone.
Cutler's propositions have no tags, so they are dealt to two sides at random. The target is the
effect with full coding, and the interval is 1.96 times the stated `coder_se` either way.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "coder"))

from fitting import fit_cascade, scores
from measuring import measure

from retold.kinds.chain.coders.lexical import LexicalCoder
from retold.kinds.chain.osf.archive import read_archive
from retold.kinds.chain.sheets.allocation import hedged
from retold.kinds.chain.sheets.pair_sampling import (
    chances_in_proportion,
    draw_along,
    sampling_variance,
)
from sheets import coded_by, data_folder, recall_sheets, story_sheets

# Each contrast's stories, its focal tags, and its reference tags if those are not all the rest.
CONTRASTS = {
    "stereotypes": (["kashima"], "_consistent", ""),
    "negativity": (["bebbington"], "negative", "positive"),
    "social": (["mesoudi"], ("gossip", "social"), ""),
    "myths": (["muki", "takatoro"], ("social", "gossip", "negative", "biological"), ""),
    "cutler2019": (["Fisherman", "Flight", "Supermarket"], None, None),
}
# How many decisions' worth of doubt shrinks a proposition's own correction towards none.
PRIOR_DECISIONS = 3


def coded_pairs() -> dict[str, pd.DataFrame]:
    """By story, a row for each pair: people's code, and both automatic coders'."""
    table, found = measure().query("with_story"), {}
    outputs = pd.read_csv(data_folder() / "cutler2019/texts.csv")[["story", "subject"]].values
    told = read_archive(data_folder() / "acerbi2023").transcripts
    chains = [*outputs, *((it.story, it.chain) for it in told)]
    for source in (story_sheets(), recall_sheets()):
        cascade = fit_cascade(table[~table["sheet"].isin([it.name for it in source])], True)
        for sheet in source:
            texts, claims = sheet.present.shape
            found[sheet.name] = pd.DataFrame(
                {
                    "story": sheet.name,
                    "proposition": np.tile(range(claims), texts),
                    "tags": (sheet.tags or [()] * claims) * texts,
                    "chain": np.repeat([it for own, it in chains if own == sheet.name], claims),
                    "code": sheet.present.ravel() * 1.0,
                    "guess": scores(cascade, table[table["sheet"] == sheet.name]).clip(0.01, 0.99),
                    "lexical": coded_by(LexicalCoder(), sheet).score.ravel(),
                }
            )
    return found


def contrasted(pairs: pd.DataFrame, focal, reference) -> pd.DataFrame:
    """The pairs on either side, each with its weight in the effect."""

    def side(tags) -> float:
        if any(tag.endswith(focal) for tag in tags):
            return 1
        return 0 if any(tag.endswith(reference) for tag in tags) else np.nan

    at_random = np.random.default_rng(1).integers(2, size=1000)[pairs["proposition"]]
    pairs = pairs.assign(side=pairs["tags"].map(side) if focal else at_random).dropna()
    centred = pairs["side"] - pairs.groupby("story")["side"].transform("mean")
    outputs = pairs.groupby(["story", "proposition"])["code"].transform("size")
    group = pairs.groupby(["story", "side", "proposition"]).ngroup()
    return pairs.assign(weight=centred / outputs / (centred**2 / outputs).sum(), group=group)


def regressed(columns, errors, drawn):
    """Each pair's predicted error. That of a drawn pair is predicted from the others alone."""
    own = columns[drawn]
    inverse = np.linalg.inv(own.T @ own + np.eye(own.shape[1]))
    predicted = columns @ (inverse @ own.T @ errors[drawn])
    leverage = np.einsum("ij,jk,ik->i", own, inverse, own)
    predicted[drawn] = (predicted[drawn] - leverage * errors[drawn]) / (1 - leverage)
    return predicted


def by_proposition(group, errors, drawn):
    sums, counts = (np.bincount(group[drawn], it, group.max() + 1) for it in (errors[drawn], None))
    predicted = (sums / (counts + PRIOR_DECISIONS))[group]
    own = group[drawn]
    predicted[drawn] = (sums[own] - errors[drawn]) / (counts[own] - 1 + PRIOR_DECISIONS)
    return predicted


def trials(pairs: pd.DataFrame, count: int, draws: int):
    """Each way's error in each draw, with its stated variance."""
    weight, guess, group = (pairs[it].to_numpy() for it in ("weight", "guess", "group"))
    errors, rng = pairs["code"].to_numpy() - guess, np.random.default_rng(count)
    sizes = abs(weight) * hedged(np.sqrt(guess * (1 - guess)))
    chances = chances_in_proportion(sizes, count)
    columns = np.column_stack([np.ones(len(guess)), guess - 0.5, pairs["lexical"] - 0.5])
    run = pairs.groupby(["group", "chain"]).ngroup().to_numpy()
    of_runs = chances_in_proportion(np.bincount(run, sizes), round(count * run.max() / len(run)))
    run_groups = pairs.groupby(run)["group"].first().to_numpy()

    def outcome(way, terms, chances, drawn):
        weighted, own = terms[drawn] / chances[drawn], chances[drawn]
        return way, weighted.sum() - terms.sum(), sampling_variance(weighted, own)

    for _ in range(draws):
        yield outcome("shuffled", weight * errors, chances, draw_along(chances, group, rng))
        drawn = draw_along(chances, group, rng, guess)
        for way, predicted in {
            "sorted, as retold draws": 0,
            "sorted, with a fitted factor": regressed(columns[:, :2], errors, drawn),
            "sorted, recalibrated by proposition": by_proposition(group, errors, drawn),
            "sorted, with the lexical coder too": regressed(columns, errors, drawn),
        }.items():
            yield outcome(way, weight * (errors - predicted), chances, drawn)
        together = draw_along(of_runs, run_groups, rng)
        yield outcome(
            "a chain's steps together", np.bincount(run, weight * errors), of_runs, together
        )


def summary(pairs: pd.DataFrame, count: int, draws: int) -> pd.DataFrame:
    rows = pd.DataFrame(trials(pairs, count, draws), columns=["way", "bias", "variance"])
    rows["RMSE"] = rows["bias"] ** 2
    rows["coverage"] = rows["RMSE"] <= 1.96**2 * rows["variance"]
    means = rows.groupby("way", sort=False)[["bias", "RMSE", "coverage"]].mean()
    return means.assign(RMSE=means["RMSE"] ** 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=150)
    parser.add_argument("--draws", type=int, default=400)
    given, coded = parser.parse_args(), coded_pairs()
    for name, (stories, focal, reference) in CONTRASTS.items():
        pairs = contrasted(pd.concat([coded[it] for it in stories]), focal, reference)
        whole, half = (summary(pairs, given.decisions // it, given.draws) for it in (1, 2))
        # Between the two sizes, the error is taken to fall as a power of the decisions.
        gain = np.log(half["RMSE"] / whole.at["shuffled", "RMSE"])
        share = 0.5 * 2 ** (gain / np.log(half["RMSE"] / whole["RMSE"]))
        print(f"\n{name}: {len(pairs):,} pairs, {given.decisions} decisions")
        print(whole.assign(**{"share of decisions": share}).round(3).to_string())


if __name__ == "__main__":
    main()
