"""Small observed tables, built from arrays, for testing the statistics."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.judge.analysis.contrasts import MARKINGS
from retold.kinds.judge.design import JudgeExperiment
from retold.statistics.analysis import analyse
from retold.statistics.plan import AnalysisPlan
from retold.study.analysis import Analysis
from retold.study.records import RESOLUTION_TAGS
from retold.tables.catalogue import OBSERVED
from retold.tables.files import typed

CELL = ["experiment", "model", "condition"]
CONTRAST = Contrast(("negative",), ("positive",))
WITHOUT_FITS = ("chains", "propositions")


def tags(focal, reference=None):
    return ["negative"] * focal + ["positive"] * (reference or focal)


def story(tag_lists, name="tale", family=None, episodes=""):
    ids = [f"p{number:03}" for number in range(len(tag_lists))]
    columns = {"story": name, "family": family or name, "proposition": ids, "tags": tag_lists}
    return pd.DataFrame({"experiment": "bias", **columns, "episode": episodes})


def retell(rng, each=10, chains=5, effect=0.0, spread=1.0, steps=3):
    """Propositions by chains by steps; the first half are favoured by `effect` logits."""
    appeal = rng.normal(0, spread, 2 * each) + np.repeat([effect / 2, -effect / 2], each)
    first = rng.random((2 * each, chains)) < expit(appeal[:, None] + rng.normal(0, 0.3, chains))
    later = rng.random((2 * each, chains, steps - 1)) < 0.9
    return np.dstack([first, later]).cumprod(axis=2).astype(float)


def codes(kept, **columns):
    """NaN in `kept` is a code that is missing."""
    row, chain, step = np.indices(kept.shape).reshape(3, -1)
    defaults = {"experiment": "bias", "model": "m", "condition": "default", "story": "tale"}
    return pd.DataFrame(
        {
            **defaults,
            "coder": "offline",
            "chain": chain + 1,
            "step": step + 1,
            "proposition": [f"p{number:03}" for number in row],
            "present": pd.array(kept.ravel(), dtype="boolean"),
            **{name: np.ravel(it) if np.ndim(it) else it for name, it in columns.items()},
        }
    )


def retention(all_codes, propositions):
    tagged = propositions.assign(tag=propositions["tags"].str.split("|")).explode("tag")
    rows = all_codes.dropna(subset="present").merge(
        tagged, on=["experiment", "story", "proposition"]
    )
    details = rows[rows["tag"] == "ambiguous"]
    resolved = [
        details.assign(tag=tag, present=details["resolution"] == resolution)
        for tag, resolution in RESOLUTION_TAGS.items()
        if "resolution" in rows
    ]
    keys = [*CELL, "story", "chain", "step", "coder", "tag"]
    grouped = pd.concat([rows, *resolved]).groupby(keys, as_index=False)
    return grouped.agg(count=("present", "sum"), total=("present", "size"))


def chain_tables(propositions, *parts, people=()):
    """A condition's name is taken as its prompt."""
    all_codes = pd.concat(parts, ignore_index=True)
    conditions = all_codes[CELL].drop_duplicates()
    coders = pd.DataFrame({"coder": all_codes["coder"].unique()})
    tables = {
        "propositions": propositions,
        "codes": all_codes,
        "retention": retention(all_codes, propositions),
        "conditions": conditions.assign(prompt=conditions["condition"], simulated=True),
        "coders": coders.assign(human=coders["coder"].isin(people)),
    }
    return {name: typed(table, OBSERVED[name]) for name, table in tables.items()}


def verdicts(choose, questions=20, design="counterbalanced", **columns):
    """`choose(question, order, label, marked)` gives the winner, or None for an invalid reply."""
    calls = list(product(("ab", "ba"), MARKINGS))
    if design == "pilot":
        calls = [("ab", marking) for marking in MARKINGS if marking[0] in ("none", "self")]
    rows = []
    for question, (order, (label, marked)) in product(range(questions), calls):
        winner = choose(question, order, label, marked)
        rows.append(
            {
                **{"experiment": "judging", "model": "judge", "condition": "default"},
                "design": design,
                **{"question": f"q{question}", "category": ("maths", "prose")[question % 2]},
                **{"order": order, "label": label, "marked": marked or None},
                **{"valid": winner is not None, "winner": winner, "simulated": True},
                **{"length_a": 100 + question * 37 % 90, "length_b": 120},
                **columns,
            }
        )
    return {"verdicts": typed(pd.DataFrame(rows), OBSERVED["verdicts"])}


def plan(contrasts=None, hypotheses=None, **settings):
    settings = {"engine": "statsmodels", "methods": WITHOUT_FITS, "resamples": 999, **settings}
    judging = JudgeExperiment((), (), (), "counterbalanced", {}, "", hypotheses or {})
    chains = ChainExperiment((), (), 5, 3, contrasts or {"valence": CONTRAST})
    return AnalysisPlan(1, Analysis(**settings), {"bias": chains, "judging": judging})


def one(table, **wanted):
    """The only row with these values."""
    rows = table[np.logical_and.reduce([table[name] == it for name, it in wanted.items()])]
    assert len(rows) == 1, rows
    return rows.iloc[0]


def effect(tables, method="propositions", contrast=CONTRAST, **settings):
    results = analyse(tables, plan({"valence": contrast}, methods=(method,), **settings))
    return one(results["effects"], method=method)
