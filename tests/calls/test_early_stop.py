"""A run stops when most of a model's first replies cannot be used, and only then."""

import asyncio
import itertools
import random
import re
from contextlib import chdir

import msgspec
import pandas as pd
import pytest
from aiohttp import web

from retold.calls.dispatcher import CallSettings
from retold.calls.early_stop import LONGEST_TRIAL, is_hopeless, is_sound
from retold.errors import RetoldError
from retold.kinds.chain.coding.automatic import blind_story, code_all, coder_setup
from retold.kinds.chain.measures.measuring import measure_all
from retold.kinds.chain.measures.records import MeasuringSlice, Place, Text
from retold.study.load import load_study
from retold.workflow.ending import unusable_shares
from retold.workflow.jobs.tabulate import _calls_made
from support.calling import collected
from support.judging import judge_study, write_answers
from support.local_model import NAME, REVISION
from support.provider import completion
from support.study import Study, chain, hosted
from support.surveys import items, survey

REASONED = completion(None, "length") | {
    "usage": {
        "prompt_tokens": 90,
        "completion_tokens": 200,
        "completion_tokens_details": {"reasoning_tokens": 200},
    }
}
REFUSAL, PROSE = "I'm sorry, but I can't help with that.", "It depends on many things."
TEXTS = [f"A wasp stung Ada {n} times." for n in range(60)]


def lab(provider, **settings):
    return {"lab": hosted(provider, concurrency=200, max_tokens=200, **settings)}


def coded(study):
    loaded = load_study(study.folder)
    texts = {blind_story(loaded.study.stories["day"]): TEXTS}
    setup = coder_setup(loaded.study, "")
    return code_all(setup, texts, CallSettings(loaded.run_settings), study.folder).codes


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (REASONED, "on reasoning. Raise models.lab.max_tokens from 200, or set .*reasoning_effort"),
        (completion("A wasp stung", "length"), "Reply:  A wasp stung \nThe reply was cut off"),
        (completion(""), r"Reply:  \(nothing\) \nThe model wrote nothing"),
        (completion(None, refusal="No\x1b[2J."), r"Reply:  No\?\[2J. \nThe model declines"),
        (REFUSAL, f"Reply:  {REFUSAL} \nThe model declines"),
    ],
)
def test_chains_stop_after_a_few_replies_at_any_concurrency(provider, tmp_path, answer, said):
    provider.answer = lambda _: answer
    study = Study(tmp_path, lab(provider), {"mood": chain(chains=100)})
    for _ in range(2):
        with pytest.raises(RetoldError, match=f"(?s)8 of the first 8 replies from 'lab'.*{said}"):
            collected(study)
        assert len(provider.asked) == len(study.replies()) == 8


def test_a_run_goes_on_if_told_to_and_its_replies_always_rebuild(provider, tmp_path):
    provider.answer = lambda _: REASONED
    study = Study(tmp_path, lab(provider), {"mood": chain(chains=20)})
    with pytest.raises(RetoldError, match=r"add `stop_early: false` under models\.lab"):
        collected(study)
    study.set("models.lab.stop_early", False)
    responses = collected(study)
    study.set("models.lab.stop_early", True)
    assert collected(study) == responses
    assert len(responses) == len(provider.asked) == 20


@pytest.mark.parametrize("kind", ["survey", "selection", "judge"])
def test_answers_that_cannot_be_read_stop_every_kind(provider, tmp_path, kind):
    provider.answer = lambda _: PROSE
    if kind == "survey":
        study = survey(tmp_path, lab(provider), items(20), repeats=4)
    elif kind == "selection":
        study = Study(tmp_path, lab(provider), {"mood": chain(kind=kind, chains=100)})
    else:
        # Its answers are usable, and its verdicts are not.
        study = judge_study(tmp_path, lab(provider), answers=["lab", "b.jsonl"])
        write_answers(study, "b")
    with pytest.raises(
        RetoldError, match=f"12 of the first 12(.|\n)*{PROSE} \nMake the prompt say"
    ):
        collected(study)
    assert len(provider.asked) == len(study.replies()) <= 12 + 12 * (kind == "judge")


def test_a_healthy_experiment_does_not_hide_a_hopeless_one(provider, tmp_path):
    turns = itertools.count()
    provider.answer = lambda prompt: "A" if "Plainly" in prompt or not next(turns) % 7 else PROSE
    study = survey(tmp_path, lab(provider), items(20), repeats=5)
    study.set("prompts", {"plain": "Plainly: {text}"})
    study.set("experiments.healthy", study.config["experiments"]["frames"] | {"prompts": ["plain"]})
    with pytest.raises(RetoldError, match="replies from 'lab' in 'frames' cannot be used"):
        collected(study)
    assert next(turns) <= LONGEST_TRIAL

    study.set("models.lab.stop_early", False)
    rows = pd.DataFrame(map(msgspec.structs.asdict, collected(study)))
    with chdir(study.folder):
        (line,) = unusable_shares(_calls_made(load_study(study.folder).study, rows, set()))
    assert re.search(r"In the experiment 'frames', 8\d% could not\.$", line)
    assert "healthy" not in line


@pytest.mark.xdist_group("local")
def test_a_local_model_stops_too(tmp_path):
    model = {"backend": "local", "model": NAME, "revision": REVISION, "max_tokens": 2}
    study = Study(tmp_path, {"lab": model | {"batch_size": 10}}, {"mood": chain(chains=40)})
    with pytest.raises(RetoldError, match=r"Raise models\.lab\.max_tokens from 2,"):
        collected(study)
    assert 8 <= len(study.replies()) <= 10


@pytest.mark.parametrize("asks", ["quotes", "yes_no"])
def test_the_llm_coder_stops(provider, tmp_path, asks):
    provider.answer = lambda _: PROSE
    coder = {"kind": "llm", "model": "lab", "asks": asks}
    with pytest.raises(RetoldError, match="no code could be read"):
        coded(Study(tmp_path, lab(provider), coder=coder))
    assert len(provider.asked) == 12


def test_a_coder_that_needs_its_reminder_goes_on_and_so_does_a_vote(provider, tmp_path):
    provider.answer = lambda prompt: "No" if "earlier reply" in prompt else PROSE
    models = lab(provider) | {"other": hosted(provider, temperature=0, concurrency=50)}
    study = Study(tmp_path, models, coder={"kind": "llm", "models": list(models), "asks": "yes_no"})
    (study / "stories/day/propositions.csv").write_text(
        "id,text,tags\na,A wasp stung Ada.,negative\nb,The choir won gold.,positive\n"
    )
    assert {code.present for codes in coded(study).values() for code in codes} == {False}


def test_ratings_stop(provider, tmp_path):
    provider.answer = lambda _: PROSE
    rating = {"kind": "rating", "model": "lab", "question": "How sad?", "scale": [1, 7]}
    Study(tmp_path, lab(provider), {"mood": chain(measures=["sad"])}, measures={"sad": rating})
    loaded = load_study(tmp_path)
    study, settings = loaded.study, CallSettings(loaded.run_settings)
    given = MeasuringSlice("sad", study.measures["sad"], ("mood",), {}, models=study.models)
    texts = [Text(Place("mood", "lab", "", "day", n, 1), it, "") for n, it in enumerate(TEXTS)]
    with pytest.raises(RetoldError, match="12 of the first 12 replies from 'lab'"):
        measure_all(given, texts, settings, tmp_path)
    assert len(provider.asked) == 12


@pytest.mark.parametrize("seed", range(3))
def test_a_version_that_is_always_refused_is_a_result(provider, tmp_path, seed):
    rng = random.Random(seed)
    provider.answer = lambda it: REFUSAL if "gain" in it else PROSE if rng.random() < 0.2 else "A"
    header, *rows = items(30 + seed)
    study = survey(
        tmp_path, lab(provider), [header, *sorted(rows, key=lambda it: it[1])], repeats=2
    )
    responses = collected(study)
    assert len(responses) == len(provider.asked) == 2 * len(rows)
    # A run that was interrupted when little but refusals had come back.
    usable = [it.key for it in responses if "loss" in it.conversation[-1].content]
    for key in usable[5:]:
        next(tmp_path.glob(f"resources/responses/??/{key}.json")).unlink()
    assert len(collected(study)) == len(responses)


def test_a_healthy_run_reaches_its_full_concurrency_after_one_round(provider, tmp_path):
    async def once_all_are_sent(request):
        for _ in range(1000):
            if len(provider.requests) < 120:
                await asyncio.sleep(0.01)
        return web.json_response(completion("A"))

    provider.script, provider.answer = ["A"] * 8, lambda _: once_all_are_sent
    collected(survey(tmp_path, lab(provider), items(30), repeats=2))
    assert provider.most_active >= 120 - 8


def test_a_usable_first_reply_lets_a_whole_trial_go_at_once(provider, tmp_path):
    async def once_a_trial_is_sent(request):
        for _ in range(300):
            if len(provider.requests) < LONGEST_TRIAL:
                await asyncio.sleep(0.01)
        waited_for.append(len(provider.requests))
        return web.json_response(completion("A"))

    waited_for = []
    provider.script, provider.answer = ["A"], lambda _: once_a_trial_is_sent
    collected(survey(tmp_path, lab(provider), items(30), repeats=2))
    assert waited_for[0] == LONGEST_TRIAL


def stops(chances, one_prompt=False, fault="lost"):
    """The exact chance of a stop, if the trial's replies take these chances of loss in turn."""
    going, stopped = {0: 1.0}, 0.0
    for count in range(1, LONGEST_TRIAL + 1):
        chance, before, going = chances[count % len(chances)], going, {}
        for lost in range(count + 1):
            share = before.get(lost, 0) * (1 - chance) + before.get(lost - 1, 0) * chance
            outcomes = [fault] * lost + ["usable"] * (count - lost)
            if is_hopeless(outcomes, one_prompt):
                stopped += share
            elif not is_sound(outcomes):
                going[lost] = share
    return stopped


def test_sound_studies_are_all_but_never_stopped_and_hopeless_ones_nearly_always():
    assert max(stops([0.2], True), stops([0.2], fault="cut")) < 1e-5
    assert stops([1, 0]) == 0
    assert max(stops([1, 0.2]), stops([0.5])) < 0.002
    assert stops([0.9]) > 0.99
    assert stops([0.8]) > 0.85
    assert stops([0.5], True) < 0.015
