"""Forms and sheets change what was asked, and nothing else."""

import json
from functools import partial

import pytest
from docx import Document
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from ruamel.yaml import YAML

from retold import api
from retold.api.editing import changed
from retold.app.words import HELP
from retold.errors import RetoldError
from retold.paths import BUNDLE, CONFIG
from retold.reading.yaml_edits import edited
from retold.study.presets import PRESETS
from support.paging import Site
from support.study import Study

WRITTEN = """\
# My study.
name: mine  # its title
models:
  lab: {backend: simulated, retention: 0.6}

prompts:
  tell: |-
    Retell:
    {story}

# Which coder?
coder: {kind: lexical}
experiments:
  mood:
    kind: chain
    stories:
      - stories/day
    prompts: [tell]
    chains: 4 # few
    # The hypothesis.
    contrasts:
      bad: {focal: [negative], reference: [positive]}
# The end.
"""
MOOD = "edit?at=experiments&at=mood"


def name(*at):
    return json.dumps(at)


CHAINS, STEPS = (name("experiments", "mood", it) for it in ("chains", "steps"))


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path / "study", {"lab": {"backend": "simulated"}})
    (study / CONFIG).write_text(WRITTEN)
    return study


@pytest.fixture
def site(study):
    return Site(study.folder)


def test_a_form_changes_only_its_own_characters(site, study):
    assert "Saved." in site.open(MOOD).send("save", {CHAINS: "7", STEPS: "2"}).text
    expected = WRITTEN.replace("4 # few", "7 # few").replace("# The end", "    steps: 2\n# The end")
    assert (study / CONFIG).read_text() == expected


def test_windows_line_ends_are_kept(study):
    (study / CONFIG).write_bytes(before := WRITTEN.replace("\n", "\r\n").encode())
    api.edit(study.folder, {("name",): "No"}, api.settings(study.folder).revision)
    assert (study / CONFIG).read_bytes() == before.replace(b"mine", b'"No"')


TEXTS = st.text(st.sampled_from("ab1 :#{[,\"'\n-é|"), max_size=8)
LEAVES = TEXTS | st.integers(-5, 5) | st.booleans() | st.lists(TEXTS, max_size=2)
PLACES = [("name",), ("new", "x"), ("models", "lab", "retention"), ("models", "lab", "backend")]
PLACES += [("prompts", "tell"), ("coder",), ("experiments", "mood", "contrasts", "bad", "x")]
PLACES += [("experiments", "mood", it) for it in ("stories", "chains", "steps", "kind")]
VALUES = st.none() | LEAVES | st.dictionaries(TEXTS, LEAVES, max_size=2)


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.dictionaries(st.sampled_from(PLACES), VALUES, max_size=3))
def test_any_edit_reads_back_and_keeps_the_comments_between_entries(changes):
    read = YAML(typ="safe", pure=True).load
    new = changed(old := read(WRITTEN), changes)
    text = edited(WRITTEN, old, new)
    assert read(text) == new
    assert all(
        it in text for it in ("# My study.", "# Which coder?", "# The hypothesis.", "# The end.")
    )


def test_a_value_that_an_alias_repeats_is_left_to_an_editor(study):
    (study / CONFIG).write_text(text := "models:\n  a: &same {backend: simulated}\n  b: *same\n")
    with pytest.raises(RetoldError, match="text editor"):
        api.edit(
            study.folder, {("models", "b", "retention"): 0.2}, api.settings(study.folder).revision
        )
    assert (study / CONFIG).read_text() == text


def test_the_second_of_two_tabs_overwrites_nothing_and_keeps_what_was_typed(site, study):
    first, second = site.open(MOOD), site.open(MOOD)
    first.send("save", {CHAINS: "7"})
    refused = second.send("save", {STEPS: "2"})
    assert "changed elsewhere" in refused.text and "steps" not in (study / CONFIG).read_text()
    refused.send("save")
    mood = api.settings(study.folder).get(("experiments", "mood"))
    assert (mood["chains"], mood["steps"]) == (7, 2)


def test_a_bad_value_is_shown_at_its_field_and_is_not_saved(site, study):
    page = site.open(MOOD).send("save", {CHAINS: "many", STEPS: "2"})
    assert (page.invalid, (study / CONFIG).read_text()) == ([CHAINS], WRITTEN)
    stories = name("experiments", "mood", "stories")
    page = site.open(MOOD).send("save", {stories: "stories/day, stories/day/"})
    assert page.invalid == [stories] and "listed twice" in page.text


def test_a_key_that_is_pasted_into_a_form_is_not_saved(site, study):
    page = site.open("edit").send("save", {name("description"): "sk-" + "a1" * 15})
    assert "never written" in page.text and (study / CONFIG).read_text() == WRITTEN
    assert "a1a1" not in page.source


def test_a_model_is_added_to_the_experiments_and_removed_from_them(site, study):
    site.open(MOOD).send("save", {name("experiments", "mood", "models"): ["lab"]})
    site.open("design").send("add", entry="claude 2", start="Anthropic").send("save")
    assert api.settings(study.folder).get(("experiments", "mood", "models")) == ["lab", "claude_2"]
    assert api.outline(study.folder).keys == {"claude_2": "ANTHROPIC_API_KEY"}
    site.open("edit?at=models&at=claude_2").send("remove")
    assert "claude" not in (study / CONFIG).read_text()


def test_hypotheses_are_stated_from_the_studys_own_tags_and_factors(study):
    def options(at, *key):
        return next(it.options for it in api.form(study.folder, at).fields if it.at == at + key)

    assert options(("experiments", "mood", "contrasts", "new"), "focal") == ("negative", "positive")
    rows = [f"{it},{a},{b},Text." for it in "xy" for a in ("gain", "loss") for b in ("01", "02")]
    (study / "items.csv").write_text("\n".join(["item,frame,stakes,text", *rows]))
    survey = {"kind": "survey", "items": "items.csv", "factors": ["frame", "stakes"]}
    survey |= {"answer": {"choice": ["A", "B"]}}
    api.edit(study.folder, {("experiments", "s"): survey}, api.settings(study.folder).revision)
    at = ("experiments", "s", "contrasts", "new")
    assert (options(at, "outcome"), options(at, "factor")) == (("A", "B"), ("frame", "stakes"))
    typed = {(*at, "interaction", it): options(at, "interaction", it) for it in ("frame", "stakes")}
    form = api.form(study.folder, at, typed | {(*at, "outcome"): ["A"]})
    api.edit(study.folder, form.changes, form.revision)
    assert api.settings(study.folder).get((*at, "interaction", "stakes")) == ["01", "02"]
    assert api.outline(study.folder).problems == ()


@pytest.mark.parametrize("preset", sorted(set(PRESETS.values())))
def test_each_presets_fields_read_back_their_values_and_most_have_help(preset, tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / CONFIG).write_bytes((BUNDLE / "config" / preset).read_bytes())
    config = api.settings(tmp_path)
    places = [(part, next(iter(config.data[part]))) for part in ("models", "experiments")]
    places += [(*places[1], "contrasts", it) for it in config.get((*places[1], "contrasts")) or ()]
    for at in places[:3]:
        fields = api.form(tmp_path, at).fields
        assert {it.at[len(at)] for it in fields} >= set(config.get(at))
        assert [it.read(it.value) for it in fields] == [config.get(it.at) for it in fields]
        assert sum(bool(it.meaning or HELP.get(it.at[-1])) for it in fields) > len(fields) / 2


def test_propositions_are_tagged_beside_their_story_and_a_problem_is_at_its_cell(site, study):
    page = site.open("materials")
    assert "A wasp stung Ada. Neighbours baked" in page.text
    page = page.send("save", {"cell-3-1": "", "cell-2-2": "negative|social", "cell-14-0": "p13"})
    assert page.invalid == ["cell-3-1", "cell-14-1"] and "has no text" in page.text
    assert (
        "p1,A wasp stung Ada.,negative|social\np2,,positive\n"
        in (study / "stories/day/propositions.csv").read_text()
    )
    study.edit("stories/day/propositions.csv", "p2,,", "p2,From Excel.,")
    page = page.send("save", {"cell-3-1": "From the page."})
    assert "You had typed in row 3: From the page." in page.text and "From Excel." in page.text


def test_a_story_is_added_with_a_draft_whose_cells_stay_text(site, study, tmp_path):
    (story := tmp_path / "Night walk.txt").write_text("Ola lost her key. A dog found it.")
    page = site.open("materials").send("add_story", story=story)
    page = page.send("save", {"cell-2-2": "negative", "cell-3-5": "=1+1"})
    book = load_workbook(path := study / "stories/night-walk/propositions.xlsx")
    assert [(it.value, it.data_type) for it in (book.active["C2"], book.active["F3"])] == [
        ("negative", "s"),
        ("=1+1", "s"),
    ]
    assert len(book.worksheets) == 2
    book.worksheets[1]["B1"] = "=1+1"
    book.save(path)
    assert "has formulas" in site.open(page.url).send("save", {"cell-2-2": "positive"}).text


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("a.xlsx", b"PK\x03\x04 broken", "Problem in a.xlsx"),
        ("a.csv", b"story,event,bad,good\nx,1,A.,B.\nx,1,C.,D.\n", "Problem in a.csv, row 3"),
        ("a.csv", b"x" * 20_000_001, "limit of 20 MB"),
        ("a.pdf", b"%PDF", "Save it as .xlsx or .csv"),
    ],
    ids=["damaged", "a row twice", "too large", "no table"],
)
def test_a_bad_file_starts_no_study(tmp_path, file, content, said):
    (tmp_path / file).write_bytes(content)
    site = Site(tmp_path)
    page = site.open(f"{site.home}new/events").send("start", name="new", events=tmp_path / file)
    assert said in page.text and not (tmp_path / "new").exists()


def test_a_study_starts_from_a_story_in_word_and_asks_for_its_tags(tmp_path):
    document = Document()
    document.add_paragraph("Ola lost her key. A dog found it.")
    document.save(story := tmp_path / "Night walk.docx")
    site = Site(tmp_path / "study")
    page = site.open(f"{site.home}new/stories").send("start", stories=story, preset="simulated")
    assert "Propositions: 2" in page.text and "Mend these first" in site.open("run").text
    page.send("save", {"cell-2-2": "negative", "cell-3-2": "positive"})
    assert "Run the study: 15 calls" in site.open("run").text


def test_a_hypothesis_with_no_sides_is_not_saved(site, study):
    page = site.open(f"{MOOD}&at=contrasts&at=new").send("save")
    assert page.text.count("is missing") == 2 and (study / CONFIG).read_text() == WRITTEN


def test_simulated_power_enters_the_plan(site, study, monkeypatch):
    monkeypatch.setattr(api, "power", partial(api.power, runs=5))
    assert "states no power" in site.open("preregister").text
    assert "power.png" in site.open("preview").send("power").source
    assert "states no power" not in site.open("preregister").text


def test_a_folder_of_studies_lists_them_and_takes_a_new_one(study, tmp_path):
    site = Site(tmp_path)
    assert "Or open a study study" in site.open(site.home).text
    form = site.open(f"{site.home}new/example")
    assert "blank or taken" in form.send("start", name="study").text
    assert "Started the study" in form.send("start", name="../dry run").text
    assert (tmp_path / "dry-run" / CONFIG).is_file()


def test_the_plan_that_was_read_is_locked_and_a_change_then_asks_for_its_reason(site, study):
    old = site.open("preregister")
    site.open(MOOD).send("save", {CHAINS: "5"})
    refused = old.send("lock")
    assert "was not locked" in refused.text
    assert api.preregistration(study.folder).digest == ""
    assert refused.send("lock").source.count(api.preregistration(study.folder).digest) > 1
    page = site.open(MOOD).send("save", {CHAINS: "6"})
    assert "Why did the study change?" in page.text and "chains: 5" in page.text
    assert [it["do"] for _, it in site.open("run").forms] == ["amend"]
    page = page.send("amend", reason="More power.")
    assert "before any data More power." in page.text and "Why did" not in page.text
