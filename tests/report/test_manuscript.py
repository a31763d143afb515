"""What a journal asks of the manuscript as a whole: its supplement, its checklist, its tables."""

import re

import docx
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.report import wording as w
from retold.report.manuscript.blocks import Gap
from retold.report.manuscript.checklist import checklist
from retold.report.manuscript.markdown import markdown
from retold.report.opening import as_in_steps
from retold.report.tabular.table import tabulate, text
from retold.report.tabular.tidying import for_paper, tidied
from retold.study.records import Model
from support.results_text import NUMBER, scaled, shows
from support.surveys import items, survey

DOCUMENTS = ("methods", "results", "supplement", "checklist")
ITEMS = "A.1 A.2 B.1 B.2 B.3 B.4 B.5 C.1 C.2 D.1 E.1 E.2 F.1 G.1"


@pytest.fixture(params=["finished", "several"])
def study(request, finished, several):
    return {"finished": finished, "several": several}[request.param]


def exported(study, name):
    return re.sub(r"\\(.)|\*", r"\1", (study.results / f"exports/{name}.md").read_text())


def rows_of(text):
    lines = (it for it in text.splitlines() if it.startswith("| ") and "---" not in it)
    return [[cell.strip() for cell in it[1:-1].split("|")] for it in lines]


def test_the_results_give_one_test_and_its_size_and_the_supplement_the_others(several):
    prose = re.split(r"(?m)^Table \d+$", exported(several, "results"))[0]
    sizes = re.findall(r"permutation p .*?, N = \d+ \w+, [dh] = \S+, 95% CI \[", prose)
    assert len(sizes) == several.tables["effects"]["primary"].sum() == 3
    assert "mixed model" not in prose and "Figure 1 shows the estimates" in prose
    assert re.search(r"points higher for \w+ than for \w+, 95% CI \[", prose)

    others = several.tables["effects"].query("not primary and p.notna()").to_dict("records")
    _, *rows = rows_of(exported(several, "other-tests"))
    assert len(rows) == len(others) >= 9
    for cells, row in zip(
        sorted(rows, key=lambda it: it[1]), sorted(others, key=lambda it: it["model"]), strict=True
    ):
        shown = NUMBER.findall(" ".join(cells[3:5]))
        assert all(map(shows, shown, scaled(row, "estimate", "ci_low", "ci_high")))
        assert cells[1].startswith(row["model"]) and " | ".join(cells) in exported(
            several, "supplement"
        )


def test_the_supplement_has_the_coders_the_prompts_and_the_stimuli(several):
    supplement, given = exported(several, "supplement"), several.context.study
    words = " ".join(supplement.split())
    texts = [story.text for story in given.stories.values()]
    texts += [it for design in given.experiments.values() for it in design.prompt_texts().values()]
    texts += [it.text for it in given.experiments["frames"].wordings]
    assert [it for it in texts if " ".join(it.split()) not in words] == []
    assert "Agreement between coders" in supplement and "Table S1. Other tests" in supplement
    assert "Agreement between coders" not in exported(several, "results")


def test_the_methods_give_power_counterbalancing_top_ups_and_wrappers(several):
    methods = exported(several, "methods")
    assert re.search(r"before the plan was locked.*power was \d+%.* 15 percentage points", methods)
    for said in (
        "96 of the 96 tagged events had one tag in one version",
        "wrapper, which is an opening remark or a closing offer",
        "was not topped up",
        "| ravi-a | 12 negative, 12 positive, 2 untagged | 289 | 26 |",
        "| Mood | For each text and condition | 3 chains of 2 steps |",
    ):
        assert said in methods


def test_tables_and_figures_are_numbered_in_the_order_in_which_they_are_cited(study):
    parts = [exported(study, name) for name in ("methods", "results")]
    for kind in ("Table", "Figure"):
        printed = [int(it) for part in parts for it in re.findall(rf"(?m)^{kind} (\d+)$", part)]
        prose = " ".join(re.split(r"(?m)^Table \d+$", it)[0] for it in parts)
        cited = re.findall(rf"{kind}s? (\d+)(?: (?:and|to) (\d+))?", prose)
        order = [n for first, last in cited for n in range(int(first), int(last or first) + 1)]
        assert printed == [*dict.fromkeys(order)] == [*range(1, len(printed) + 1)] != []


def test_no_document_advises_its_author_or_has_a_row_of_dashes(study):
    advice = r"would settle|retold (sheets|run|power|lock)|Go by|more decisions|Have a person"
    for path in (study.results / "exports").glob("*.md"):
        written = exported(study, path.stem)
        assert not re.findall(advice, written), path.name
        assert not any(w.MISSING in cells or not any(cells) for cells in rows_of(written))
    assert not re.search(r"(<td[^>]*>–</td>){5}", (study.results / "report.html").read_text())


def test_each_document_is_in_each_format(several):
    for name in DOCUMENTS:
        word = docx.Document(several.results / f"exports/{name}.docx")
        tables = len(re.findall(r"(?m)^Table S?\d+$", exported(several, name)))
        latex = (several.results / f"exports/{name}.tex").read_text()
        assert len(word.tables) == tables == latex.count(r"\label{tab:")


def test_the_checklist_answers_every_item_and_marks_its_gaps(several):
    written = exported(several, "checklist")
    answers = dict(re.findall(r"(?s)## (\w\.\d) [^\n]*\n\n(.+?)(?=\n#)", written))
    assert " ".join(answers) == ITEMS
    assert "The human coder “ann” made" in answers["E.1"] and "fresh conversation" in answers["B.5"]
    assert several.context.registration.digest in answers["F.1"]
    assert all("[AUTHOR TO COMPLETE: " in answers[it] for it in ("B.4", "D.1", "F.1", "G.1"))
    paragraphs = docx.Document(several.results / "exports/checklist.docx").paragraphs
    marked = [run.text for it in paragraphs for run in it.runs if run.font.highlight_color]
    assert marked == re.findall(r"\[AUTHOR TO COMPLETE: .*\]", written)


def test_the_checklist_claims_only_what_the_run_shows(finished):
    mood, given = finished.only("mood"), finished.context.study
    model = Model("openai", "gpt-x", settings={"parameters": {"tools": ["search"]}})
    study = msgspec.structs.replace(mood.context.study, models=given.models | {"plain": model})
    talk = '[{"role":"system","content":"a"},{"role":"assistant","content":"b"}]'
    changed = mood.with_context(study=study, sent={}).with_values(
        "prompts", "key != ''", conversation=talk
    )
    before, after = (markdown(checklist(it.run()), "") for it in (mood, changed))
    for said in ("No call offered tools", "no system message", "fresh conv", "no text to an out"):
        assert said in before and said not in after
    assert "API at api.openai.com" in after
    assert any("gpt-x" in it.request for it in checklist(changed.run()) if isinstance(it, Gap))


def test_a_row_with_no_values_becomes_a_note_and_advice_leaves_its_footnote():
    rows = [
        {"name": "a", "value": None, "status": "skipped", "note": "It needs R."},
        {"name": "b", "value": "1", "status": "ok", "note": f"{w.SETTLE}Ask again. Then wait."},
        {"name": "c", "value": "2", "status": "ok", "note": "It is small. Run `retold power`."},
    ]
    values = {"Value": text("value"), "Never": lambda _: w.MISSING}
    shown = tidied(tabulate("t", "T", rows, {"Name": text("name")}, values))
    assert shown.rows == [["b", "1", "ok [1]"], ["c", "2", "ok [2]"]]
    printed = for_paper(shown)
    assert printed.rows == [["b", "1", ""], ["c", "2", "[1]"]]
    assert printed.notes == ["1 row with no values is left out. It needs R.", "[1] It is small."]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from([None, "1"]), st.sampled_from(["", "A.", "B.", "Set it."])))
)
def test_every_mark_has_its_footnote_and_every_value_stays(given_rows):
    rows = [{"value": value, "note": note, "status": "ok"} for value, note in given_rows]
    table = for_paper(tidied(tabulate("t", "T", rows, {}, {"Value": text("value")})))
    notes = dict(it.split(" ", 1) for it in table.notes if it.startswith("["))
    kept = [note.replace("Set it.", "") for value, note in given_rows if value]
    assert [notes.get(row[-1], "") for row in table.rows] == kept and set(notes.values()) <= {*kept}


def test_one_step_has_one_command(finished):
    page = re.sub(r"<[^>]+>", "", (finished.results / "report.html").read_text())
    commands = re.findall(r"retold sheets export(?: --\w+(?: \w+)?)*", page)
    assert len(commands) > 2 and len(set(commands)) == 1
    other = "Check more with `retold sheets export --replies 100`."
    assert as_in_steps(other, [f"`{commands[0]}`"]) == other


def test_a_sentence_says_where_length_settles(several):
    row = several.tables["attractors"].query("method == 'instrument'").iloc[0].to_dict()
    row |= {"status": "ok", "position": 42.0, "position_low": 30.0, "position_high": 50.0}
    (*_, kind) = (
        it
        for it in several.with_tables(attractors=[row]).run().kinds
        if it.sections.get("trajectories")
    )
    for said in (kind.overview(), kind.experiment_text("mood")):
        assert "“words” settles at about 42.00 words, 95% CI [30.00, 50.00]" in " ".join(said)


def test_the_preregistration_speaks_only_of_its_own_kinds(several, tmp_path):
    def plan(folder):
        return (folder / "preregistration.md").read_text().partition("Versions:")[0]

    assert not re.findall(r"(?i)judge|selection|other kind", plan(several.results.parent))
    assert "The method `propositions` decides" in plan(several.results.parent)
    survey(tmp_path, {"a": {"backend": "simulated"}}, items(3)).here("lock")
    assert not re.findall(r"(?i)\b(judge|selection|chain|coder?|proposition)s?\b", plan(tmp_path))
