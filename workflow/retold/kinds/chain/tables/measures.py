"""What the measuring jobs found, as tables."""

from collections.abc import Sequence

import pandas as pd
from msgspec.structs import astuple

from retold.kinds.chain.measure_columns import MEASURES_OBSERVED
from retold.kinds.chain.measures.records import Measured
from retold.tables.columns import AGENT_OUTPUT, CELL
from retold.tables.files import typed


def measure_tables(
    measured: Sequence[Measured], conditions: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    simulated = {*conditions.loc[conditions["simulated"], list(CELL)].itertuples(index=False)}
    values, sentences = [], []
    for it in measured:
        for place, value in zip(map(astuple, it.places), it.values, strict=True):
            pretend = place[: len(CELL)] in simulated
            values.append((*place, it.name, value.value, value.note or None, pretend))
            sentences += [
                (*place, number, *astuple(sentence), pretend)
                for number, sentence in enumerate(value.sentences, 1)
            ]
    tables = {}
    for name, rows, key in (("measures", values, "measure"), ("sentences", sentences, "sentence")):
        columns = MEASURES_OBSERVED[name]
        table = typed(pd.DataFrame(rows, columns=list(columns)), columns)
        table = table.drop_duplicates([*AGENT_OUTPUT, key])
        tables[name] = table.sort_values([*AGENT_OUTPUT, key], ignore_index=True)
    return tables
