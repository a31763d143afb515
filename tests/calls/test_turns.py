"""A kind that only takes turns: two speakers, and a third who hears both."""

import asyncio
import csv
import json
from functools import partial
from types import SimpleNamespace

import msgspec
import pytest
from msgspec import Struct

from retold.answers.forms import Choice, Number, Rating
from retold.answers.reading import Reading
from retold.calls import reading
from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.records import Message
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.collecting import batches, turns
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import combined
from retold.collecting.turns import TurnTask, numbered_units, works_by_cell
from retold.errors import RetoldError
from retold.migrations.sheets import without_participants
from retold.reading.transcripts import read_turns
from retold.study.records import Access, Condition, Experiment, Model, RunSettings, Study
from retold.workflow.forecast import StandIn
from retold.workflow.jobs import prompts
from support.calling import model_at
from support.local_model import NAME, REVISION

SIMULATED = Model("simulated", "pretend")
OPENING = (Message("user", "My name is Ada."), Message("assistant", "Hello, Ada."))


class Talk(Struct, Experiment, frozen=True):
    def cells(self):
        return (Condition("lab", "default", ("lab",), system_message="Be brief."),)

    def with_tests(self, tests):
        return self


async def talk(design, turns):
    ann = await turns.take([*OPENING, Message("user", "What is my name?")], speaker="Ann")
    bo = await turns.take("Yes or no?", speaker="Bo", task=TurnTask(form=Choice(("yes", "no"))))
    heard = [row for row in (ann, bo) if not row.problem]
    said = " ".join(row.answer or row.text for row in heard)
    await turns.take(f"They said: {said}", speaker="Cy", parents=heard)


@pytest.fixture(autouse=True)
def kind(monkeypatch):
    stage = SimpleNamespace(
        works=lambda name, design, study: works_by_cell(name, design, 2, 3),
        units=lambda work, batch, directory: numbered_units(work, batch, talk),
    )
    monkeypatch.setattr(batches, "_calls", lambda design: stage)


def study_of(model):
    return Study("test", 1, {"lab": model}, {}, {"talk": Talk()})


def batch_of(model, shard_size=100):
    (batch,) = plan_batches(study_of(model), "", shard_size).values()
    return batch


def rows_of(model, folder, shard_size=100):
    settings = CallSettings(RunSettings({"lab": Access(stop_early=False)}))
    dispatcher = Dispatcher({"lab": model}, 1, "", settings, Store(folder))
    units = units_of(batch_of(model, shard_size), folder)
    return combined(run_units(units, dispatcher, "test")).responses


def test_a_server_is_sent_the_assistants_messages(model, provider, tmp_path):
    provider.answer = lambda prompt: "I'd say **no**." if "Yes or no" in prompt else "Ada."
    ann, bo, cy, *_ = rows_of(model, tmp_path)
    sent = provider.requests[0]["messages"]
    assert sent == msgspec.to_builtins(list(ann.conversation))
    assert [it["role"] for it in sent] == ["system", "user", "assistant", "user"]
    assert (bo.answer, json.loads(bo.options)) == ("no", {"choice": ["yes", "no"]})
    assert (cy.unit, cy.speaker, cy.turn, cy.parents) == ("1", "Cy", 3, (ann.key, bo.key))
    assert cy.conversation[-1].content == "They said: Ada. no"


@pytest.mark.xdist_group("local")
def test_a_local_model_reads_the_whole_conversation(tmp_path):
    settings = {"temperature": 0.0, "top_p": 1.0, "max_tokens": 8, "dtype": "float32"}
    model = Model("local", NAME, REVISION, settings=settings | {"constrained": True})
    ann, bo, *_ = rows_of(model, tmp_path)
    assert "Ada" in ann.text
    assert bo.answer in bo.probabilities


def test_the_simulated_model_answers_in_any_form(tmp_path):
    assert [row.problem for row in rows_of(SIMULATED, tmp_path)] == [None] * 6
    for form in (Rating(1, 7), Rating(-50, 50), Number()):
        task = TurnTask(form=form)
        assert task.pass_on(task.forecast(False)[0]).keys() == {"answer"}


def test_cells_that_begin_alike_share_no_draw(tmp_path, monkeypatch):
    cells = Condition("lab", "", ("lab",)), Condition("lab>other", "", ("lab", "other"))
    monkeypatch.setattr(Talk, "cells", lambda _: cells)
    models = {"lab": SIMULATED, "other": Model("simulated", "other")}
    planned = plan_batches(Study("test", 1, models, {}, {"talk": Talk()}), "", 100).values()
    units = [unit for batch in planned for unit in units_of(batch, tmp_path)]
    dispatcher = Dispatcher(
        models, 1, "", CallSettings(RunSettings(dict.fromkeys(models, Access()))), Store(tmp_path)
    )
    rows = combined(run_units(units, dispatcher, "test")).responses
    assert len({row.key for row in rows}) == 12
    assert [row.called for row in rows[-3:]] == ["lab", "other", "lab"]


def test_the_forecast_counts_every_turn_and_message(provider, tmp_path):
    model = model_at(provider)
    checked = SimpleNamespace(study=study_of(model), draw_label="")
    stand_in = StandIn(checked, Store(tmp_path), high=False)
    for unit in units_of(batch_of(model), tmp_path):
        asyncio.run(unit(stand_in))
    first, *_, last = stand_in.tallies["lab"].missing
    assert stand_in.tallies["lab"].calls == 6 and not provider.requests
    assert first.request.messages[1:3] == OPENING and len(last.parents) == 2


def test_the_first_prompts_hold_the_conversation(tmp_path, monkeypatch):
    monkeypatch.setattr(prompts, "read_json", lambda *_: batch_of(SIMULATED))
    prompts.run(tmp_path / "first.csv", [tmp_path])
    (row,) = csv.DictReader((tmp_path / "first.csv").read_text().splitlines())
    assert (row["system"], row["user"], row["calls"]) == ("Be brief.", "What is my name?", "2")
    assert json.loads(row["conversation"])[2] == {"role": "assistant", "content": "Hello, Ada."}


@pytest.mark.parametrize(
    "change", [{"text": "Other words."}, {"status": "truncated"}, Reading("no"), Reading(None, "?")]
)
def test_a_changed_reading_draws_no_turn_again(provider, tmp_path, monkeypatch, change):
    provider.answer, model = (lambda _: "Yes."), model_at(provider)
    before = rows_of(model, tmp_path)
    if isinstance(change, Reading):
        monkeypatch.setattr(turns, "read_answer", lambda *_: change)
    else:
        read, changed = reading.read_reply, partial(msgspec.structs.replace, **change)
        monkeypatch.setattr(reading, "read_reply", lambda raw: changed(read(raw)))
    after = rows_of(model, tmp_path)
    assert len(provider.requests) == 6
    assert [msgspec.structs.replace(row, warning=None) for row in after] == before
    assert after[0].warning == (None if isinstance(change, Reading) else reading.KEPT_AS_PASSED_ON)


def test_a_table_is_replayed_whatever_the_number_of_units(tmp_path):
    (tmp_path / "people.csv").write_text(
        "Unit;Turn;Text;Subject ID\n"
        "x;2;I say YES;7.0\nx;1;Ada.;8\nx;3;#N/A;9\ny;2;Perhaps;\nz;1;Hi;7\n"
    )
    model = Model("recorded", "people", transcripts=read_turns(tmp_path / "people.csv"))
    rows = rows_of(model, tmp_path / "replies", shard_size=1)
    assert [(it.unit, it.speaker, it.participant, it.answer, it.problem) for it in rows[:4]] == [
        ("x", "Ann", "8", None, None),
        ("x", "Bo", "7", "yes", None),
        ("x", "Cy", "9", None, "empty"),
        ("y", "Ann", None, None, "not recorded"),
    ]
    assert len(rows) == 9 and {(it.key, it.decoding) for it in rows} == {(None, "recorded")}
    assert not list(Store(tmp_path / "replies"))


def test_every_faulty_row_of_a_table_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("unit,turn,text\nx,1,a\nx,1.0,b\n,2,c\nx,0,d\n")
    with pytest.raises(RetoldError, match="Turn 1 of 'x' is already on line 2") as raised:
        read_turns(tmp_path / "a.csv")
    assert [problem.line for problem in raised.value.problems] == [3, 4, 5]


def test_a_column_of_participants_is_no_change_to_a_lock_that_knew_none():
    def told(text, **who):
        return study_of(Model("recorded", "people", transcripts=({"text": text, **who},)))

    assert without_participants(told("Hi", participant="7"), told("Hi")) == told("Hi")
    edited = told("Ho", participant="7")
    assert without_participants(edited, told("Hi")) == edited
