import csv
import io
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.errors import RetoldError
from retold.kinds.judge.questions import read_answers, read_questions
from retold.reading.numbers import decimal_mark, settle_number
from retold.reading.tables import read_table
from retold.reading.values import is_placeholder, parse_mark, parse_whole_number
from support.office import lines_of, refusal, write, write_workbook

HEADER = ["id", "text", "tags"]
BODY = [["1", "Zoë ran; then, “late”, she sat.", "a|b"], ["2", 'He said "no".\nTwice.', ""]]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def as_csv(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **options}).writerows(rows)
    return stream.getvalue()


def read(path):
    return [[row[name] for name in HEADER] for row in read_table(path, HEADER, ["gloss"])]


CLEAN = as_csv([HEADER, *BODY])
LABELS = ["Your number", "What happened?", "Kind"]
IMPORT_IDS = [f'{{"ImportId":"QID{n}","timeZone":"Z"}}' for n in range(3)]
FORMS = {
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "qualtrics": as_csv([HEADER, LABELS, IMPORT_IDS, *BODY]),
    "qualtrics without labels": as_csv([HEADER, IMPORT_IDS, *BODY]),
    "qualtrics labels as header": as_csv([["Q1", "Q2", "Q3"], HEADER, IMPORT_IDS, *BODY]),
    "qualtrics without import ids": as_csv(
        [[*HEADER, "StartDate"], [*LABELS, "Start Date"], *([*row, "2025"] for row in BODY)]
    ),
    "qualtrics joined": as_csv([r for row in BODY for r in (HEADER, LABELS, IMPORT_IDS, row)]),
    "surveymonkey": as_csv([HEADER, ["", "Open-Ended Response", "Response"], *BODY]),
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": as_csv([HEADER, *BODY], delimiter="\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "semicolons": as_csv([HEADER, *BODY], delimiter=";"),
    "bars": as_csv([HEADER, *BODY], delimiter="|"),
    "sep line": "sep=;\n" + as_csv([HEADER, *BODY], delimiter=";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "all quoted": as_csv([HEADER, *BODY], quoting=csv.QUOTE_ALL),
    "header case": as_csv([[" ID", "Text ", "TAGS:"], *BODY]),
    "title": '"My" study; text, 2024\n\n' + CLEAN,
    "empty rows": as_csv([[], HEADER, ["", "", ""], BODY[0], [" "], BODY[1], []]),
    "spaces in cells": as_csv([[f" {cell} " for cell in row] for row in [HEADER, *BODY]]),
    "spaces round quotes": CLEAN.replace('1,"', '1 , "').replace('.",', '." , '),
    "trailing delimiter": as_csv([[*row, ""] for row in [HEADER, *BODY]]),
    "trailing delimiter in the body": as_csv([HEADER, *([*row, ""] for row in BODY)]),
    "index column": as_csv([["", *HEADER], ["0", *BODY[0]], ["1", *BODY[1]]]),
    "other order": as_csv([row[::-1] for row in [HEADER, *BODY]]),
    "short row": as_csv([HEADER, BODY[0], BODY[1][:2]]),
    "joined files": as_csv([HEADER, BODY[0], HEADER, BODY[1]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_rows(tmp_path, form):
    assert read(write(tmp_path / "a.csv", FORMS[form])) == BODY


def test_a_workbook_gives_the_clean_rows(tmp_path):
    table = [["Title"], [], [None, "ID", "Text", "Tags"], [None, 1.0, *BODY[0][1:]], []]
    path = write_workbook(tmp_path / "a.xlsx", [["Notes"]], [*table, [None, 2, *BODY[1][1:]]])
    assert read(path) == BODY
    assert [row.line for row in read_table(path, HEADER)] == [4, 6]


def test_rows_know_their_line_and_every_column(tmp_path):
    path = write(tmp_path / "a.csv", 'Title\nMy Note,Question\n"a\nb",c\n\nd,e\n')
    rows = read_table(path, ["text"], ["gloss"], {"question": "text"})
    assert [(row.line, row["gloss"]) for row in rows] == [(3, ""), (6, "")]
    assert list(rows[1].cells.items()) == [("My Note", "d"), ("text", "e")]


def test_a_proper_name_wins_over_an_alias(tmp_path):
    path = write(tmp_path / "a.csv", "question,text\n7,Why?\n")
    assert read_table(path, ["text"], aliases={"question": "text"})[0]["text"] == "Why?"


@pytest.mark.parametrize(
    ("content", "cause", "lines"),
    [
        ("id,txet,tags\n1,a,b", "Did you mean 'text'", [1]),
        ("id,text,tags,glos\n1,a,b,c", "Did you mean 'gloss'", [1]),
        ("Title\nid,text\n1,a", "'tags' is missing", [2]),
        ("id,text,Text,tags\n1,a,b,c", "appears twice", [1]),
        ("id,text,tags\n1,Well, no,a\n2,b,c\n3,Yes, sir,\n", "split a cell", [2, 4]),
        ('id,text,tags\n1,a,b\n2,"open,c\n3,d,e', "never closed", [3]),
        ('id,text,tags\n1,"Stop" she said,b', "more text after it", [2]),
        ("", "no table", [None]),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, content, cause, lines):
    error = refusal(read, write(tmp_path / "a.csv", content))
    assert cause in str(error)
    assert lines_of(error) == lines


def test_a_flood_of_problems_is_cut_short(tmp_path):
    error = refusal(read, write(tmp_path / "a.csv", "id,text,tags\n" + "1,a,b,c\n" * 1050))
    assert len(error.problems) == 51
    assert "1,000 more" in str(error)


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [HEADER, [1, "a", "x"], [2, "b"], [3, "c"]])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("C2:C3")
    book.save(path)
    assert [row[2] for row in read(path)] == ["x", "x", ""]


def test_cells_without_a_value_are_not_read_as_blank(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [HEADER, [1, "a", "=A1"], [2, "#NAME?", "b"]])
    error = refusal(read, path)
    assert sorted(lines_of(error)) == [2, 3]
    assert "never calculated" in str(error)


def test_two_sheets_with_the_table_are_refused_unless_one_is_hidden(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [HEADER, *BODY], [HEADER, BODY[0]])
    assert "each hold" in str(refusal(read, path))
    book = openpyxl.load_workbook(path)
    book.worksheets[1].sheet_state = "hidden"
    book.save(path)
    assert read(path) == BODY


def test_a_workbook_that_unpacks_to_too_much_is_refused(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [HEADER])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 6_000_000)
    assert "unpacks to more" in str(refusal(read_table, path, HEADER, max_bytes=1_000_000))


def test_a_cut_workbook_is_refused(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [HEADER])
    assert "damaged" in str(refusal(read, write(path, path.read_bytes()[:900])))


@seeded
@given(
    rows=st.lists(st.lists(st.text('ab ,;\t|"\né語ж'), min_size=2, max_size=2), max_size=4),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives(tmp_path_factory, rows, delimiter, encoding):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    content = as_csv([HEADER, *rows], delimiter=delimiter).encode(encoding)
    path = write(tmp_path_factory.getbasetemp() / "any.csv", content)
    assert read(path) == [[cell.strip() for cell in row] for row in rows]


@seeded
@given(st.binary(max_size=60), st.sampled_from([b"", b"id,text,tags\n", b"PK\x03\x04"]))
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, tail, head):
    rows = []
    with suppress(RetoldError):
        rows = read(write(tmp_path_factory.getbasetemp() / "bytes.csv", head + tail))
    assert all(len(row) == 3 for row in rows)


def test_marks():
    assert {parse_mark(text) for text in ("1", "1.0", "X", " Yes", "TRUE", "WAHR", "✓")} == {True}
    assert {parse_mark(text) for text in ("0", "0,0", "no", "N", "False")} == {False}
    assert {parse_mark(text) for text in ("", "NA", "nan")} == {None}
    for text in ("2", "0.5", "?", "-", "maybe"):
        assert "neither yes nor no" in str(refusal(parse_mark, text))


def test_whole_numbers():
    forms = ("12", "12.0", "12,00", "+12", "１２", "1.2E+01")
    assert {parse_whole_number(text, "step") for text in forms} == {12}
    for text in ("", "0", "-1", "1.5", "1.000", "1,200", "inf", "1e99", "about 1"):
        assert "whole number" in str(refusal(parse_whole_number, text, "step", minimum=1))


@pytest.mark.parametrize(
    ("name", "text"),
    [("transcripts.csv", "The wheel broke."), ("questions.csv", "Why is snow white?")],
)
def test_a_qualtrics_export_has_only_its_answers(name, text):
    path = Path(__file__).parents[1] / "cases/10-survey-header-rows" / name
    assert [row["text"] for row in read_table(path, ["text"])] == [text]


def test_placeholders_for_a_missing_retelling():
    missing = "NA|n/a|NaN|NULL|None|#N/A|#NAME?|#DIV/0!|#WERT!|#¡VALOR!|####|.|—|-99|[no response]"
    assert [text for text in missing.split("|") if not is_placeholder(text)] == []
    told = ("Nan left.", "None survived.", "#metoo!", "3", "猫", "The dog is missing")
    assert [text for text in told if is_placeholder(text)] == []


@seeded
@given(st.integers(-(10**11), 10**11), st.sampled_from([".,", ",.", ", ", ".'"]), st.booleans())
def test_a_number_is_read_rightly_or_refused(thousandths, marks, trimmed):
    cell = f"{thousandths / 1000:,.3f}"
    cell = cell.rstrip("0").rstrip(".") if trimmed else cell
    cell = cell.translate(str.maketrans(".,", marks))
    assert settle_number(cell, marks[0], ";", "") == thousandths / 1000
    with suppress(RetoldError):
        assert settle_number(cell, decimal_mark([cell]), ";", "") == thousandths / 1000


def test_a_judges_tables_are_read_as_shown_and_have_one_column_for_each_meaning(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [["id", "answer"], [1, 0.4]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format, book.active["B2"].number_format = "0.00", "0%"
    book.save(path)
    assert read_answers(path).recorded == {"1": "40%"}
    for content in ("id,text,answer\n1,Why?,Because.", "id,question_id,answer\n1,81,Because."):
        assert "both mean" in str(refusal(read_answers, write(tmp_path / "a.csv", content)))
    path = write(tmp_path / "a.csv", "id,question,human\n1,Why?,-1")
    assert "'-1' is not known" in str(refusal(read_questions, path))
