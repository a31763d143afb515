"""`check`, `lock` and `run` stop for a story that does not fit its list, its twin or its coder."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from msgspec.structs import replace

from retold.errors import RetoldError
from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.mismatches import mismatches_of
from retold.kinds.chain.osf.archive import read_archive
from retold.kinds.chain.stories import read_story
from retold.paths import BUNDLE
from retold.study import records
from retold.study.load import load_study
from retold.study.records import Hypothesis, Proposition, Story
from retold.workflow.readiness import refuse_unfit_materials
from support.study import Study, chain

CASES = Path(__file__).parents[1] / "cases"
DISAGREE = CASES / "47-story-and-list-disagree"
A = read_story(DISAGREE / "wrong-pair/move-a")
B = replace(
    read_story(DISAGREE / "wrong-story/move-b"),
    text=read_story(DISAGREE / "tags-not-swapped/move-b").text,
)
PARAPHRASES = (DISAGREE / "paraphrases.txt").read_text("utf-8").splitlines()


def causes(*versions):
    stories = {it.name: it for it in versions}
    contrasts = {"c": Contrast(("negative",), ("positive",), (), Hypothesis())}
    design = ChainExperiment(
        stories=tuple(stories),
        conditions=(),
        chains=1,
        steps=1,
        contrasts=contrasts,
        families=dict.fromkeys(stories, "one"),
    )
    return "".join(it.cause for it in mismatches_of(design, records.Study("", 1, {}, stories, {})))


def relisted(story, number, **changes):
    listed = [replace(it, **changes) if it.id == str(number) else it for it in story.propositions]
    return replace(story, propositions=tuple(listed))


def study_of(folder, case, settings=(), **top):
    names = sorted(it.name for it in case.iterdir() if it.is_dir())
    experiment = chain(stories=[[f"stories/{it}" for it in names]], chains=2, steps=1)
    study = Study(
        folder, {"m": {"backend": "simulated"}}, {"e": experiment | dict(settings)}, **top
    )
    shutil.copytree(case, folder / "stories", dirs_exist_ok=True)
    return study


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("story-not-reworded", "The story 'move-b' does not tell these propositions"),
        ("wrong-story", "'move-b' and its list of propositions do not belong together"),
        ("tags-not-swapped", "No event changes sides between the versions"),
        ("wrong-pair", "'move-a' and 'move-b' are not versions of one story"),
    ],
)
def test_check_and_lock_stop_unless_the_stories_were_checked_by_hand(tmp_path, case, said):
    study = study_of(tmp_path, DISAGREE / case)
    assert said in study.here("check", fails=True)
    assert "checked_by_hand: [move-" in study.here("lock", fails=True)
    study.set("experiments.e.checked_by_hand", ["move-a", "move-b"])
    assert said not in study.here("check")


def test_a_run_stops_before_any_call(tmp_path):
    study = study_of(tmp_path, DISAGREE / "wrong-story")
    assert "do not belong together" in study.retold("run", fails=True)
    assert not study.replies()


def test_a_story_that_an_earlier_release_ran_is_only_warned_of(tmp_path):
    shutil.unpack_archive(CASES.with_name("samples") / "misread-1.zip", tmp_path)
    study = Study(tmp_path)
    shutil.copytree(DISAGREE / "wrong-story/move-b", study / "stories/new")
    (study / "stories/day/story.txt").write_text(A.text)
    loaded = load_study(tmp_path)
    assert "do not belong together" in str(refuse_unfit_materials(loaded, tmp_path)[0])
    study.edit("config/config.yaml", '"stories/day"', '"stories/day", "stories/new"')
    with pytest.raises(RetoldError, match="'new' and its list"):
        refuse_unfit_materials(load_study(tmp_path), tmp_path)


def test_every_untold_proposition_is_named_and_no_other():
    said = causes(A, replace(B, text=A.text))
    assert [it.id for it in B.propositions if f"\n  {it.id}: " not in said] == ["1"]


@pytest.mark.parametrize(
    "versions",
    [
        [replace(A, text=A.text.replace("Her cat ran away through the open window.", ""))],
        [relisted(A, 8, text="A burglar took her jewellery.")],
        [relisted(A, 8, text="Her cat never ran away through the open window.")],
        [A, relisted(B, 8, text=A.propositions[7].text)],
        [A, replace(B, text=B.text.replace("slept happily by", "ran away through"))],
    ],
)
def test_one_untold_proposition_is_found(versions):
    said = causes(*versions)
    assert "\n  8: " in said and said.count("\n") == 1


def test_a_good_word_for_a_bad_one_is_found():
    assert "\n  11: " in causes(relisted(A, 11, text="Her new boss criticised her first report."))


def test_one_reversed_event_that_keeps_its_tag_is_found():
    assert "keep their side:\n  11: " in causes(A, relisted(B, 11, tags=("positive",)))


def test_a_copy_is_no_version_but_another_order_is():
    assert "No event changes sides" in causes(A, replace(A, name="copy"))
    reordered = "\n\n".join(reversed(A.text.split("\n\n")))
    assert not causes(A, replace(A, name="reordered", text=reordered))


def test_fair_paraphrases_pass_alone_and_together():
    whole = A
    for number, text in enumerate(PARAPHRASES, 1):
        assert not causes(relisted(A, number, text=text), B), text
        whole = relisted(whole, number, text=text)
    assert not causes(whole, B)


def test_the_shipped_stories_pass():
    stories = {it.parent.name: read_story(it.parent) for it in BUNDLE.glob("stories/*/prop*")}
    assert not any(map(causes, stories.values()))
    assert not causes(stories["market-day-a"], stories["market-day-b"])


def test_published_stories_pass(data):
    stories = list(read_archive(data / "acerbi2023").stories.values())
    for name, rows in pd.read_csv(data / "cutler2019/propositions.csv").groupby("story"):
        listed = tuple(Proposition(str(it.proposition), it.text) for it in rows.itertuples())
        stories.append(Story(name, (data / f"cutler2019/{name}.txt").read_text("utf-8"), listed))
    assert list(map(causes, stories)) == [""] * 11


def test_a_german_story_is_refused_by_what_reads_only_english(tmp_path):
    german = CASES / "48-story-in-german"
    study = study_of(tmp_path, german, {"measures": ["sentiment"]}, coder={"kind": "offline"})
    said = study.here("check", fails=True)
    assert "offline coder reads English only" in said and "kind: llm" in said
    assert "Only English can be measured by 'sentiment'" in said and "`rating`" in said
    study.set("coder", {"kind": "llm", "model": "m"})
    study.set("experiments.e.measures", ["words"])
    study.here("check")
