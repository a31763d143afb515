"""Takes a judge experiment from its config to its tables and its report, in this process."""

import json

import pandas as pd
from msgspec.structs import replace

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import combined
from retold.kinds.judge.tables import observe
from retold.statistics.analysis import analyse, observed_tables
from retold.statistics.plan import AnalysisPlan
from retold.study.load import load_study
from retold.study.records import Access, RunSettings
from retold.tables.gathered import Gathered
from retold.tables.summaries import conditions_table
from support.study import Study


def judge_study(folder, models, count=12, **experiment):
    """Question n reads "Question #n#?"."""
    experiment = {"kind": "judge", "questions": "q.csv", "judges": list(models), **experiment}
    analysis = {"engine": "statsmodels", "resamples": 199, "methods": ["propositions"]}
    given = {key: value for key, value in experiment.items() if value is not None}
    study = Study(folder, models, {"judging": given}, analysis=analysis)
    rows = [f"{n},Question #{n}#?\n" for n in range(count)]
    (study / "q.csv").write_text("id,text\n" + "".join(rows))
    return study


def write_answers(study, authors, count=12):
    """Each answer reads "<author>"."""
    for author in authors:
        rows = [{"question_id": n, "choices": [{"turns": [f"<{author}>"]}]} for n in range(count)]
        (study / f"{author}.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in rows))


def collected_by(resolved, folder):
    parts = []
    for batch in plan_batches(resolved, "", 10_000).values():
        settings = CallSettings(RunSettings(dict.fromkeys(batch.models, Access())))
        dispatcher = Dispatcher(batch.models, batch.seed, "", settings, Store(folder / "replies"))
        parts += run_units(units_of(batch, folder), dispatcher, "test")
    return combined(parts)


def tables_of(study, **analysis):
    resolved = load_study(study.folder).study
    conditions = conditions_table(resolved)
    collected = collected_by(resolved, study.folder)
    gathered = Gathered(resolved, [collected], pd.DataFrame(), conditions, {})
    seen = dict(observe(resolved.experiments, gathered))
    seen = observed_tables(
        seen | {"conditions": conditions}, ["conditions", "questions", "verdicts"]
    )
    plan = AnalysisPlan(1, replace(resolved.analysis, **analysis), resolved.experiments)
    return seen | analyse(seen, plan)


def deciding(tables, method="questions"):
    return tables["effects"].query("method == @method").set_index(["model", "contrast"])
