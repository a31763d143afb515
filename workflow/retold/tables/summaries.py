"""Three small tables that every study has: its conditions, its exclusions and its spending."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import pandas as pd

from retold.calls.prices import billed
from retold.calls.reading import read_anew
from retold.calls.records import StoredCall, Usage
from retold.calls.store import Store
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
    store: Store,
) -> pd.DataFrame:
    """What every stored call cost, whether or not the study still uses it.

    `other_calls` come with their roles. `prices` fills in costs that were unknown.
    """
    used = responses[responses["key"].notna()].drop_duplicates("key")
    names = {name: model.model for name, model in study.models.items()}
    used = used.assign(model=used["called"].astype("str").map(names))
    # A price depends on the tier that served a reply, which only the stored call knows.
    is_late = used["cost"].isna() & used["model"].isin(list(prices))
    late = zip(used["role"][is_late], map(store.get, used["key"][is_late]), strict=True)

    def priced(role: str, call: StoredCall) -> tuple[object, ...]:
        call = read_anew(call, price := prices.get(call.request.model))
        usage = call.reply.usage
        cost = billed(call.raw, usage, call.request, price) if call.cost is None else call.cost
        return call.request.model, role, *(getattr(usage, it) for it in TOKENS), cost

    others = [priced(role, call) for role, call in chain(late, other_calls) if call]
    columns = OBSERVED["spend"]
    calls = pd.concat(
        typed(part, columns)
        for part in (
            used.loc[~is_late, ["model", "role", *USAGE]],
            pd.DataFrame(others, columns=["model", "role", *USAGE]),
        )
    )
    rows = []
    for (model, role), group in calls.groupby(["model", "role"]):
        cost = None if group["cost"].hasnans else round(group["cost"].sum(), 10)
        rows.append((model, role, len(group), *group[TOKENS].sum(min_count=1), cost))
    return typed(pd.DataFrame(rows, columns=list(columns)), columns)
