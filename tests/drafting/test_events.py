"""A sheet of events: its versions, its faults, its drafts, and the study that starts from it."""

from collections import Counter

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from retold import api
from retold.cli import starting
from retold.kinds.chain.drafting.event_sheets import write_template
from retold.kinds.chain.drafting.own_study import start_from_events
from retold.kinds.chain.events import Event, EventSheet, read_events
from retold.study.load import load_study
from support.calling import collected
from support.office import refusal, write, write_workbook
from support.provider import Provider
from support.study import Study, chain, hosted

SHEET = """\
story,event,negative,positive
ferry,opening,Ida set out on Friday.,Ida set out on Friday.
ferry,taxi,The taxi came late.,The taxi came early.
ferry,purse,A boy stole her purse,A boy returned her purse
mill,1,The wheel broke.,The wheel held.
mill,2,The flour was mouldy.,The flour was fine.
"""


def built(path):
    return {it.name: it for versions in read_events(path).stories() for it in versions}


def test_the_versions_of_a_sheet_never_change(tmp_path):
    """They are part of every reply's key."""
    stories = built(write(tmp_path / "e.csv", SHEET))
    assert {name: it.text for name, it in stories.items()} == {
        "ferry-a": "Ida set out on Friday. The taxi came early. A boy stole her purse.",
        "ferry-b": "Ida set out on Friday. The taxi came late. A boy returned her purse.",
        "mill-a": "The wheel held. The flour was mouldy.",
        "mill-b": "The wheel broke. The flour was fine.",
    }
    assert [(it.id, it.tags, it.episode) for it in stories["ferry-a"].propositions] == [
        ("opening", (), "event opening"),
        ("taxi", ("positive",), "event taxi"),
        ("purse", ("negative",), "event purse"),
    ]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.integers(2, 4), st.lists(st.integers(0, 12), min_size=1, max_size=20))
def test_each_episode_is_told_once_under_each_tag_and_each_version_is_balanced(count, episodes):
    tags = tuple("wxyz"[:count])
    events = tuple(
        Event(n, "s", str(n), str(episode), {tag: f"{tag} {n}." for tag in tags}, "")
        for n, episode in enumerate([*episodes, *range(20, 20 + count)])
    )
    (versions,) = EventSheet(None, tags, events).stories()
    for told in zip(*(it.propositions for it in versions), strict=True):
        assert sorted(it.text for it in told) == [f"{tag} {told[0].id}." for tag in tags]
        assert all(it.text.startswith(it.tags[0]) for it in told)
    for story in versions:
        sides = {(it.episode, it.tags) for it in story.propositions}
        assert len(sides) == len(dict(sides))
        sizes = Counter(tag for _, tag in sides).values()
        assert len(sizes) == count and max(sizes) - min(sizes) <= 1


def test_a_sheet_as_people_keep_it_reads_like_a_clean_one(tmp_path):
    rows = [
        ["My events"],
        ["Story", "Event", "Positive", "Notes", "Negative"],
        ["Mill", 1.0, "The wheel held.", "ask Bo", "The wheel\nbroke."],
        [None, 2, "The flour was fine.", None, "The flour was mouldy."],
        [],
        ["Ferry", "opening", "-", None, "Ida set out on Friday."],
        [None, "taxi", "The taxi came early.", None, "The taxi came late."],
        [None, "purse", "A boy returned her purse.", None, "A boy stole her purse."],
    ]
    path = write_workbook(tmp_path / "e.xlsx", rows)
    assert built(path) == built(write(tmp_path / "e.csv", SHEET))
    assert ["taken for filler, in row 6" in it.cause for it in read_events(path).doubts()] == [True]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("mill,2,", "mill,1,", "e.csv:6: The event '1' of 'mill' is already on line 5"),
        ("mill,2,", "mill,,", "e.csv:6: The 'event' cell is blank"),
        ("mill,2,", ",2,", "e.csv:6: The 'story' cell is blank"),
        ("mill,2,", "mil,2,", "e.csv:6: The story 'mil' needs at least 2 events"),
        ("mill,2,", "mill+,2,", "e.csv:6: The stories 'mill' and 'mill+' would share one name"),
        ("The wheel held.", "#REF!", "e.csv:5: The 'positive' cell holds #REF!"),
        ("The wheel held.", "7", "e.csv:5: The 'positive' cell holds '7'"),
        ("The wheel broke.,The wheel held.", ",", "e.csv:5: The 'negative' cell is blank"),
        (",positive", ",positive,source", "e.csv:3: The 'source' cell is blank"),
        (",positive", ",Negative", "Two columns have the same tag"),
        (",positive", ",notes", "a column of wordings for each of 2 to 6 tags"),
    ],
)
def test_a_fault_names_its_cell_and_starts_no_study(tmp_path, old, new, said):
    sheet = write(tmp_path / "e.csv", SHEET.replace(old, new))
    assert said in str(refusal(start_from_events, tmp_path / "s", sheet))
    assert not (tmp_path / "s").exists()


def test_an_edit_to_the_sheet_redraws_only_the_version_that_tells_it(tmp_path):
    write(tmp_path / "stories/e.csv", SHEET)
    experiment = chain(stories=["stories/e.csv"], chains=2, steps=1)
    with Provider() as provider:
        study = Study(tmp_path, {"lab": hosted(provider)}, {"told": experiment})
        before = {it.key for it in collected(study)}
        study.edit("stories/e.csv", "came late", "never came")
        study.edit("stories/e.csv", "positive\n", "positive,notes\n")
        new = [it for it in collected(study) if it.key not in before]
    assert (len(before), len(new), len({it.place["story"] for it in new})) == (8, 2, 1)


def test_a_small_sheet_is_told_what_it_lacks(tmp_path):
    write_template(tmp_path / "e.xlsx")
    started = start_from_events(tmp_path / "s", tmp_path / "e.xlsx", "simulated")
    assert started.sizing.power < 0.2 and started.sizing.events_lacking >= 40
    assert "more events" in str(started) and "retold lock" not in str(started)
    study = load_study(tmp_path / "s").study
    assert study.experiments["retelling"].families == {"ferry-a": "ferry-a", "ferry-b": "ferry-a"}
    assert study.analysis.decisions == started.sizing.decisions


def test_a_models_wordings_are_marked_as_a_draft_until_a_person_clears_the_mark(tmp_path):
    def answer(prompt):
        if "taxi came late" in prompt and "its positive wording" in prompt:
            return 'Sure! Here it is:\n\n**Positive:** "The taxi came early."'
        return "I cannot help with that."

    lacking = SHEET.replace("The taxi came early.", "") + "mill,3,,=The miller sang.\n"
    sheet, out = write(tmp_path / "e.csv", lacking), tmp_path / "stories/e.xlsx"
    with Provider(answer) as provider:
        Study(tmp_path, {"lab": hosted(provider)}, {"told": chain(stories=["stories/e.xlsx"])})
        arguments = [sheet, "--out", out, "--model", "lab", "--directory", tmp_path]
        said = CliRunner().invoke(starting.draft, [*map(str, arguments)], catch_exceptions=False)
    assert "drafted: 1 of 2" in said.output and len(provider.requests) == 2
    events = read_events(out).events
    assert events[1].wordings["positive"] == "The taxi came early."
    assert events[-1].wordings == {"positive": "=The miller sang."}
    assert [bool(it.draft) for it in events] == [False, True, False, False, False, True]
    warnings = " ".join(it.cause for it in api.check(tmp_path).warnings)
    assert "draft is still unchecked, in rows 3, 7" in warnings
