import itertools
import re
import shutil

import pytest

from retold.checking.blinding import Drawn, items_for
from retold.checking.export import Handout, export_items
from retold.checking.folder import open_folder
from retold.checking.locating import Locator
from retold.checking.records import Statement
from retold.checking.returned import import_sheets
from retold.kinds.chain.sheets.additions import read_checks
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.outputs import as_output
from retold.kinds.chain.sheets.questions import SUPPORTED, stories_shown
from support.browsing import code_by_keyboard, one_computer, press, read, save
from support.office import refusal, write
from support.pair_samples import CELL

MARKUP = '</script><img src=x onerror="console.log(1)"> {{ 7 * 7 }} &amp; 😀'
STORY = "😀 Ida missed the ferry. The café was warm, and full of sailors.\n\nIda went home."


def test_the_source_shows_nothing_of_the_design_or_the_machine(desk):
    (path,) = desk.export(30, file_format="html")
    source = path.read_text("utf-8")
    secrets = (
        "alpha trial harbour gloomy cheerful ambiguous p01 chain step lexical probability mood"
    )
    assert [word for word in secrets.split() if word in source] == []
    assert not re.search(r"\d\.\d", source.partition('id="content"')[2])


def test_work_survives_a_closed_tab_and_coders_do_not_mix(desk, tabs):
    ann, bo = desk.export(10, "ann", "bo", file_format="html")
    page = press(tabs(ann), "Enter", "y")
    assert "Right: present" in page.inner_text("#feedback")
    press(page, *["ArrowRight"] * 4, "c", *'=yn, "ß"', "Enter")
    code_by_keyboard(page, 3)
    page.close()

    other = tabs(bo)
    assert "made" not in other.inner_text("#about-name")
    other = tabs(ann)
    assert "ann has made 3 of 10" in other.inner_text("#about-name")
    other.fill("#name", "cy")
    press(other, "Enter", *["ArrowRight"] * 4, "n")
    assert other.inner_text("#count") == "1 of 10 done"

    page = press(tabs(ann), "Enter", "ArrowRight")
    assert page.inner_text("#number") == "Decision 4"
    press(page, *["ArrowLeft"] * 3, "h").wait_for_selector("#start")
    press(page, "Enter")
    assert page.input_value("#note") == '=yn, "ß"'
    summary = import_sheets(
        desk.directory, [save(page, desk.directory), save(other, desk.directory)]
    )
    assert [(it.coder, it.new, it.blank) for it in summary.sheets] == [("ann", 3, 7), ("cy", 1, 9)]
    assert "press Save" in str(refusal(import_sheets, desk.directory, [ann]))


def started(page):
    return press(page, "Enter", *["ArrowRight"] * 4)


def imported(desk, folder, *commands):
    """Ann's marks in the page's order, after each group of files is imported into a copy."""
    shutil.copytree(desk.directory / "resources", folder / "resources")
    for files in commands:
        import_sheets(folder, files)
    stored = open_folder(folder)
    marks = stored.marks("conveyed")["ann"]
    cells = (stored.cell(1, row) for row in items_for(stored.key(1), "ann"))
    return [(marks[it].present, marks[it].choice, marks[it].note) for it in cells]


def test_the_import_has_exactly_the_coders_last_answers(desk, tabs, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("Downloads")
    page = started(tabs(*desk.export(6, file_format="html")))
    page.dblclick("#no", delay=150)
    assert page.inner_text("#count") == "1 of 6 done"
    read(page).dblclick("#yes")
    assert page.inner_text("#count") == "1 of 6 done"
    press(page, "c", *"to be deleted", "Enter", "2")
    read(page).keyboard.type("not sure, any synonym?", delay=30)
    press(page, "Enter", "n", "n")
    assert page.inner_text("#count") == "3 of 6 done"
    early = save(read(page), downloads)
    assert f"{early.name} among your downloads. It lacks 3" in page.inner_text("#saved")

    press(page, *["ArrowLeft"] * 3, "y", "1").fill("#note", "")
    press(page, "Enter", "ArrowRight", "ArrowRight", "c", *"-1 or '=2'", "Enter")
    press(read(page), "n")
    press(read(page), *"Yes and no", "Enter", "y", "3")
    press(read(page), *"synonym", "Enter", "n")
    press(read(page), "ArrowLeft", *"no", "Enter", "ArrowRight")
    assert "out of date" in page.inner_text("#end")
    last = save(page, downloads)
    assert f"All done. Thank you.\n\nAll 6 decisions are in {last.name}" in page.inner_text("#end")

    answers = [
        (True, "negative", ""),
        (True, "positive", ""),
        (False, None, "not sure, any synonym?"),
        (False, None, "-1 or '=2'"),
        (True, "ambiguous", "Yes and no"),
        (False, None, "synonym no"),
    ]
    for one, other in itertools.permutations(sorted(downloads.iterdir())):
        for commands in ([[one, other]], [[one], [other]], [[one], [other], [one]]):
            assert imported(desk, tmp_path_factory.mktemp("copy"), *commands) == answers
    import_sheets(desk.directory, [last])
    assert "A later save has replaced 2" in str(import_sheets(desk.directory, [early]))
    for table in (desk.read(), desk.read(read_sheet_codes)):
        assert set(table["note"].dropna()) == {note for _, _, note in answers if note}


def test_work_is_found_under_another_name_and_goes_on_in_another_browser(desk, tabs, browser):
    (path,) = desk.export(3, file_format="html")
    page = tabs(path)
    page.fill("#name", "Annie")
    press(started(page), "c", *'=a, "b"', "Enter", "n")
    early = save(page, desk.directory)
    press(page, "ArrowLeft", "y", "2")
    later = save(press(read(page), "n"), desk.directory)
    page = tabs(path)
    page.click("text=Go on as Annie: 2 of 3 done")
    assert page.inner_text("#number") == "Decision 3"

    with one_computer(browser) as elsewhere:
        page = elsewhere(path)
        page.set_input_files("#load", path)
        page.wait_for_selector("#unloaded")
        for file in (later, early):
            page = elsewhere(path)
            page.set_input_files("#load", file)
            page.wait_for_selector("#coding")
        assert (page.inner_text("#who"), page.inner_text("#count")) == ("Annie", "2 of 3 done")
        press(page, "ArrowLeft", "ArrowLeft")
        assert "present, positive" in page.inner_text("#feedback")
        assert page.input_value("#note") == '=a, "b"'
        press(page, "ArrowRight", "ArrowRight").evaluate("localStorage.clear()")
        assert press(page, "n").is_hidden("#end")
        assert page.inner_text("#number") == "Decision 1"


@pytest.mark.parametrize(("width", "height"), [(360, 640), (740, 360)])
def test_a_small_screen_shows_the_whole_retelling(desk, tabs, width, height):
    desk.tables["responses"]["text"] = "word " * 300
    page = started(tabs(*desk.export(3, file_format="html"), width=width, height=height))
    pane = page.locator("#reply-pane")
    assert pane.evaluate("(it) => it.scrollHeight == it.clientHeight")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    footer = page.locator("footer").bounding_box()
    assert height * 0.75 < footer["y"] < footer["y"] + footer["height"] <= height + 1


def test_texts_stay_text_and_a_held_key_answers_once(desk, tabs):
    desk.tables["responses"]["text"] = MARKUP + " word" * 2000
    codebook = write(desk.directory / "rules.txt", MARKUP)
    page = tabs(*desk.export(10, file_format="html", codebook=codebook), width=1024, height=560)
    assert MARKUP in page.inner_text("#start")
    press(page, "Enter", *["ArrowRight"] * 4)
    for _ in range(3):
        page.keyboard.down("n")
    assert page.inner_text("#count") == "1 of 10 done"
    assert page.inner_text("#reply").startswith(MARKUP)
    assert page.inner_text("mark") + "." == page.inner_text("#statement")
    assert page.evaluate("document.documentElement.scrollHeight") == 560
    press(page, "PageDown").wait_for_function("() => document.activeElement.scrollTop > 0")


def test_a_browser_that_stores_nothing_says_so_and_still_saves(desk, tabs):
    page = tabs(*desk.export(10, file_format="html"))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    press(read(press(page, "Enter", *["ArrowRight"] * 4, "n")), "n")
    assert page.is_visible("#unkept")
    assert import_sheets(desk.directory, [save(page, desk.directory)]).sheets[0].new == 2


def test_another_question_uses_the_same_page_and_never_mixes_with_codes(desk, tabs):
    output = as_output(*CELL.values(), 1, 1, desk.tables["responses"]["text"][0])
    drawn = [Drawn(output, Statement(str(it), f"Ida saw thing{it}."), 0.5) for it in range(4)]
    handout, stories = Handout(["ann"], "html", desk.directory), stories_shown(desk.study, False)
    (path,) = export_items(desk.study, desk.directory, SUPPORTED, stories, drawn, handout).decisions
    page = press(read(press(tabs(path), "Enter", *["ArrowRight"] * 3, "y")), "n")
    import_sheets(desk.directory, [save(page, desk.directory)])
    answers = read_checks(desk.directory)
    assert (sorted(answers["added"]), set(answers["inclusion_probability"])) == ([0, 1], {0.25})
    assert desk.read(read_sheet_codes).empty
    assert desk.read().empty


@pytest.mark.parametrize(
    ("statement", "marked"),
    [
        ("the CAFÉ was warm", "The café was warm"),
        ("A ferry is missed by Ida.", "😀 Ida missed the ferry."),
        ("FULL\n(Sailors filled the café.)", "full"),
        ("Nobody likes turnips (a|b)*.", None),
        ("...", None),
    ],
)
def test_a_statements_place_in_its_story(statement, marked):
    span = Locator(STORY)(statement)
    assert (span and STORY[slice(*span)]) == marked
