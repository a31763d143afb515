"""results/load.R, and the manual's use of it."""

import shutil

import pandas as pd
import pytest

from retold.tables.writing import write_csv
from support.manual import blocks, shell

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
DESCRIBE = """
source("load.R")
for (name in names(tables)) for (column in names(tables[[name]])) {
  values <- tables[[name]][[column]]
  total <- if (is.numeric(values) || is.logical(values)) sum(values + 0, na.rm = TRUE) else 0
  cat(name, column, class(values), length(values), sprintf("%.10g", total), "\\n")
}
writeLines(tables$responses$text[1:3], "texts.txt")
"""
CLASSES = {"boolean": "logical", "float64": "numeric", "Int64": "integer", "category": "factor"}


@pytest.fixture
def study(finished, tmp_path):
    shutil.copytree(finished.results / "tables", tmp_path / "results/tables")
    shutil.copy(finished.results / "load.R", tmp_path / "results")
    return tmp_path


def test_every_column_has_its_type_and_values(finished, study):
    results, responses = study / "results", finished.tables["responses"].copy()
    responses.loc[:2, "text"] = ["NA", "=1+1", "- a list"]
    write_csv(responses, results / "tables/responses.csv")
    (results / "describe.R").write_text(DESCRIBE)
    lines = map(str.split, shell("Rscript describe.R", results).splitlines())
    seen = {(name, column): rest for name, column, *rest in lines}
    written = {path.stem for path in (results / "tables").glob("*.csv")}
    assert written >= {name for name, table in finished.tables.items() if len(table)}
    for name in written:
        for column, values in finished.tables[name].items():
            kind, length, total = seen[name, column]
            assert (kind, int(length)) == (CLASSES.get(str(values.dtype), "character"), len(values))
            if kind not in ("character", "factor"):
                assert float(total) == pytest.approx(values.astype(float).sum()), (name, column)
    assert (results / "texts.txt").read_text().splitlines() == ["NA", "=1+1", "- a list"]


def test_the_manuals_figure_and_model(finished, study):
    written = "write.csv(aggregate(present ~ tag, codes, mean), 'means.csv')"
    (study / "own.R").write_text("\n".join([*blocks("docs/manuscript.md", "r"), written]))
    printed = shell("Rscript own.R", study)
    assert float(printed.split()[1]) == pytest.approx(finished.tables["codes"]["present"].mean())
    assert "tagpositive" in printed and (study / "my-figure.pdf").stat().st_size > 3000
    kept = finished.tables["retention"].query("experiment == 'mood'").groupby("tag")["proportion"]
    means = pd.read_csv(study / "means.csv", index_col="tag")["present"]
    assert means.to_dict() == pytest.approx(kept.mean().to_dict())
