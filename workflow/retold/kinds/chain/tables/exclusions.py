"""The steps and codes that were planned, and are missing."""

from collections.abc import Mapping

import pandas as pd

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.network.tables import silent_turns
from retold.tables.columns import CELL
from retold.tables.summaries import BY


def missing_rows(
    experiments: Mapping[str, ChainExperiment], responses: pd.DataFrame
) -> pd.DataFrame:
    called = responses[responses["decoding"] != "recorded"]
    ended = called[~called["valid"] & called["agent"].isna()]
    steps = {name: experiment.steps for name, experiment in experiments.items()}
    later = ended["experiment"].astype("str").map(steps).astype("Int64") - ended["step"]
    parts = [
        ended[BY].assign(unit="later step", reason="its chain had ended", count=later),
        silent_turns(experiments, called).assign(
            unit="later step", reason="no neighbour had a text to pass on"
        ),
        unrecorded(responses).assign(unit="later step", reason="it is not in the transcripts"),
    ]
    return pd.concat(parts)


def uncoded_rows(codes: pd.DataFrame) -> pd.DataFrame:
    counts = codes[codes["present"].isna()].groupby([*BY, "coder"]).size().reset_index(name="count")
    return counts.assign(unit="code", reason="no usable code from " + counts["coder"].astype("str"))


def unrecorded(responses: pd.DataFrame) -> pd.DataFrame:
    """The steps that recorded chains lack, beside the longest chain of their experiment."""
    recorded = responses[responses["decoding"] == "recorded"]
    cells = recorded.groupby(list(CELL), observed=True)
    longest = cells["step"].transform("max") * cells["agent"].transform("nunique").clip(lower=1)
    chains = recorded.assign(longest=longest).groupby([*BY, "chain"], observed=True)["longest"]
    return (chains.max() - chains.size()).rename("count").reset_index()[[*BY, "count"]]
