"""Makes calls in this process, through the same dispatcher that the jobs use."""

import json
from contextlib import chdir
from functools import partial
from pathlib import Path

import msgspec

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.records import Message, PlannedCall, Task
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches
from retold.collecting.rows import Collected
from retold.core.files import read_json, write_atomically
from retold.paths import CALL_SETTINGS
from retold.study.load import load_study
from retold.study.records import Access, Model, RunSettings
from retold.workflow.jobs import collect


def cases(number):
    [path] = (Path(__file__).parents[1] / "cases").glob(f"{number}-*/cases.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def model_at(provider, backend="openai", **settings):
    name = "openai/loopback" if backend == "litellm" else "loopback"
    return Model(backend, name, base_url=provider.url, settings=settings)


def dispatcher_for(model, folder, budget=None, **access):
    run_settings = RunSettings({"lab": Access(**access)}, budget)
    return Dispatcher({"lab": model}, 1, "", CallSettings(run_settings), Store(folder))


def ask(prompt, chain=1, task=None):
    return PlannedCall("lab", (Message("user", prompt),), {"chain": chain}, task or Task())


def call_all(dispatcher, asks):
    units = [partial(lambda one, asker: asker.ask(one), one) for one in asks]
    return run_units(units, dispatcher, "test")


def call(model, folder, count=1, prompt="Hello.", **access):
    return call_all(dispatcher_for(model, folder, **access), [ask(prompt, n) for n in range(count)])


def collected(study):
    """What the collecting jobs give, run in this process."""
    loaded, responses = load_study(study.folder), []
    with chdir(study.folder):
        write_atomically(CALL_SETTINGS, msgspec.json.encode(CallSettings(loaded.run_settings)))
        for batch in plan_batches(loaded.study, "", 10_000).values():
            write_atomically(Path("batch.json"), msgspec.json.encode(batch))
            collect.run(Path("batch.json"), Path("collected.json"))
            responses += read_json(Path("collected.json"), Collected).responses
    return responses
