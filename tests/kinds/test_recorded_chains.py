import json
from pathlib import Path

from retold.kinds.chain.recorded_reading import read_chain
from retold.kinds.chain.stories import MISSING_TEXT
from retold.study.records import Story
from support.calling import collected
from support.study import Study, chain, write_story

CASE = Path(__file__).parents[1] / "cases/08-recorded-placeholders"
STORY = Story("mill", "The wheel broke in a storm. A guest paid for the repair.", ())
REFUSAL = "I'm sorry, but I can't help with that request."


def problems(*texts, story=STORY.text):
    return [reading.problem for reading in read_chain(texts, story)]


def test_only_retellings_count_as_retellings(tmp_path):
    models = {"people": {"backend": "recorded", "transcripts": str(CASE / "transcripts.csv")}}
    study = Study(tmp_path, models, {"told": chain(stories=["stories/mill"])})
    write_story(study / "stories/mill")
    (study / "stories/mill/story.txt").write_text(STORY.text)
    outputs = collected(study)
    read = {f"{it.place['chain']},{it.turn}": None if it.problem else it.text for it in outputs}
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
