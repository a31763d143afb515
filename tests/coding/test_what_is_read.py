"""Coders and measures never read a wrapper, and matching words never codes another language."""

import asyncio
import json
import random
from functools import partial
from pathlib import Path

import pytest

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.store import Store
from retold.kinds.chain.coders.offline.cache import CachedCoder
from retold.kinds.chain.coders.offline.identity import identity
from retold.kinds.chain.coding.automatic import CoderSetup, blind_story, code_all, coder_setup
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.coding.records import Code
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.measures.measuring import measure_all
from retold.kinds.chain.measures.records import MeasuringSlice, Place, Text
from retold.kinds.chain.stories import read_story
from retold.migrations.locks import FIRST_CODER, SECOND_CODER
from retold.paths import RESPONSES, SCORES
from retold.study.load import load_study
from retold.study.measure import Measure
from retold.study.records import Coder
from support.study import Study, chain, shipped

GERMAN = blind_story(read_story(Path(__file__).parents[1] / "cases/48-story-in-german/de-a"))
ENGLISH = blind_story(read_story(Path(shipped("market-day-a"))))
FRENCH = "Nora a déménagé à Leipzig en mars, et le camion est arrivé avec trois heures de retard."
OPENERS = ["Sure! Here's a wonderful retelling:\n\n", "Of course, I'm happy to help!\n\n", ""]
CLOSINGS = ["\n\nI hope you enjoyed it! 😊", "\n\nLet me know if you'd like any changes."]
BARE = "Ravi went to sell his pottery at the market."
WRAPPED = f"Sure! Here is a summary of Ravi's story:\n\n{BARE}\n\nI hope this helps!"


def coded(setup, sheet, text, directory=None, settings=None):
    return code_all(setup, {sheet: [text]}, settings, directory).codes[sheet, text]


@pytest.mark.parametrize("kind", ["characters", "words", "readability", "sentiment", "similarity"])
def test_verbatim_copies_do_not_move_however_many_wrappers_are_passed_on(kind):
    rng, texts = random.Random(1), [ENGLISH.story]
    for _ in range(10):
        texts.append(rng.choice(OPENERS) + texts[-1] + rng.choice(CLOSINGS))
    steps = [Text(Place("e", "m", "c", "s", 1, n), it, texts[0]) for n, it in enumerate(texts)]
    first, *later = measure_all(
        MeasuringSlice(kind, Measure(kind), (), {}), steps, None, None
    ).values
    assert first.value is not None
    assert later == [first] * 10


class Seeing:
    """Finds every claim, and quotes the whole text."""

    def code(self, story, claims, texts):
        return [[Code(True, evidence=text)] * len(claims) for text in texts]


@pytest.mark.parametrize(
    ("version", "read"), [(identity(), BARE), (FIRST_CODER, WRAPPED), (SECOND_CODER, WRAPPED)]
)
def test_stored_scores_are_those_of_the_bare_text_unless_they_cannot_be_made(
    tmp_path, version, read
):
    CachedCoder(tmp_path / SCORES, version, Seeing).code(
        ENGLISH.story, ENGLISH.claims, [WRAPPED, BARE]
    )
    setup = CoderSetup(Coder("offline"), identity=version)
    assert {it.evidence for it in coded(setup, ENGLISH, WRAPPED, tmp_path)} == {read}


@pytest.mark.parametrize(
    ("kind", "sheet", "text"),
    [
        ("offline", GERMAN, GERMAN.story),
        ("offline", GERMAN, ENGLISH.story),
        ("offline", ENGLISH, GERMAN.story),
        ("offline", ENGLISH, f"Sure! Here is the translation:\n\n{FRENCH}"),
        ("lexical", ENGLISH, FRENCH),
        ("lexical", GERMAN, FRENCH),
        ("lexical", GERMAN, ENGLISH.story),
    ],
)
def test_another_language_gets_missing_codes_and_never_absent_ones(tmp_path, kind, sheet, text):
    setup = CoderSetup(Coder(kind), identity=coder_of(Coder(kind)).identity(Coder(kind)))
    assert coded(setup, sheet, text, tmp_path) == [Code(None)] * len(sheet.claims)


def test_the_lexical_coder_serves_any_one_language():
    text = "Nora ist im März nach Leipzig gezogen, wo es ihr zunächst gar nicht gefallen hat."
    first, second, *_ = coded(CoderSetup(Coder("lexical")), GERMAN, text)
    assert (first.present, second.present) == (True, False)


@pytest.mark.parametrize("paid_before", [False, True])
@pytest.mark.parametrize("reader", ["coder", "rater"])
def test_a_model_is_sent_the_bare_text_unless_its_reply_is_stored(tmp_path, reader, paid_before):
    rating = {"kind": "rating", "model": "m", "question": "How sad?", "scale": [1, 7]}
    folder = Study(
        tmp_path,
        {"m": {"backend": "simulated"}},
        {"e": chain(measures=["sad"])},
        coder={"kind": "llm", "model": "m"},
        measures={"sad": rating},
    )
    loaded = load_study(tmp_path)
    study, settings = loaded.study, CallSettings(loaded.run_settings)
    measure = study.measures["sad"]
    if reader == "coder":
        earlier = partial(coder_of(study.coder).ask, study.coder, ENGLISH, WRAPPED)
        now = partial(coded, coder_setup(study, ""), ENGLISH, WRAPPED, tmp_path, settings)
    else:
        earlier = partial(measurer_of(measure).ask, measure, WRAPPED, ENGLISH.story)
        given = MeasuringSlice("sad", measure, (), {}, study.models)
        texts = [Text(Place("e", "m", "c", "s", 1, 1), WRAPPED, ENGLISH.story)]
        now = partial(measure_all, given, texts, settings, tmp_path)
    if paid_before:
        asyncio.run(earlier(Dispatcher(study.models, 1, "", settings, Store(tmp_path / RESPONSES))))
    before = folder.replies()
    now()
    sent = [
        json.loads(it)["request"]["messages"][-1]["content"] for it in folder.replies().values()
    ]
    assert {(BARE in it, "Sure!" in it) for it in sent} == {(True, paid_before)}
    assert (folder.replies() == before) == paid_before
