"""A survey's sheets mean what they show: its items, its names, and people's answers."""

import datetime
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from retold.kinds.survey import sheets
from retold.kinds.survey.calls import item_prompt
from retold.kinds.survey.design import AnswerKind, SurveyExperiment, Wording
from retold.kinds.survey.recorded import cell_value, read_recorded
from retold.kinds.survey.tasks import task_for
from retold.study.load import load_study
from support.office import lines_of, refusal, write, write_workbook
from support.surveys import items, survey, tables_of, write_rows

CASES = Path(__file__).parents[2] / "cases"
NUMBER, RATING = AnswerKind("number"), AnswerKind("rating", lowest=1, highest=7)
VAN = Wording("van", "bad", "Wen bought 2 vans.")
PEOPLE = {"backend": "recorded", "transcripts": "people.csv"}
ITEMS = ["item", "version", "text", "option_a", "option_b"]


def cases(folder):
    lines = (CASES / folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def read_wordings(path, labels):
    return sheets.read_wordings(path, AnswerKind("choice", tuple(labels)) if labels else NUMBER)


def recorded(path, kind, wording=VAN, **declared):
    return read_recorded(path, SurveyExperiment((wording,), (), 1, kind), declared).answers


def values(path, kind=NUMBER, wording=VAN, **declared):
    answers = recorded(path, kind, wording, **declared)
    found = [cell_value(it.text, kind, declared.get("missing")) for it in answers]
    return [None if isinstance(it, str) else it for it in found]


def column(folder, cells, separator=","):
    rows = [("item", "version", "answer"), *(("van", "bad", f'"{it}"') for it in cells.split("|"))]
    return write(folder / "people.csv", "".join(separator.join(row) + "\n" for row in rows))


def formatted(path, header, start, cells):
    """A workbook whose one row ends with these values, each in its number format."""
    book = openpyxl.load_workbook(write_workbook(path, [header, start]))
    for place, (value, code) in enumerate(cells, len(start) + 1):
        book.active.cell(2, place, value).number_format = code
    book.save(path)
    return path


def orders(text, options, labels="ABCD"):
    wording = Wording("i", "v", text, tuple(options))
    kind = AnswerKind("choice", tuple(labels))
    design = SurveyExperiment((wording,), (), 12, kind, counterbalance=True, pins_options=True)
    return {item_prompt("{options}", task_for(design, wording, n)) for n in range(1, 13)}


def test_options_that_name_places_keep_their_meaning():
    above, both = cases("27-options-that-name-places")
    assert orders(above["text"], above["options"]) == {
        "A. A torch\nB. A map\nC. None of the above",
        "A. A map\nB. A torch\nC. None of the above",
    }
    assert orders(both["text"], both["options"]) == {
        "A. The driver\nB. The mechanic\nC. Both A and B"
    }


@pytest.mark.parametrize(
    ("lasts", "count"),
    [
        ("All of these.|Neither|Both|Other (say which)|Keine der genannten|Both are right", 2),
        ("(a) and (b)|A or B, equally|Only B|Same as A|The first two|The latter|Option a", 1),
        ("Above average|40 or above|All of them will die|A 1/3 chance|Both parents pay", 3),
    ],
)
def test_an_option_moves_unless_it_speaks_of_others(lasts, count):
    for last in lasts.split("|"):
        assert len(orders("Answer A, B or C.", ["Tea", "Milk", last])) == count, last


def test_options_stay_where_the_text_names_their_labels():
    assert len(orders("Plan A is safe, and plan B is not.", ["The safe one", "The other"])) == 1
    assert len(orders("Who?", ["Ann", "Bo", "1 and 2"], "123")) == 1
    assert len(orders("How long?", ["1 week", "2 weeks", "3 weeks"], "123")) == 3


def test_an_option_whose_text_is_anothers_label_is_refused(tmp_path):
    (case,) = cases("28-option-text-is-a-label")
    header = [*ITEMS[:3], "option_1", "option_2", "option_3"]
    rows = [["i", "v", case["text"], *it] for it in (case["labels"], case["options"])]
    write_rows(tmp_path / "a.csv", [header, rows[0], ["j", *rows[1][1:]]])
    error = refusal(read_wordings, tmp_path / "a.csv", case["labels"])
    assert "label of one option, and the text of another" in str(error)
    assert lines_of(error) == [3]


def test_options_are_counterbalanced_by_default_where_they_can_move(tmp_path):
    def moving(rows, **settings):
        survey(tmp_path, {"lab": {"backend": "simulated"}}, rows, **settings)
        design = load_study(tmp_path).study.experiments["frames"]
        return [design.moving(it) for it in design.wordings]

    rows = [*items(1), ("j", "gain", "A: stay. B: go.", "", "")]
    assert moving(rows) == [2, 2, 1]
    assert moving(rows, counterbalance=False) == [1, 1, 1]


def test_cells_are_read_as_excel_shows_them():
    folder = CASES / "29-excel-shown-values"
    right = json.loads((folder / "right.json").read_text())
    wordings = read_wordings(folder / "items.xlsx", "AB")
    assert [list(it.options) for it in wordings] == right["items.xlsx"]["options"]
    assert values(folder / "people.xlsx", wording=wordings[0]) == right["people.xlsx"]["numbers"]


@pytest.mark.parametrize(
    ("value", "code", "shown", "number"),
    [
        (0.25, "0%", "25%", 25),
        (1200.5, '"$"#,##0.00', "$1,200.50", 1200.5),
        (5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$5.00", 5),
        (40, '0"%"', "40%", 40),
        (2.6, "0", "3", 2.6),
        (1.375, "General", "1.375", 1.375),
        (7, "000", "007", 7),
        (True, "General", "TRUE", None),
        (datetime.time(9, 30), "h:mm", "9:30", None),
        (datetime.timedelta(hours=50, minutes=50), "[h]:mm", "50:50", None),
        (datetime.date(2026, 5, 7), "[$-409]mmmm d, yyyy", "May 7, 2026", None),
    ],
)
def test_a_model_gets_what_is_shown_and_a_number_stays_exact(tmp_path, value, code, shown, number):
    path = formatted(tmp_path / "a.xlsx", ITEMS, ["i", "v", "Which?", "No"], [(value, code)])
    assert read_wordings(path, "AB")[0].options == ("No", shown)
    header = ["item", "version", "answer"]
    assert values(formatted(path, header, ["van", "bad"], [(value, code)])) == [number]


@pytest.mark.parametrize("code", ["d-mmm", "mm-dd-yy", "mmm-yy", "[$-407]d. mmmm"])
def test_a_date_that_excel_made_is_refused(tmp_path, code):
    cell = (datetime.date(2026, 1, 2), code)
    path = formatted(tmp_path / "a.xlsx", ITEMS, ["i", "v", "How often?", "Never"], [cell])
    assert "a.xlsx:2: The 'option_b' cell holds the date" in str(refusal(read_wordings, path, "AB"))


@pytest.mark.parametrize("date", ["02-Jan", "Oct-20", "02. Mrz"])
def test_such_a_date_is_known_in_a_csv_file_too(tmp_path, date):
    write_rows(tmp_path / "a.csv", [ITEMS, ["i", "v", "How often?", "Never", date]])
    assert lines_of(refusal(read_wordings, tmp_path / "a.csv", "AB")) == [2]
    path = column(tmp_path, f"5|{date}")
    assert values(path, RATING) == values(path) == [5, None]
    assert lines_of(refusal(values, path, AnswerKind("choice", ("5", "1-2")))) == [3]


@pytest.mark.parametrize(
    ("declared", "estimate", "invalid"),
    [({}, 0, 5), ({"missing": [-99]}, 0, 5), ({"missing": []}, 299.5, 0)],
)
def test_minus_99_is_missing_unless_it_is_declared_real(tmp_path, declared, estimate, invalid):
    contrasts = {"rent": {"focal": ["high"], "reference": ["low"]}}
    survey(tmp_path, {"people": PEOPLE | declared}, [], answer="number", contrasts=contrasts)
    shutil.copytree(CASES / "30-missing-value-codes", tmp_path, dirs_exist_ok=True)
    tables = tables_of(tmp_path)
    assert tables["effects"].query("primary")["estimate"].tolist() == [estimate]
    assert (~tables["answers"]["valid"]).sum() == invalid


@pytest.mark.parametrize("cells", ["40|55|999", "4|0|-9", "4|5|-1", "20|31|99", "-120|30|-99.00"])
def test_a_number_that_may_be_a_code_must_be_declared(tmp_path, cells):
    path, numbers = column(tmp_path, cells), [float(it) for it in cells.split("|")]
    error = refusal(values, path)
    assert f"`missing: [{numbers[2]:g}]`" in str(error)
    assert lines_of(error) == [4]
    assert values(path, missing=[]) == numbers
    assert values(path, missing=[numbers[2]]) == [*numbers[:2], None]


@pytest.mark.parametrize(
    ("cells", "separator", "right"),
    [
        ("0,125|2,375", ";", [0.125, 2.375]),
        ("1.200|2,5|1.200,50 €", ";", [1200, 2.5, 1200.5]),
        ("1.200|2.5", ";", [1.2, 2.5]),
        ("1,200|2.375|$1,275.50", ",", [1200, 2.375, 1275.5]),
        ("1e+05|1,5E+03|−12|1 200|40%", "\t", [100000, 1500, -12, 1200, 40]),
        ("-99|-999|-99.0|9:30|5/7/2026", ",", [None] * 5),
        ("950|999|1020|99", ",", [950, 999, 1020, 99]),
        ("-3|-1|２．５", ",", [-3, -1, 2.5]),
    ],
)
def test_peoples_numbers_are_settled_by_their_table(tmp_path, cells, separator, right):
    assert values(column(tmp_path, cells, separator)) == right


@pytest.mark.parametrize(
    ("cells", "separator"),
    [("1.200|950", ";"), ("1.200|950", ","), ("2,375|950", ","), ("1.200|2,5|2.5", ";")],
)
def test_a_mark_that_could_be_either_must_be_declared(tmp_path, cells, separator):
    path = column(tmp_path, cells, separator)
    assert lines_of(refusal(values, path)) == [2]
    both = {values(path, decimal=mark)[0] for mark in ("point", "comma")}
    assert max(both) == 1000 * min(both)


def test_a_cell_that_would_be_misread_as_a_reply_is_refused(tmp_path):
    path = column(tmp_path, "2,5|1.200 Euro|(12,50 €)|4-", ";")
    assert lines_of(refusal(values, path)) == [3, 4, 5]


def test_case_and_a_last_period_make_no_other_name(tmp_path):
    write_rows(tmp_path / "a.csv", [ITEMS[:3], ("i", "gain", "One."), ("j", "Gain.", "Two.")])
    assert [it.version for it in read_wordings(tmp_path / "a.csv", ())] == ["gain", "gain"]


def test_a_rating_outside_its_scale_is_invalid(tmp_path):
    assert values(column(tmp_path, "0|7|9|-99|3,0", ";"), RATING) == [None, 7, None, None, 3]


@pytest.mark.parametrize("case", cases("31-names-that-yaml-changes"))
def test_names_in_the_config_keep_their_spelling(tmp_path, case):
    rows = [("i", version, f"As {version}.") for version in case["versions"]]
    write_rows(tmp_path / "items.csv", [ITEMS[:3], *rows])
    contrast = "focal: [{focal}], reference: [{reference}], outcome: {outcome}".format(**case)
    write(
        tmp_path / "config/config.yaml",
        "name: s\nmodels: {lab: {backend: simulated}}\nexperiments:\n  s:\n    kind: survey\n"
        f"    items: items.csv\n    answer: {case['answer']}\n    contrasts: {{c: {{{contrast}}}}}",
    )
    design = load_study(tmp_path).study.experiments["s"]
    found = design.contrasts["c"]
    assert [*found.focal, *found.reference] == case["versions"]
    assert found.outcome == (case["outcome"],) == design.answer.labels[:1]


@pytest.mark.parametrize("names", ["-10|0|10|+10", "CS|CS-|CS+", "loss -5|loss 5", "+|-", "PA|NA"])
def test_a_sign_makes_another_name(tmp_path, names):
    names = names.split("|")
    write_rows(tmp_path / "a.csv", [ITEMS[:3], *(("i", name, "Text.") for name in names)])
    assert [it.version for it in read_wordings(tmp_path / "a.csv", ())] == names


def test_labels_that_differ_by_a_sign_have_their_own_columns(tmp_path):
    path = write(tmp_path / "a.csv", "item,version,text,option_1,option_-1\ni,v,Which?,Up,Down\n")
    assert read_wordings(path, ["-1", "1"])[0].options == ("Down", "Up")


def test_na_is_an_option_except_where_r_pads_a_row_with_it(tmp_path):
    (wording,) = read_wordings(CASES / "39-option-taken-for-missing/items.csv", "AB")
    assert wording.options == ("EU", "NA")
    write_rows(tmp_path / "a.csv", [[*ITEMS, "option_c"], ["i", "v", "Where?", "EU", "US", "NA"]])
    assert "taken for a missing value" in str(refusal(read_wordings, tmp_path / "a.csv", "ABC"))
    path, kind = column(tmp_path, "NA"), AnswerKind("choice", ("EU", "NA"))
    assert "`missing: [NA]`" in str(refusal(values, path, kind))
    assert recorded(path, kind, missing=[])[0].text == "NA"


def test_the_cases_of_items_and_answers(tmp_path):
    files = [
        write(tmp_path / f"{number}.csv", case.get("file", ""))
        for number, case in enumerate(cases("44-tables-of-items-and-answers"))
    ]
    versions = [[it.version for it in read_wordings(path, ())] for path in files[:2]]
    assert versions == [["-10", "0", "10", "0"], ["-1", "1"]]
    assert "both mean 'text'" in str(refusal(read_wordings, files[2], ()))
    assert [values(files[at]) for at in (4, 5, 7, 8)] == [[6], [0.125, 2.375], [None] * 2, [1e5]]
    assert "could mean 1.2 or 1200" in str(refusal(values, files[6]))
    assert values(files[9], RATING) == [None]


def test_the_answer_is_never_taken_from_another_column(tmp_path):
    def read(header, cells):
        return values(write(tmp_path / "a.csv", f"item,version,{header}\nvan,bad,{cells}\n"))

    assert read("text,response", f"{VAN.text},6") == read("answer,value", "6,6") == [6]
    assert "item's own text" in str(refusal(read, "text,wisdom", f"{VAN.text},6"))
    assert "both mean 'answer'" in str(refusal(read, "answer,response", "5,6"))


@pytest.mark.parametrize("name", ["participant", "Subject ID", "PROLIFIC_PID", "ResponseId"])
def test_people_are_known_by_their_column(tmp_path, name):
    survey(tmp_path, {"people": PEOPLE}, items(1))
    rows = [("item", "version", "answer", name), ("i0", "gain", "A", 7.0), ("i0", "loss", "B", "x")]
    write_rows(tmp_path / "people.csv", rows)
    answers = load_study(tmp_path).study.experiments["frames"].recorded["people"]
    assert [it.participant for it in answers] == ["7", "x"]
