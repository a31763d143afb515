"""What a user of Windows meets first: the page and the console."""

import re
import subprocess
from functools import partial

import pytest
from docx import Document
from openpyxl import load_workbook

from support.page_user import FINISHED, visiting
from support.paging import Served, until
from support.provider import retell
from support.study import chain, hosted
from support.terminal import on_a_terminal
from support.wine import WindowsStudy

pytestmark = pytest.mark.thorough


def test_the_page_leads_from_a_sheet_through_stop_to_a_manuscript(provider, tmp_path):
    # As some programs leave it.
    script_type = [r"HKCR\.js", "/v", "Content Type", "/d", "text/plain", "/f"]
    subprocess.run(["wine", "reg", "add", *script_type], check=True, capture_output=True)
    provider.answer, provider.latency = retell, lambda: 10
    study, parent = WindowsStudy(tmp_path / "Zoë's study"), WindowsStudy(tmp_path)
    server = parent.start("open", study.folder.name, "--port", "0", "--no-browser")
    with visiting(Served(server, study.folder.name), tmp_path) as user:
        user.go("survive retelling")
        book = load_workbook(sheet := user.download("Download a full example"))
        book.active.delete_rows(16, 200)
        book.save(sheet)
        user.upload("Your sheet of events", sheet)
        user.go("Start the study")
        user.type("negative, row 3", "Łukasz's taxi came an hour late.")
        user.go("Save the sheet")
        user.go("Next: Design")
        user.use_model(provider)
        user.go("", "Change retelling")
        user.type("Chains for each story", "3")
        user.go("Save")
        for step in ("Cost and power", "Preregister", "Lock this plan", "Next: Run"):
            user.go(step)
        user.go("Run the study")
        until(lambda: provider.asked)
        user.go("Stop")
        user.sees("are being stored")
        provider.latency = lambda: 0
        user.sees("The last run was stopped")
        assert len(study.replies()) == len(provider.asked) < 18
        user.go("Continue the run")
        user.sees(FINISHED)
        user.go("Write up")
        methods = Document(user.download("methods.docx"))
    for process in parent.processes():
        process.kill()
    assert "The plan was locked" in " ".join(it.text for it in methods.paragraphs)
    assert len(provider.asked) == 18 and any("Łukasz" in it for it in provider.asked)
    assert set(study.table("codes").query("coder == 'offline'")["present"]) == {True, False}


def test_a_console_shows_the_progress_of_a_run_through_litellm_and_its_finding(provider, tmp_path):
    provider.answer = retell
    model = hosted(provider, backend="litellm", model="openai/loopback")
    study = WindowsStudy(tmp_path, {"lab": model}, {"mood": chain(chains=2)})
    written = on_a_terminal(partial(study.python, "-m", "retold", "run"))
    # Wine draws the console with its own escape codes, in place of spaces too.
    said = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|\s", "", written)
    assert "Askingthemodels" in said and "Callsmade:6" in said and "rulecollect" not in said
    assert re.search(r"negative_vs_positive[+−]?[\d.]+\[−", said)
    assert "browser:Z:\\" in said
