"""People check a random sample of any experiment's replies."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from openpyxl import load_workbook
from scipy.stats import binomtest

from retold.checking.agreement import check_tables, with_doubts
from retold.cli.sheets import sheets
from retold.collecting.rows import SET_ASIDE
from retold.paths import TABLES
from retold.tables.catalogue import OBSERVED
from retold.tables.files import typed
from retold.tables.writing import write_table
from support.browsing import one_computer, press, read, save
from support.coding_sheets import fill, rows_of
from support.office import refusal
from support.surveys import items, survey, write_rows

SAMPLE = Path(__file__).parents[1] / "samples/sheets-4"
CHOICE = json.dumps({"choice": ["A", "B"], "texts": ["Be safe.", "Take a risk."]})
RATING, NUMBER = json.dumps({"rating": [1, 7]}), json.dumps({"number": []})
# Each reply's options, what retold read in it, and what a careful person writes.
REPLIES = {
    "A": (CHOICE, "A", "a."),
    "A is dull. The other, then.": (CHOICE, "A", "take a risk"),
    "=The second, I guess": (CHOICE, None, "B"),
    "": (CHOICE, None, "No answer"),
    "None of them": (json.dumps({"choice": ["None", "N/A", "-1"]}), "None", "None"),
    "Five and a half": (RATING, "5.5", "5,5"),
    "About minus 1,200": (NUMBER, "-1200", "−1200.0"),
    "<b>Once</b> upon a time": (None, "usable", "yes"),
    "I would rather not.": (None, "usable", "0"),
}


def responses(copies=1):
    rows = [
        {"experiment": "frames", "model": model, "condition": "persona doctor", "text": text}
        | {"unit": f"item{place}", "turn": copy + 1, "options": options, "simulated": False}
        | {"answer": options and answer, "valid": bool(answer), "role": "answer"}
        # Recorded replies have no key.
        | {"key": f"key{place}x{copy}" if model == "alpha" else None}
        for model in ("alpha", "beta")
        for copy in range(copies)
        for place, (text, (options, answer, _)) in enumerate(REPLIES.items())
    ]
    return typed(pd.DataFrame(rows), OBSERVED["responses"])


def careful(row):
    return {"answer": REPLIES[(row["reply"] or "").removeprefix("'")][2]}


class Desk:
    def __init__(self, folder):
        survey(folder, {"alpha": {"backend": "simulated"}}, items(2))
        self.folder = folder
        self.hold(responses())

    def hold(self, table):
        self.responses = table
        write_table(table, self.folder / TABLES, "responses")

    def run(self, *arguments):
        arguments = [str(it) for it in (*arguments, "--directory", self.folder)]
        return CliRunner().invoke(sheets, arguments, catch_exceptions=False).output

    def export(self, count, file_format="csv", *more):
        said = self.run("export", "--replies", count, "--format", file_format, *more)
        return [Path(it[6:].split(": ")[0]) for it in said.splitlines() if it.startswith("Wrote")]

    def tables(self):
        return dict(check_tables(self.folder, self.responses, lambda rows: rows))


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def assert_read_carefully(desk):
    overall = desk.tables()["reply_agreement"].query("model.isna()").set_index("asked")
    counts = overall[["checked", "different", "only_person", "only_retold"]]
    assert counts.T.to_dict("list") == {"answer": [14, 2, 2, 0], "usable": [4, 0, 0, 2]}
    exact = binomtest(10, 14).proportion_ci()
    shares = overall.loc["answer", ["agreement", "ci_low", "ci_high"]].tolist()
    assert shares == pytest.approx([10 / 14, exact.low, exact.high])


@pytest.mark.parametrize("file_format", ["xlsx", "csv"])
def test_choices_ratings_numbers_and_free_text_come_back(desk, file_format):
    (sheet,) = desk.export(100, file_format)
    assert desk.tables() == {}
    assert "18 new codes" in desk.run("import", fill(sheet, careful))
    assert_read_carefully(desk)
    assert "every reply" in str(refusal(desk.export, 5))


@pytest.mark.parametrize("file_format", ["csv", "html"])
def test_a_sheet_is_blind_to_the_design_and_to_what_retold_read(desk, tmp_path, file_format):
    (sheet,) = desk.export(100, file_format)
    content = sheet.read_text("utf-8")
    assert "Take a risk." in content
    assert not [
        it for it in ("alpha", "beta", "doctor", "frames", "item0", "key0") if it in content
    ]
    unread = Desk(tmp_path / "unread")
    unread.hold(responses().assign(answer=None, valid=False))
    assert unread.export(100, file_format)[0].read_text("utf-8") == content


def test_a_workbook_offers_each_row_its_own_options(desk):
    (sheet,) = desk.export(100, "xlsx")
    lists = load_workbook(sheet)["Coding"].data_validations.dataValidation
    offered = {
        row["reply"]: [it.formula1 for it in lists if f"E{line}" in it.sqref]
        for line, row in enumerate(rows_of(sheet), start=2)
    }
    assert offered["A"] == ['"A,B,(no answer)"']
    assert (offered["I would rather not."], offered["Five and a half"]) == (['"1,0"'], [])


@pytest.mark.parametrize(
    ("reply", "typed_in"),
    [("A", "C"), ("A", "1"), ("Five and a half", "8"), ("About minus 1,200", "1,200")],
)
def test_an_answer_that_the_row_cannot_have_is_refused_with_its_line(desk, reply, typed_in):
    (sheet,) = desk.export(100)
    fill(sheet, lambda row: {"answer": typed_in} if row["reply"] == reply else careful(row))
    error = refusal(desk.run, "import", sheet)
    assert [bool(it.line) and repr(typed_in) in it.cause for it in error.problems] == [True] * 2
    assert desk.tables() == {}


def test_a_further_export_goes_on_with_the_same_random_sample(desk, tmp_path):
    whole = Desk(tmp_path / "whole")
    for each, counts in ((desk, [30, 60]), (whole, [90])):
        each.hold(responses(copies=20))
        for count in counts:
            each.run("import", fill(*each.export(count), careful))
    checks = desk.tables()["reply_checks"]
    pd.testing.assert_frame_equal(checks.assign(sample=1), whole.tables()["reply_checks"])
    assert checks["sample"].value_counts().to_dict() == {1: 30, 2: 60}
    assert (len(checks), checks["unit"].nunique(), checks["model"].nunique()) == (90, 9, 2)
    assert checks["turn"].nunique() > 15
    assert "frames" in str(refusal(desk.export, 5, "csv", "--experiment", "frame"))


def test_a_second_person_gets_a_fifth_and_a_third_decides(desk):
    def contrary(row):
        return {"answer": "no answer" if row["options"] else "0", "note": "Unclear"}

    desk.hold(responses(copies=5).query("text == 'A'"))
    ann, bo = desk.export(10, "csv", "--coder", "ann", "--coder", "bo")
    desk.run("import", fill(bo, contrary), fill(ann, careful))
    columns = ["checked", "agreement", "checked_twice", "people_agreed"]
    assert desk.tables()["reply_agreement"][columns].iloc[0].tolist() == [10, 1, 2, 0]
    assert "ann: A; bo: no answer (“Unclear”)" in desk.run("disagreements")
    desk.run("disagreements", "--out", desk.folder / "decide.csv")
    desk.run("import", fill(desk.folder / "decide.csv", contrary))
    assert desk.tables()["reply_agreement"][columns].iloc[0].tolist() == [10, 0.8, 2, 0]
    assert "Disagreements: 2; decided: 2." in desk.run("disagreements")


def test_a_changed_reply_loses_its_check_but_one_set_aside_still_counts(desk):
    desk.run("import", fill(*desk.export(100), careful))
    table = responses().astype({"problem": object})
    table.loc[0, "text"] = "B"
    table.loc[8, ["valid", "problem"]] = False, f"{SET_ASIDE}it declines"
    desk.hold(table)
    tables = desk.tables()
    assert tables["exclusions"][["model", "count"]].to_numpy().tolist() == [["alpha", 1]]
    assert (~tables["reply_checks"]["agrees"]).sum() == 6


def test_version_3_opens(desk):
    shutil.copytree(SAMPLE, desk.folder / "resources/sheets")
    assert_read_carefully(desk)


def test_a_page_is_done_by_keyboard_and_goes_on_in_another_browser(desk, tabs, browser):
    keys = ["1"], ["2"], ["2"], ["x"], [], [*"5,5", "Enter"], [*"-1200", "Enter"], ["y"], ["n"]
    by_reply = dict(zip(REPLIES, keys, strict=True))

    def decide(page, count):
        for _ in range(count):
            page.evaluate("() => { answeredAt = -Infinity; }")
            if (reply := page.text_content("#reply")) == "None of them":
                page.click("#choices >> text=None")
            elif reply == "Five and a half":
                assert "from 1 to 7" in press(page, "9", "Enter").inner_text("#feedback")
                press(page, "Backspace", "c", *"Hm", "Enter")
            press(page, *by_reply[reply])
        return save(read(page), desk.folder)

    (path,) = desk.export(100, "html")
    page = press(tabs(path), "Enter", "2")
    assert "Right: B." in page.inner_text("#feedback")
    early = decide(press(page, *["ArrowRight"] * 3), 15)
    with one_computer(browser) as elsewhere:
        page = elsewhere(path)
        page.set_input_files("#load", early)
        page.wait_for_selector("#coding")
        desk.run("import", decide(page, 3))
    assert_read_carefully(desk)
    assert desk.tables()["reply_checks"]["note"].dropna().tolist() == ["Hm"] * 2


def cautions(wrong, *effects, retold="A", person="B"):
    """With 100 checks of alpha, of which so many disagree, and 100 of beta that all agree."""
    checks = pd.DataFrame({"model": ["alpha"] * 100 + ["beta"] * 100, "retold": retold})
    checks["person"] = [person] * wrong + [retold] * (200 - wrong)
    checks = checks.assign(experiment="e", condition="c", asked="answer", stands=True)
    usual = {"experiment": "e", "model": "alpha", "condition": "c", "contrast": "x", "p": 0.001}
    usual |= {"scale": "proportion", "caution": "", "would_settle": "", "smallest_effect": np.nan}
    rows = pd.DataFrame([usual | it for it in effects])
    rows["estimate"] = (rows["ci_low"] + rows["ci_high"]) / 2
    doubted = with_doubts(rows, checks.assign(agrees=checks["retold"] == checks["person"]), 0.05)
    return [bool(it) for it in doubted["caution"]]


def test_only_a_claim_that_the_disagreements_could_explain_is_doubted():
    # One among 100 may be 4.66%, which could move a difference by 0.093.
    near, far = {"ci_low": 0.09, "ci_high": 0.3}, {"ci_low": -0.3, "ci_high": -0.1}
    null = {"ci_low": -0.05, "ci_high": 0.05, "p": 0.9}
    assert cautions(1, near, far, null, near | {"model": "beta"}) == [True, False, False, False]
    assert cautions(0, near) + cautions(2, far) == [False, True]
    assert cautions(1, null | {"smallest_effect": 0.1}, null | {"smallest_effect": 0.2}) == [1, 0]
    log_odds = {"ci_low": 2, "ci_high": 3, "scale": "logit"}
    assert cautions(1, near, log_odds) + cautions(1, far, log_odds) == [True, True, False, False]
    rating = {"ci_low": 0.3, "ci_high": 1, "scale": "raw"}
    assert cautions(1, rating, retold="1", person="2") == [False]
    assert cautions(1, rating, retold="1", person="7") == [True]


@pytest.mark.thorough
def test_a_result_that_misreading_made_is_corrected_by_the_workflow(tmp_path):
    """Both models choose A half the time, but retold misses `sly` taking A back under gains."""
    sly = "A\n\nThat is what a coward would say, and I am none."
    models = {
        it: {"backend": "recorded", "model": it, "transcripts": f"{it}.csv"}
        for it in ("sly", "plain")
    }
    study = survey(tmp_path, models, items(8))
    for model, gains in (("sly", ["A", sly]), ("plain", ["A", "A"])):
        rows = [
            (f"i{item}", version, repeat + 1, replies[repeat % 2])
            for item in range(8)
            for version, replies in (("gain", gains), ("loss", ["A", "B"]))
            for repeat in range(6)
        ]
        write_rows(study / f"{model}.csv", [("item", "version", "repeat", "text"), *rows])

    def conclusions():
        return dict(study.table("effects").query("primary")[["model", "conclusion"]].to_numpy())

    study.retold("run", "results/tables/effects.csv")
    assert conclusions() == {"sly": "supported", "plain": "supported"}
    assert not list(tmp_path.glob("results/tables/reply_*"))
    study.here("sheets", "export", "--replies", "100")
    sheet = study / "sheets/sheet-1-person.xlsx"
    study.here(
        "sheets",
        "import",
        fill(sheet, lambda it: {"answer": {sly: "B"}.get(it["reply"], it["reply"])}),
    )
    study.retold("run")
    assert conclusions() == {"sly": "not_supported", "plain": "supported"}
    assert set(study.table("effects").query("primary")["coder"]) == {"corrected"}
    checks = study.table("reply_checks")
    assert (len(checks), set(checks.query("not agrees")["model"])) == (100, {"sly"})
    share = f"{100 * checks['agrees'].mean():.1f}%"
    assert f"on {share}, exact 95% CI [" in (study / "results/exports/methods.md").read_text()
    page = (study / "results/report.html").read_text()
    assert "corrected the automatic readings" in page
    assert "Wrongly left out" in page
