"""Gathers all batches, and what the kinds' own jobs found, into the observed tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from retold.calls.records import StoredCall
from retold.calls.store import Store
from retold.checking.agreement import check_tables
from retold.core.files import read_json, readable_json, write_atomically
from retold.paths import CALLS_MADE, EXCLUSIONS, RESPONSES
from retold.study.experiment import by_stage
from retold.study.records import Study
from retold.tables.calls_made import CallsMade, Unusable, coder_behind, sent_to_models
from retold.tables.catalogue import OBSERVED
from retold.tables.gathered import Gathered, StoredBatches, TablePart, TablesStage
from retold.tables.kind_jobs import Reading, Result
from retold.tables.replies import reply_warnings, responses_table, said_and_sent
from retold.tables.summaries import conditions_table, exclusions_table, spend_table
from retold.tables.writing import write_tables
from retold.workflow.slicing import TablesSlice


def run(
    study_slice: Path, table_names: list[str], collected: list[Path], **results: list[Path]
) -> None:
    """`results` are the files of each rule that a kind adds."""
    given = read_json(study_slice, TablesSlice)
    found = [read_json(it, Result) for it in chain(*results.values())]
    readings = {name: own for it in found for name, own in it.readings.items()}
    batches, conditions = StoredBatches(collected, readings), conditions_table(given.study)
    responses = responses_table(given.study, batches, conditions)
    names = [path.stem for path in collected]
    gathered = Gathered(given.study, batches, responses, conditions, results, names)
    coding_keys = {key for it in found for key in it.call_keys}
    tabulated = set(responses["key"].dropna())
    other_calls = _other_calls(tabulated, coding_keys, given.draw_label)
    store = Store(RESPONSES)
    coding_calls = filter(None, map(store.get, sorted(coding_keys - tabulated)))
    write_tables(
        chain(
            observed_by_kinds_and_people(gathered, readings, Path()),
            said_and_sent(gathered, coding_calls),
            [("conditions", conditions)],
            [("spend", spend_table(given.study, responses, other_calls, given.prices, store))],
        ),
        OBSERVED,
        table_names,
    )
    made = _calls_made(given.study, responses, coding_keys - tabulated)
    write_atomically(CALLS_MADE, readable_json(made))
    for warning in reply_warnings(responses, given.study.experiments):
        print(f"warning: {warning}")
    for key in sorted(given.study.exclusions.keys() - tabulated):
        print(f"warning: {EXCLUSIONS} names {key}, which is not in `responses`, and has no effect.")


def _calls_made(study: Study, responses: pd.DataFrame, coding_keys: set[str]) -> CallsMade:
    store, dates = Store(RESPONSES), responses["created"].dropna().tolist() or [""]
    called = responses.dropna(subset="key").drop_duplicates("key")
    real = {name for name, model in study.models.items() if not model.simulated}
    keys = called.loc[called["called"].isin(real), ["called", "key"]].itertuples(index=False)
    coding = filter(None, map(store.get, sorted(coding_keys))) if real else ()
    calls = chain(
        ((name, stored) for name, key in keys if (stored := store.get(key))),
        ((coder_behind(study, stored), stored) for stored in coding),
    )
    unusable = {
        str(name): Unusable(
            len(rows),
            dict(Counter(rows["problem"].dropna()).most_common()),
            {
                str(experiment): float(problems.notna().mean())
                for experiment, problems in rows.groupby("experiment", observed=True)["problem"]
            },
        )
        for name, rows in called.groupby("called", observed=True)
    }
    return CallsMade(min(dates), max(dates), sent_to_models(study, calls), unusable)


def observed_by_kinds_and_people(
    gathered: Gathered, readings: Mapping[str, Mapping[int, Reading]], directory: Path
) -> Iterator[TablePart]:
    recorded = {
        (gathered.batch_names.index(name), place): it.people
        for name, own in readings.items()
        for place, it in own.items()
        if it.people
    }
    checks = dict(check_tables(directory, gathered.responses, gathered.with_texts, recorded))
    gathered = gathered._replace(checks=checks.get("reply_checks", pd.DataFrame()))
    stages: dict[TablesStage, dict[str, Any]] = by_stage(gathered.study.experiments, "tables")
    observed = (stage.observe(experiments, gathered) for stage, experiments in stages.items())
    missing = []
    for name, rows in chain(*observed, checks.items()):
        if name == "exclusions":
            missing.append(rows)
        else:
            yield name, rows
    yield "exclusions", exclusions_table(gathered.responses, missing)


def _other_calls(
    tabulated: set[str], coding: set[str], draw_label: str
) -> Iterator[tuple[str, StoredCall]]:
    store = Store(RESPONSES)
    for key in store.keys():  # noqa: SIM118
        if key not in tabulated and (call := store.get(key)):
            yield "coding" if key in coding else _role_of_spare(call, draw_label), call
    yield from (("unused", call) for call in store.spares())


def _role_of_spare(call: StoredCall, draw_label: str) -> str:
    if "probe" in call.identity:
        return "probe"
    confirmatory = (
        draw_label and call.identity.get("draws") == draw_label and "coding" not in call.identity
    )
    return "set aside" if confirmatory else "unused"
