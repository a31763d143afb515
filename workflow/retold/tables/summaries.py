"""Three small tables that every study has: its conditions, its exclusions and its spending."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from retold.calls.prices import cost_of
from retold.calls.reading import read_anew
from retold.calls.records import StoredCall, Usage
from retold.study.records import Price, Study
from retold.tables.catalogue import OBSERVED
from retold.tables.columns import CELL, USAGE
from retold.tables.files import typed

BY = [*CELL, "story"]
TOKENS = list(Usage.__struct_fields__)


def exclusions_table(responses: pd.DataFrame, others: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Everything that was planned and is not in the analysis, counted by its reason."""
    invalid = responses[~responses["valid"]]
    replies = invalid[BY].assign(unit="reply", reason=invalid["problem"].astype("str"), count=1)
    rows = typed(pd.concat([replies, *others]), OBSERVED["exclusions"])
    summed = rows.groupby([*BY, "unit", "reason"], dropna=False)["count"].sum().reset_index()
    return typed(summed.query("count > 0"), OBSERVED["exclusions"])


def conditions_table(study: Study) -> pd.DataFrame:
    """The cells of every experiment."""
    rows = [
        {
            "experiment": name,
            "model": cell.model,
            "condition": cell.name,
            "prompt": cell.prompt or None,
            "temperature": None if cell.temperature is None else f"{cell.temperature:g}",
            "persona": cell.persona or None,
            "network": cell.network or None,
            "simulated": any(
                study.models[it].simulated for it in design.models_behind(cell, study)
            ),
        }
        for name, design in study.experiments.items()
        for cell in design.cells()
    ]
    return typed(pd.DataFrame(rows), OBSERVED["conditions"])


def spend_table(
    study: Study,
    responses: pd.DataFrame,
    other_calls: Iterable[tuple[str, StoredCall]],
    prices: Mapping[str, Price],
) -> pd.DataFrame:
    """What every stored call cost, whether or not the study still uses it.

    `other_calls` come with their roles. `prices` fills in costs that were unknown.
    """
    used = responses[responses["key"].notna()].drop_duplicates("key")
    names = {name: model.model for name, model in study.models.items()}
    read = ((role, read_anew(call, prices.get(call.request.model))) for role, call in other_calls)
    others = [
        (call.request.model, role, *(getattr(call.reply.usage, n) for n in TOKENS), call.cost)
        for role, call in read
    ]
    columns = OBSERVED["spend"]
    calls = pd.concat(
        typed(part, columns)
        for part in (
            used[["role", *USAGE]].assign(model=used["called"].astype("str").map(names)),
            pd.DataFrame(others, columns=["model", "role", *USAGE]),
        )
    )
    rows = []
    for (model, role), group in calls.groupby(["model", "role"]):
        unpriced = group.loc[group["cost"].isna(), TOKENS[:2]]
        late = 0.0 if unpriced.empty else None
        if not unpriced.empty and unpriced.notna().all(axis=None):
            late = cost_of(Usage(*unpriced.sum()), prices.get(str(model)))
        cost = None if late is None else round(group["cost"].sum() + late, 10)
        rows.append((model, role, len(group), *group[TOKENS].sum(min_count=1), cost))
    return typed(pd.DataFrame(rows, columns=list(columns)), columns)
