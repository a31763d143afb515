import json
from pathlib import Path

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.recorded import recorded_outputs
from retold.kinds.chain.recorded_reading import read_chain
from retold.kinds.chain.steps import ChainWork
from retold.kinds.chain.stories import MISSING_TEXT
from retold.study.recorded import read_transcripts
from retold.study.records import Condition, Model, Story

CASE = Path(__file__).parents[1] / "cases/08-recorded-placeholders"
STORY = Story("mill", "The wheel broke in a storm. A guest paid for the repair.", ())
REFUSAL = "I'm sorry, but I can't help with that request."


def problems(*texts, story=STORY.text):
    return [reading.problem for reading in read_chain(texts, story)]


def test_only_retellings_count_as_retellings():
    transcripts = read_transcripts(CASE / "transcripts.csv", {"mill": STORY})
    condition = Condition("people", "default", ("people",), "", "")
    work = ChainWork("e", ChainExperiment(("mill",), (condition,), 1, 2), condition, STORY, "")
    outputs = recorded_outputs(work, Model("recorded", "people", transcripts=transcripts))
    read = {f"{it.chain},{it.step}": None if it.problem else it.text for it in outputs}
    assert read == json.loads((CASE / "right.json").read_text())


def test_a_retelling_of_a_refusal_is_set_aside_and_a_return_to_the_story_is_not():
    steps = (REFUSAL, "The speaker politely turns someone down.", "A storm broke the wheel.")
    assert problems(*steps) == ["refused in words", "follows a refusal", None]


def test_a_chain_goes_on_after_a_missing_step():
    steps = ("#VALUE!", "<think>The wheel", "", "The wheel broke.")
    assert problems(*steps) == ["empty", "truncated", "empty", None]


def test_a_person_who_remembers_nothing_is_kept():
    assert problems("Sorry, I can't remember the story.") == [None]


def test_refusals_are_known_without_the_storys_text():
    readings = list(read_chain(["A guest paid.", REFUSAL], MISSING_TEXT))
    assert [(it.problem, it.doubtful) for it in readings] == [
        (None, False),
        ("refused in words", False),
    ]
