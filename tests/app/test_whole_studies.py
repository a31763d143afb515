"""Two studies from a sheet to a manuscript, in a real browser, by keyboard, at 1280 × 720.

With RETOLD_SCREENS set to a folder, each screen is saved there as a picture.
"""

import os
import random
import zipfile
from pathlib import Path

import pytest
from docx import Document
from openpyxl import load_workbook

from retold import api
from support.browsing import chromium, code_by_keyboard, press, save
from support.paging import served
from support.study import Study
from support.warm_start import warmed

pytestmark = pytest.mark.xdist_group("page")
KEY = "pasted-key-0123456789abcdef"
FINISHED = "The run is finished"
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((it) => !it.labels.length && !it.ariaLabel).map((it) => it.name)"""
NEXT_KEY = """(it) => it === document.activeElement ? "" :
    document.activeElement.matches(".grid textarea") && !it.closest(".grid") ? "Escape" : "Tab"
"""
TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


class User:
    """Has no mouse."""

    def __init__(self, context, server, downloads):
        self.page, self.downloads, self.troubles = context.new_page(), downloads, []
        self.page.on("pageerror", lambda it: self.troubles.append(it))
        self.page.on("console", lambda it: "422" in it.text or self.troubles.append(it.text))
        self.page.on(
            "request", lambda it: it.url.startswith(server.home) or self.troubles.append(it.url)
        )
        # Listening only once a key is pressed could be too late.
        self.page.on("filechooser", lambda _: None)
        self.page.goto(server.home)

    def reach(self, target):
        target = target.first.element_handle()
        for _ in range(80):
            if not (key := target.evaluate(NEXT_KEY)):
                return
            self.page.keyboard.press(key)
        pytest.fail("The keyboard cannot reach it.")

    def press(self, text):
        self.reach(self.page.locator("a, button, summary").filter(has_text=text, visible=True))
        self.page.keyboard.press("Enter")

    def go(self, text, label=None):
        with self.page.expect_navigation():
            if label:
                self.reach(self.page.get_by_label(label))
                self.page.keyboard.press("Enter")
            else:
                self.press(text)

    def type(self, label, text):
        self.reach(self.page.get_by_label(label).filter(visible=True))
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def pick(self, label, start):
        self.reach(self.page.get_by_label(label, exact=False).filter(visible=True))
        self.page.keyboard.type(start)

    def tick(self, group, name):
        self.reach(self.page.get_by_role("group", name=group, exact=True).get_by_label(name))
        self.page.keyboard.press("Space")

    def upload(self, label, path):
        self.reach(self.page.get_by_label(label))
        with self.page.expect_file_chooser() as choosing:
            self.page.keyboard.press("Space")
        choosing.value.set_files(path)

    def download(self, text):
        with self.page.expect_download() as saving:
            self.press(text)
        saving.value.save_as(path := self.downloads / saving.value.suggested_filename)
        self.page.reload()
        return path

    def sees(self, text, screen=None):
        self.page.get_by_text(text).first.wait_for(timeout=300_000 if text == FINISHED else None)
        assert KEY not in self.page.content()
        assert (self.page.evaluate(UNLABELLED), self.page.evaluate(TOO_WIDE)) == ([], False)
        if screen and (folder := os.environ.get("RETOLD_SCREENS")):
            self.page.screenshot(path=Path(folder, f"{screen}.png"), full_page=True)

    def use_model(self, provider):
        self.go("", "Change gpt")
        self.type("Model", "loopback")
        self.type("The server's address", provider.url)
        self.type("tokens read", "1")
        self.type("tokens written", "2")
        self.sees("Longest reply", "model")
        self.go("Save")
        self.type("Key for gpt", KEY)
        self.go("Try it")
        self.sees("It is ready")

    def lock_and_run(self, name):
        self.go("Next: Cost and power")
        self.sees("The exact prompts", f"{name}-preview")
        self.go("Next: Preregister")
        self.sees("Read the plan below", f"{name}-plan")
        self.go("Lock this plan")
        self.sees("The study is locked", f"{name}-locked")
        self.go("Next: Run")
        self.sees("Calls and cost", f"{name}-run")
        self.go("Run the study")
        self.sees("Stopping loses nothing", f"{name}-running")
        self.sees(FINISHED, f"{name}-finished")

    def check_by_hand(self, name, code):
        self.go("Next: Check by hand")
        self.type("Who codes", "ann")
        self.type("Decisions" if name == "chain" else "Replies", "20")
        self.go("Draw the sample")
        self.sees("Bring the codes back", f"{name}-check")
        with self.page.context.expect_page() as opening:
            self.press("Code it here")
        opening.value.wait_for_selector("#name:focus")
        press(opening.value, "Enter")
        while opening.value.text_content("#number").startswith("Practice"):
            press(opening.value, "ArrowRight")
        code(opening.value)
        self.upload("coders saved", save(opening.value, self.downloads))
        self.go("Import the codes")
        self.sees("20 new codes by ann", f"{name}-imported")
        self.go("Update the results")
        self.sees(FINISHED)
        self.go("See the results")
        self.sees("What was found", f"{name}-results")


@pytest.fixture
def user(provider, tmp_path):
    provider.latency = lambda: 0.05
    # With no R to be found, each run takes half the time.
    environment = warmed(os.environ | {"R_HOME": str(tmp_path / "no R")})
    with served(tmp_path / "study", environment) as server, chromium() as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(90_000)
        own = User(context, server, tmp_path)
        own.study = Study(tmp_path / "study")
        own.study.environment = environment
        yield own
        context.close()
        server.process.kill()
        assert (own.troubles, server.process.stdout.read().count("\n")) == ([], 2)


def finished_cleanly(user, provider):
    """Returns the words of the manuscript."""
    parts = [Document(user.download(it)) for it in ("results.docx", "methods.docx")]
    assert "Nothing to be done" in user.study.snakemake()
    assert provider.keys == {f"Bearer {KEY}"}
    files = [it for it in user.study.folder.rglob("*") if it.is_file()]
    assert [it for it in files if KEY.encode() in it.read_bytes()] == []
    return " ".join(it.text for part in parts for it in part.paragraphs)


def test_a_chain_study_from_a_sheet_of_events(user, provider):
    user.sees("What do you want to find out?", "home")
    user.go("survive retelling")
    user.sees("What to bring", "new-events")
    book = load_workbook(sheet := user.download("Download a full example"))
    book.active.delete_rows(16, 200)
    book.save(sheet)
    user.upload("Your sheet of events", sheet)
    user.go("Start the study")
    user.sees("Events to compare: 12", "chain-materials")
    user.type("negative, row 3", "The taxi to the harbour came an hour late.")
    user.go("Save the sheet")
    user.sees("Cells changed: 1")
    user.go("Next: Design")
    user.use_model(provider)
    user.go("The program that codes")
    user.pick("Kind", "Word")
    user.go("Save")
    user.go("Analysis")
    user.type("Decisions by people", "20")
    user.go("Save")
    user.go("", "Change retelling")
    user.type("Chains for each story", "3")
    user.sees("Retellings in a chain", "chain-experiment")
    user.go("Save")
    user.sees("“negative” is higher than “positive”", "chain-design")
    user.lock_and_run("chain")
    user.check_by_hand("chain", lambda page: code_by_keyboard(page, 20))
    assert len(provider.asked) == 2 * 3 * 3
    assert any("an hour late" in it for it in provider.asked)
    words = finished_cleanly(user, provider)
    assert "The plan was locked" in words and "loopback" in words
    assert (user.study.table("decisions")["coder"] == "ann").sum() == 20


def test_a_vignette_study_from_excel(user, provider):
    user.go("wording of a vignette")
    sheet = user.download("Download a full example")
    user.upload("Your sheet of vignettes", sheet)
    user.type("The question that follows", "How wise was it, from 1 to 7?")
    user.sees("What to bring", "new-items")
    user.go("Start the study")
    user.sees("Items: 10", "survey-materials")
    user.go("Next: Design")
    good = [row[2] for row in load_workbook(sheet).active.values if row[1] == "good"]
    rng = random.Random(1)

    def rate(prompt):
        return str(rng.randint(1, 3) + 3 * prompt.startswith(tuple(good)))

    def code(page):
        for _ in range(20):
            page.evaluate("() => { answeredAt = -Infinity; }")
            press(page, page.text_content("#reply").strip(), "Enter")

    provider.answer = rate
    user.use_model(provider)
    user.go("", "Change vignettes")
    user.type("each item is asked", "2")
    user.sees("Kind of answer", "survey-experiment")
    user.go("Save")
    user.press("Add a hypothesis")
    user.type("A short name", "outcome bias")
    user.go("Continue")
    user.tick("Compare", "good")
    user.tick("With", "bad")
    user.sees("Predicted direction", "survey-hypothesis")
    user.go("Save")
    user.sees("“good” is higher than “bad”", "survey-design")
    user.lock_and_run("survey")
    user.check_by_hand("survey", code)
    assert len(provider.asked) == 10 * 2 * 2
    words = finished_cleanly(user, provider)
    (finding,) = api.results(user.study.folder).findings
    assert (finding.conclusion, finding.estimate) == ("supported", pytest.approx(3, abs=1.3))
    assert f"{finding.estimate:.2f}" in words
    with user.page.context.expect_page() as opening:
        user.press("Read the report")
    opening.value.wait_for_selector("#summary")
    user.go("Pack the study")
    with zipfile.ZipFile(user.download("Download the archive")) as archive:
        assert any(it.endswith("preregistration.lock.json") for it in archive.namelist())
