"""The manual's way from an Excel sheet of vignettes to a report."""

import openpyxl
import pandas as pd
import pytest

from support.browsing import chromium, one_computer
from support.manual import blocks, first_table, shell
from support.results_text import check_results
from support.study import Study

pytestmark = pytest.mark.xdist_group("survey")
PAGE = "docs/surveys.md"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    start, run = blocks(PAGE, "sh")
    shell(start, folder)
    study, workbook = Study(folder / "outcomes"), openpyxl.Workbook()
    rows = first_table(PAGE, after="Write the vignettes")
    rows[1][2] += MARKUP
    for row in rows:
        workbook.active.append(row)
    workbook.save(study / "resources/vignettes.xlsx")
    (study / "config/config.yaml").write_text(blocks(PAGE, "yaml")[0])
    shell(run.replace("retold power", "retold power --runs 20"), study.folder)
    return study


def test_the_planted_bias_is_found_by_both_tests(study):
    effects = study.table("effects").set_index("method")
    assert effects.loc["items", "conclusion"] == "supported"
    assert effects.loc["items", "ci_low"] < 1.9 < effects.loc["items", "ci_high"]
    assert "A t test over its 4 items decides" in (study / "preregistration.md").read_text()
    shell("Rscript refit.R refitted.csv", study / "results")
    (refitted,) = pd.read_csv(study / "results/refitted.csv").to_dict("records")
    for column in ("estimate", "se"):
        assert refitted[column] == pytest.approx(effects.loc["lmm", column], rel=0.002)


def test_the_reader_shows_every_reply_as_text(study):
    with chromium() as browser, one_computer(browser) as open_tab:
        page = open_tab(study / "results/report.html")
        assert page.locator("#answers").count() == 1
        page.select_option("#answers-item", "picnic")
        assert MARKUP in page.inner_text("#answers-view")
        times = page.locator("#answers-view td:first-child").all_inner_texts()
    assert sum(map(int, times)) == (study.table("answers")["item"] == "picnic").sum() == 40


def test_each_number_of_the_results_section_is_that_of_a_table(study):
    assert [row["method"] for row in check_results(study / "results")] == ["items"]
