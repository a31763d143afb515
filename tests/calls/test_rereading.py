"""A study whose replies retold 0.1.0 stored and misread. Nothing is drawn again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from msgspec.structs import asdict, replace

from retold.calls.budget import JOURNAL, Budget
from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.reading import READ_ANEW
from retold.calls.records import Usage
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import combined
from retold.kinds.chain.design import ChainExperiment
from retold.migrations.replies import ENDED_AT_FIRST, FOLLOWS_FIRST_READING
from retold.paths import RESPONSES
from retold.study.load import load_study
from retold.study.records import Price
from retold.tables.replies import reply_warnings, without_texts
from retold.workflow.admission import as_it_stands
from support.calling import call, cases, model_at

CHAINS = {"mood": ChainExperiment((), (), 1, 1)}


@pytest.fixture(scope="module")
def responses(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misread")
    shutil.unpack_archive(Path(__file__).parents[1] / "samples/misread-1.zip", folder)
    loaded, parts = load_study(folder, (), {"offline": True}), []
    settings, store = CallSettings(loaded.run_settings), Store(folder / RESPONSES)
    for batch in plan_batches(as_it_stands(loaded, None), "", 1000).values():
        dispatcher = Dispatcher(batch.models, batch.seed, "", settings, store)
        parts += run_units(units_of(batch, folder), dispatcher, "")
    rows = (it.place | {"wrapped": False} | asdict(it) for it in combined(parts).responses)
    return pd.DataFrame(rows)


def test_reasoning_is_taken_out_and_the_step_built_on_it_is_kept_and_flagged(responses):
    steps = responses.query("chain == 1")
    assert list(steps["text"]) == [
        "A wasp stung Ada.",
        "A wasp stung Ada. Thieves took her camera.",
    ]
    assert list(steps["warning"]) == [
        READ_ANEW,
        FOLLOWS_FIRST_READING,
    ]


def test_a_chain_ends_where_either_reading_ends_it(responses):
    problems = responses.query("chain > 1").sort_values("chain")["problem"]
    assert list(problems) == ["truncated", "refused in words", ENDED_AT_FIRST]


def test_verdicts_on_answers_that_now_read_differently_are_kept(responses):
    assert responses.query("experiment == 'judging'")["text"].value_counts().to_dict() == {
        "(A)": 12,
        "Paris.": 2,
    }


def test_each_change_is_said_once_with_its_count(responses):
    warnings = reply_warnings(without_texts(responses), CHAINS)
    said = [it for it in warnings if it.startswith("'lab'")]
    assert [warning.partition(":")[0] for warning in said] == [
        f"'lab', {count} of 18 replies" for count in (14, 2, 1)
    ]


def test_a_doubt_about_a_recorded_output_is_said_too(responses):
    recorded = responses.head(1).assign(called=None, model="people", warning="Read it.")
    assert reply_warnings(without_texts(recorded), {}) == ["'people', 1 of 1 replies: Read it."]


def test_chains_that_are_copies_are_warned_of(responses):
    first = responses.query("step == 1").assign(status="ok", warning=None)
    assert reply_warnings(without_texts(first), CHAINS) == []
    copies = without_texts(first.assign(text="Same."))
    assert "4 times in all, so these are copies" in reply_warnings(copies, CHAINS)[0]


def test_the_budget_counts_reasoning_that_was_missed_at_first(provider, tmp_path):
    case, store = cases("04")[0], Store(tmp_path / "old")
    provider.script, price = [case["raw"]], Price(**case["price"])
    [new] = call(model_at(provider), tmp_path / "new", price=price)
    store.put(replace(new, format=1, cost=0.0006, reply=replace(new.reply, usage=Usage(100, 50))))
    (store.root / JOURNAL).write_text(f"ticket {new.key} 0.0006\n")
    for _ in range(2):
        assert Budget(1, store, {"loopback": price}).total() == pytest.approx(case["right"])
