"""A study gets only the tables of its kinds, and of the features that it uses."""

import pandas as pd
import pytest

from retold.errors import RetoldError
from retold.paths import TABLES
from retold.study.load import load_study
from retold.study.presets import start_study
from retold.tables.catalogue import OBSERVED, own_tables
from retold.tables.files import StoredTables, in_parts, stored_names
from retold.tables.writing import write_tables
from support.study import Study, chain

MODELS = {name: {"backend": "simulated", "model": name} for name in ("a", "b")}


def tables_of(folder, has_sheets=False, is_locked=False, **settings):
    Study(folder, MODELS, {"mood": chain(**{"models": ["a"]} | settings)})
    return own_tables(load_study(folder).study, has_sheets, is_locked)


@pytest.mark.parametrize(
    ("feature", "added"),
    [
        ({"models": ["a", "b"]}, "levels moderation"),
        ({"measures": ["words"]}, "measures attractors"),
        ({"measures": ["additions"]}, "measures attractors sentences additions addition_accuracy"),
        ({"has_sheets": True}, "decisions reliability accuracy coder_bias registered"),
        ({"is_locked": True}, "registered"),
    ],
)
def test_a_feature_brings_its_tables(tmp_path, feature, added):
    plain = tables_of(tmp_path)
    assert tables_of(tmp_path, **feature) ^ plain == set(added.split())
    assert "codes" in plain and not plain & {"verdicts", "answers", *added.split()}


def test_a_survey_has_no_table_of_chains_or_judges(tmp_path):
    start_study(tmp_path, "survey")
    names = own_tables(load_study(tmp_path).study, has_sheets=True, is_locked=True)
    assert {"answers", "effects"} <= names and not names & {"codes", "measures", "verdicts"}


def test_no_row_is_lost_and_no_stale_table_is_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLES.mkdir(parents=True)
    for name in ("drift.csv", "verdicts.parquet", "mine.csv"):
        (TABLES / name).touch()
    with pytest.raises(RetoldError, match="not built yet"):
        StoredTables(TABLES, OBSERVED)["codes"]
    parts = [("coders", pd.DataFrame({"coder": ["ann"]})), ("codes", pd.DataFrame())]
    write_tables(parts, OBSERVED, ["conditions"])
    assert stored_names(TABLES) == ["conditions", "coders"]
    assert {path.stem for path in TABLES.iterdir()} == {"conditions", "coders", "mine"}
    tables = StoredTables(TABLES, OBSERVED)
    assert tables["coders"]["coder"].tolist() == ["ann"]
    assert tables["codes"].empty and list(tables["codes"]) == list(OBSERVED["codes"])
    assert [len(part) for part in in_parts(tables, "codes", ["present"])] == [0]
