"""The manual's way from an Excel sheet of requests to a corrected result."""

import shlex

import openpyxl
import pytest
import yaml

from retold import api
from support.codebooks import true_code
from support.coding_sheets import fill
from support.manual import blocks, first_table
from support.paging import Site
from support.results_text import check_results
from support.study import Study, chain, write_story

PAGE = "docs/open-answers.md"


def follow(study, commands):
    lines = [shlex.split(it)[1:] for it in commands.splitlines() if it.startswith("retold")]
    return "".join((study.retold if it[0] == "run" else study.here)(*it) for it in lines)


def started(tmp_path):
    follow(Study(tmp_path), blocks(PAGE, "sh")[0])
    study, workbook = Study(tmp_path / "refusals"), openpyxl.Workbook()
    for row in first_table(PAGE):
        workbook.active.append(row)
    workbook.save(study / "resources/requests.xlsx")
    config = blocks(PAGE, "yaml")[0].replace("{decisions:", "{engine: statsmodels, decisions:")
    (study / "config/config.yaml").write_text(config)
    return study


@pytest.mark.thorough
def test_beside_chains_the_status_and_the_page_name_the_survey_that_needs_a_check(tmp_path):
    study = started(tmp_path)
    config = yaml.safe_load((study / "config/config.yaml").read_text())
    (survey,) = config["experiments"]
    write_story(study / "stories/day")
    config["experiments"]["mood"] = chain(chains=1, steps=1, contrasts={})
    study.write_config(config)
    study.retold("run")
    follow(study, command := api.status(study.folder).next_command)
    assert f"--experiment {survey}" in command
    assert "refuses" in next(study.folder.glob("sheets/sheet-*.html")).read_text()
    page = Site(study.folder).open("check")
    assert f"From The chains{survey}" in page.text
    assert page.send("export", coders="Ann", format="html", of=survey).status == 200
    assert "refuses" in next(study.folder.glob("sheets/sheet-*Ann*.html")).read_text()


def test_the_guide_ends_in_a_corrected_result_under_the_lock(tmp_path):
    study, (_, run, take_back) = started(tmp_path), blocks(PAGE, "sh")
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
