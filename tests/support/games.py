"""A game's way from its config to its estimates, in this process."""

from contextlib import chdir

import pandas as pd

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import combined
from retold.kinds.game.tables import observe
from retold.paths import RESPONSES
from retold.statistics.analysis import analyse
from retold.study.load import load_study
from retold.tables.gathered import Gathered
from retold.tables.summaries import conditions_table
from retold.workflow.slicing import analysis_plan
from support.study import Study

DILEMMA = {
    "kind": "game",
    "actions": ["J", "F"],
    "payoffs": [["J", "J", 8, 8], ["J", "F", 0, 10], ["F", "J", 10, 0], ["F", "F", 5, 5]],
}
NAMING = {
    "kind": "game",
    "actions": ["Q", "M"],
    "payoffs": [[a, b, *[100 if a == b else -50] * 2] for a in "QM" for b in "QM"],
}


def game(folder, models, rules=DILEMMA, top=None, **settings):
    return Study(folder, models, {"play": rules | settings}, **top or {})


def played(study):
    """Its tables, and under `sent` each move's prompt by its key."""
    loaded = load_study(study.folder)
    resolved, parts = loaded.study, []
    with chdir(study.folder):
        for batch in plan_batches(resolved, "", 10**6).values():
            settings, store = CallSettings(loaded.run_settings), Store(RESPONSES)
            dispatcher = Dispatcher(batch.models, resolved.seed, "", settings, store)
            parts += run_units(units_of(batch, study.folder), dispatcher, "test")
    collected, conditions = combined(parts), conditions_table(resolved)
    gathered = Gathered(resolved, [collected], pd.DataFrame(), conditions, {})
    tables = dict(observe(resolved.experiments, gathered)) | {"conditions": conditions}
    sent = {it.key: it.conversation[-1].content for it in collected.responses if it.key}
    return tables | analyse(tables, analysis_plan(resolved)) | {"sent": sent}


def sequence(moves, column="action"):
    return "".join(moves[column].astype(object).fillna("?"))
