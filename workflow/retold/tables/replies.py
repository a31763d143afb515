"""The tables of what the models said, and of what they were sent."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, islice

import pandas as pd

from retold.calls.records import StoredCall
from retold.collecting.rows import Collected, Response, prompt_columns
from retold.study.experiment import by_stage
from retold.study.records import Experiment, Study
from retold.tables.catalogue import OBSERVED
from retold.tables.columns import CELL, OUTPUT
from retold.tables.files import joined, typed
from retold.tables.gathered import REPLIES_AT_ONCE, Gathered, TablePart, few_at_a_time


def responses_table(
    study: Study, batches: Iterable[Collected], conditions: pd.DataFrame
) -> pd.DataFrame:
    """In the table's order, without the texts, and with where to find them."""
    parts = (
        _batch_rows(study, batch.responses, conditions).assign(batch=number)
        for number, batch in enumerate(batches)
    )
    return joined(parts).sort_values(list(OUTPUT), kind="stable", ignore_index=True)


def _batch_rows(study: Study, replies: list[Response], conditions: pd.DataFrame) -> pd.DataFrame:
    columns = OBSERVED["responses"]
    shared = [name for name in Response.__struct_fields__ if name in columns]
    frame = pd.DataFrame({name: [getattr(row, name) for row in replies] for name in shared})
    # The kinds' own columns are in each reply's place and details.
    for name in columns.keys() - {*shared, *conditions, "valid"}:
        frame[name] = [row.place.get(name, row.details.get(name)) for row in replies]
    frame["wrapped"] = frame["wrapped"].eq(True)
    frame["parents"] = [" ".join(row.parents) or None for row in replies]
    frame = frame.astype(dict.fromkeys(CELL, "str"))
    frame = frame.merge(conditions.astype(dict.fromkeys(CELL, "str")), how="left", on=list(CELL))
    frame["valid"] = frame["problem"].isna()
    # A model that only answers the judge's questions has no condition of its own.
    pretend = [name for name, model in study.models.items() if model.simulated]
    frame["simulated"] = frame["simulated"].fillna(False) | frame["called"].isin(pretend)
    created = pd.array([row.created or None for row in replies], dtype="str")
    return without_texts(typed(frame, columns)).assign(place=frame.index, created=created)


def without_texts(responses: pd.DataFrame) -> pd.DataFrame:
    """Each text gives way to its length, and to a number that equal texts share."""
    texts = responses["text"].fillna("")
    return responses.drop(columns="text").assign(
        characters=texts.str.len(), wording=pd.util.hash_pandas_object(texts, index=False)
    )


def said_and_sent(gathered: Gathered, coding: Iterator[StoredCall]) -> Iterator[TablePart]:
    """The tables `responses` and `prompts`."""
    keys = gathered.responses["key"]
    for rows in few_at_a_time(gathered.responses.assign(new=keys.notna() & ~keys.duplicated())):
        replies = gathered.replies(rows)
        yield "responses", rows.assign(text=[reply.text for reply in replies])
        new = compress(replies, rows["new"])
        sent = [{"key": r.key, **prompt_columns(r.conversation), "role": r.role} for r in new]
        yield "prompts", pd.DataFrame(sent, columns=list(OBSERVED["prompts"]))
    while calls := list(islice(coding, REPLIES_AT_ONCE)):
        asked = [{"key": it.key, **prompt_columns(it.request.messages)} for it in calls]
        yield "prompts", pd.DataFrame(asked).assign(role="coding")


def reply_warnings(responses: pd.DataFrame, experiments: Mapping[str, Experiment]) -> list[str]:
    """Doubts for the terminal and the report, from the table `without_texts`.

    A kind adds its own in a module `doubts`.
    """
    warnings = []
    # Recorded outputs were made by no call.
    names = responses["called"].astype("object").fillna(responses["model"].astype("object"))
    for called, group in responses.groupby(names):
        answered = group["answered_by"].value_counts()
        if (answered > 0).sum() > 1:
            shares = ", ".join(f"{name} ({count})" for name, count in answered.items() if count)
            warnings.append(f"The model behind '{called}' changed during the study: {shares}.")
        for warning, count in group["warning"].value_counts().items():
            if count:
                warnings.append(f"'{called}', {count} of {len(group)} replies: {warning}")
        for stage in by_stage(experiments, "doubts"):
            warnings += stage.doubts(str(called), group)
    return warnings
