"""The manual's way from an Excel sheet of requests to a corrected result."""

import shlex

import openpyxl

from support.codebooks import true_code
from support.coding_sheets import fill
from support.manual import blocks, first_table
from support.results_text import check_results
from support.study import Study

PAGE = "docs/open-answers.md"


def follow(study, commands):
    lines = [shlex.split(it)[1:] for it in commands.splitlines() if it.startswith("retold")]
    return "".join((study.retold if it[0] == "run" else study.here)(*it) for it in lines)


def test_the_guide_ends_in_a_corrected_result_under_the_lock(tmp_path):
    start, run, take_back = blocks(PAGE, "sh")
    follow(Study(tmp_path), start)
    study, workbook = Study(tmp_path / "refusals"), openpyxl.Workbook()
    for row in first_table(PAGE):
        workbook.active.append(row)
    workbook.save(study / "resources/requests.xlsx")
    config = blocks(PAGE, "yaml")[0].replace("{decisions:", "{engine: statsmodels, decisions:")
    (study / "config/config.yaml").write_text(config)
    assert "reader" in follow(study, run)
    assert "People make 60 decisions" in (study / "preregistration.md").read_text()
    before, replies = study.table("effects").query("primary").iloc[0], study.replies()
    assert (before["conclusion"], len(replies)) == ("unchecked", 240)

    fill(study / "sheets/sheet-1-ann.xlsx", true_code)
    follow(study, take_back)
    (after,) = study.table("effects").query("primary").to_dict("records")
    assert (after["conclusion"], after["exploratory"], after["simulated"]) == (
        "supported",
        False,
        True,
    )
    assert after["estimate"] > before["estimate"]
    assert study.replies() == replies
    assert set(study.table("spend")["role"]) == {"survey", "coding"}
    check_results(study / "results")
    kappa = f"{study.table('reply_agreement')['kappa'][0]:.2f}".removeprefix("0")
    assert f"κ = {kappa}" in (study / "results/exports/methods.md").read_text().replace("*", "")
