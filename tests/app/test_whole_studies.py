"""Two studies from a sheet to a manuscript, in a real browser, by keyboard."""

import os
import random
import zipfile

import pytest
from docx import Document
from openpyxl import load_workbook

from retold import api
from support.browsing import code_by_keyboard, press
from support.page_user import KEY, visiting
from support.paging import served
from support.study import Study
from support.warm_start import warmed

pytestmark = pytest.mark.xdist_group("page")


@pytest.fixture
def user(provider, tmp_path):
    provider.latency = lambda: 0.05
    # With no R to be found, each run takes half the time.
    environment = warmed(os.environ | {"R_HOME": str(tmp_path / "no R")})
    with served(tmp_path / "study", environment) as server:
        with visiting(server, tmp_path) as own:
            own.study = Study(tmp_path / "study")
            own.study.environment = environment
            yield own
        # Only once the browser is closed, since it may still be fetching the page's icon.
        server.process.kill()
        assert server.process.stdout.read().count("\n") == 2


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
