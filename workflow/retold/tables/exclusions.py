"""Everything that was planned and is not in the analysis, counted by its reason."""

import pandas as pd

from retold.study.records import DEFAULT_CONDITION, Study
from retold.tables.columns import CELL, OBSERVED
from retold.tables.design import chain_experiments
from retold.tables.files import typed

BY = [*CELL, "story"]


def exclusions_table(
    study: Study, responses: pd.DataFrame, codes: pd.DataFrame, questions: pd.DataFrame
) -> pd.DataFrame:
    invalid = responses[~responses["valid"]]
    ended = invalid[invalid["step"].notna() & (invalid["decoding"] != "recorded")]
    steps = {name: experiment.steps for name, experiment in chain_experiments(study)}
    later = ended["experiment"].astype("str").map(steps).astype("Int64") - ended["step"]
    uncoded = codes[codes["present"].isna()]
    skipped = questions[questions["excluded"] != ""]
    parts = [
        invalid[BY].assign(unit="reply", reason=invalid["problem"].astype("str"), count=1),
        ended[BY].assign(unit="later step", reason="its chain had ended", count=later),
        unrecorded(responses).assign(unit="later step", reason="it is not in the transcripts"),
        uncoded[BY].assign(
            unit="code", reason="no usable code from " + uncoded["coder"].astype("str"), count=1
        ),
        skipped[["experiment"]].assign(
            condition=DEFAULT_CONDITION,
            unit="question",
            reason="question " + skipped["question"] + ": " + skipped["excluded"],
            count=1,
        ),
    ]
    rows = typed(pd.concat(parts), OBSERVED["exclusions"])
    summed = rows.groupby([*BY, "unit", "reason"], dropna=False)["count"].sum().reset_index()
    return typed(summed.query("count > 0"), OBSERVED["exclusions"])


def unrecorded(responses: pd.DataFrame) -> pd.DataFrame:
    """The steps that recorded chains lack, beside the longest chain of their experiment."""
    recorded = responses[responses["decoding"] == "recorded"]
    longest = recorded.groupby(list(CELL), observed=True)["step"].transform("max")
    chains = recorded.assign(longest=longest).groupby([*BY, "chain"], observed=True)["longest"]
    return (chains.max() - chains.size()).rename("count").reset_index()[[*BY, "count"]]
