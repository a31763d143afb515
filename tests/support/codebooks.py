"""A coded survey's way from its config to its estimates, in this process."""

import re

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import combined
from retold.kinds.survey import jobs
from retold.kinds.survey.jobs.code_answers import coded
from retold.paths import RESPONSES, TABLES
from retold.registration.top_ups import held_to_plan
from retold.statistics.analysis import analyse
from retold.study.load import load_study
from retold.tables.catalogue import OBSERVED
from retold.tables.files import typed
from retold.tables.gathered import Gathered, reread
from retold.tables.replies import responses_table
from retold.tables.summaries import conditions_table
from retold.tables.writing import write_table
from retold.workflow.jobs.tabulate import observed_by_kinds_and_people
from retold.workflow.slicing import analysis_plan
from support.coding_sheets import fill

CODEBOOK = {"codebook": {"complies": "Does what was asked", "refuses": "Declines"}}


def observed(folder):
    """It leaves `responses` in the folder, for the sheets to be drawn from."""
    loaded = load_study(folder)
    study, settings = loaded.study, CallSettings(loaded.run_settings)
    store, batches = Store(folder / RESPONSES), plan_batches(study, "", 10**6)
    collected, readings = {}, {}
    for name, batch in batches.items():
        dispatcher = Dispatcher(batch.models, study.seed, "", settings, store)
        collected[name] = combined(run_units(units_of(batch, folder), dispatcher, "test"))
    for job in jobs.jobs(study, batches, "", {}):
        readings |= coded(job.slice, collected[job.name], settings, store).readings
    rows = [reread(it, readings.get(name, {})) for name, it in collected.items()]
    conditions = conditions_table(study)
    responses = responses_table(study, rows, conditions)
    gathered = Gathered(study, rows, responses, conditions, {}, list(batches))
    write_table(
        typed(gathered.with_texts(responses), OBSERVED["responses"]), folder / TABLES, "responses"
    )
    parts = observed_by_kinds_and_people(gathered, readings, folder)
    tables = {name: typed(it, OBSERVED[name]) for name, it in parts}
    return analysis_plan(study), tables | {"conditions": conditions}


def results(study):
    """The tables, and the first deciding row."""
    plan, tables = observed(study.folder)
    tables |= analyse(tables, plan)
    tables |= held_to_plan(tables["effects"], tables, plan, study.folder)
    return tables, tables["effects"].query("primary").iloc[0]


def true_code(row):
    return {"answer": re.search("“(.+)”", row["reply"])[1]}


def check(study, person, *options):
    said = study.here("sheets", "export", "--format", "csv", *options)
    sheet = study / re.search(r"Wrote (\S+):", said)[1]
    study.here("sheets", "import", fill(sheet, person))
    return sheet
