"""The additions finder on the 2023 study's summaries, each story scored by a fit on the others.

RETOLD_DATA=... ./run python benchmarks/measures/additions.py [--fit]

With --fit, it also writes the weights that ship, which are fitted on all five stories.
"""

import os
import random
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from sklearn.linear_model import LogisticRegression

from retold.core.files import readable_json, write_atomically
from retold.kinds.chain.measures.additions import ADDED, WEIGHTS_FILE, statements
from retold.kinds.chain.measures.additions.support import chance, signals_of
from retold.kinds.chain.osf.archive import read_archive
from retold.text.networks import Networks

PLANTED = YAML(typ="safe").load(Path(__file__).with_name("planted.yaml"))
FITTED_KINDS = ("invented", "changed")
ABOUT = ["story", "kind", "text", "planted"]


def sentences_of(data: Path) -> pd.DataFrame:
    """Every summary as it is, and again with each planted sentence, one to a summary."""
    archive, rng, rows = read_archive(data / "acerbi2023"), random.Random(1), []
    real = {name: [it.text for it in archive.transcripts if it.story == name] for name in PLANTED}
    for story, other in zip(PLANTED, np.roll(list(PLANTED), 1), strict=True):
        kinds = PLANTED[story] | {"from another story": statements(real[other][0])}
        rows += [(story, "untouched", it, False) for text in real[story] for it in statements(text)]
        hosts = cycle(real[story])
        for kind, planted in [(name, it) for name in kinds for it in kinds[name]]:
            own = statements(next(hosts))
            own.insert(rng.randrange(len(own) + 1), planted)
            rows += [(story, kind, it, planted in it) for it in statements(" ".join(own))]
    pairs = [(archive.stories[story].text, text) for story, _, text, _ in rows]
    signals = pd.DataFrame([parts[0] for parts in signals_of(pairs, Networks())])
    return pd.DataFrame(rows, columns=ABOUT).join(signals)


def fit(rows: pd.DataFrame) -> dict[str, float]:
    """Two sentences are planted for each summary, so each counts as half."""
    rows = rows[(rows["kind"] == "untouched") | (rows["planted"] & rows["kind"].isin(FITTED_KINDS))]
    signals, planted = rows.drop(columns=ABOUT), rows["planted"]
    mean, sd = signals.mean(), signals.std()
    model = LogisticRegression().fit((signals - mean) / sd, planted, 1 - planted / 2)
    weights = model.coef_[0] / sd
    return {"intercept": model.intercept_[0] - weights @ mean, **weights}


def save(weights: dict[str, float]) -> None:
    write_atomically(
        WEIGHTS_FILE, readable_json({k: round(float(v), 4) for k, v in weights.items()})
    )


def scores(rows: pd.DataFrame) -> pd.Series:
    hits = (rows["flagged"] & rows["planted"]).sum()
    planted, flagged = rows["planted"].sum(), rows["flagged"].sum()
    return pd.Series({"planted": planted, "precision": hits / flagged, "recall": hits / planted})


if __name__ == "__main__":
    rows = sentences_of(Path(os.environ["RETOLD_DATA"]))
    if "--fit" in sys.argv:
        save(fit(rows))
    weights = {story: fit(rows[rows["story"] != story]) for story in PLANTED}
    rows["flagged"] = [chance(it, weights[it["story"]]) >= ADDED for it in rows.to_dict("records")]
    untouched, main = rows[rows["kind"] == "untouched"], rows[rows["kind"].isin(FITTED_KINDS)]
    print("Invented and changed sentences together", scores(main).round(3).to_dict())
    print(main.groupby("story").apply(scores).round(3))
    print(rows.drop(untouched.index).groupby("kind").apply(scores).round(3))
    print(f"Untouched: {untouched['flagged'].sum()} of {len(untouched)} sentences are flagged:")
    print(*untouched.loc[untouched["flagged"], "text"], sep="\n")
