"""A survey's way from its config to its estimates, in this process."""

import csv

import pandas as pd

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import combined
from retold.kinds.survey.tables import observe
from retold.statistics.analysis import analyse
from retold.statistics.plan import AnalysisPlan
from retold.study.load import load_study
from retold.tables.gathered import Gathered
from retold.tables.summaries import conditions_table
from support.study import Study

CONTRAST = {"focal": ["gain"], "reference": ["loss"], "outcome": "A"}


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def items(count):
    rows = [
        (f"i{number}", version, f"Item {number} as a {version}.", "Be safe.", "Take a risk.")
        for number in range(count)
        for version in ("gain", "loss")
    ]
    return [("item", "version", "text", "option_a", "option_b"), *rows]


def survey(folder, models, rows, **settings):
    experiment = {"kind": "survey", "items": "items.csv", "answer": {"choice": ["A", "B"]}}
    experiment |= {"models": list(models), "contrasts": {"frame": CONTRAST}}
    study = Study(folder, models, {"frames": experiment | settings})
    write_rows(study / "items.csv", rows)
    return study


def tables_of(folder):
    study, tables = load_study(folder).study, observed(folder)
    del tables["replies"]
    return tables | analyse(tables, AnalysisPlan(study.seed, study.analysis, study.experiments))


def observed(folder):
    """The survey's own tables, and its `replies`."""
    loaded = load_study(folder)
    study, parts = loaded.study, []
    for batch in plan_batches(study, "", 10**6).values():
        settings, store = CallSettings(loaded.run_settings), Store(folder / "replies")
        dispatcher = Dispatcher(batch.models, study.seed, "", settings, store)
        parts += run_units(units_of(batch, folder), dispatcher, "test")
    conditions = conditions_table(study)
    gathered = Gathered(study, [combined(parts)], pd.DataFrame(), conditions, {})
    shared = {"conditions": conditions, "replies": gathered.batches[0].responses}
    return dict(observe(study.experiments, gathered)) | shared
