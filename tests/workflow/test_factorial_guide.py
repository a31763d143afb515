"""The manual's 2 × 2 study, from an Excel sheet to a results section."""

import openpyxl
import pandas as pd
import pytest

from support.manual import blocks, first_table, shell
from support.results_text import check_results
from support.study import Study

PAGE = "docs/factorial.md"


def test_the_guide_finds_what_was_planted_and_r_agrees(tmp_path):
    start, run = blocks(PAGE, "sh")
    shell(start, tmp_path)
    study, workbook = Study(tmp_path / "moral-luck"), openpyxl.Workbook()
    for row in first_table(PAGE):
        workbook.active.append(row)
    workbook.save(study / "resources/vignettes.xlsx")
    (study / "config/config.yaml").write_text(blocks(PAGE, "yaml")[0])
    *before, last = run.replace("retold power", "retold power --runs 5").splitlines()
    for command in before:
        study.here(*command.split()[1:])
    shell(last, study.folder)

    rows = {row["contrast"]: row for row in check_results(study / "results")}
    assert [row["conclusion"] for row in rows.values()] == ["supported"] * 3
    assert rows["luck_by_intent"]["estimate"] == pytest.approx(2, abs=0.6)
    assert "the effect of result (harm minus safe)" in (study / "preregistration.md").read_text()
    assert len(study.table("survey_means")) == 8
    assert list((study / "results").rglob("means-moral_luck-luck_by_intent.png"))
    shell("Rscript refit.R refitted.csv", study / "results")
    refitted = pd.read_csv(study / "results/refitted.csv")
    fitted = study.table("effects").query("method == 'lmm'")
    for column in ("estimate", "se"):
        assert refitted[column].tolist() == pytest.approx(fitted[column].tolist(), rel=0.002)
