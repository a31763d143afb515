"""A long study is tabulated, analysed and reported in parts. That must change nothing."""

import shutil

import pandas as pd
import pyarrow.parquet
import pytest

from retold.api import load_results
from retold.paths import COLLECTED, REPORT, RUN_STATE, TABLES, WORK
from retold.replication.comparison import table_problems
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.files import stored_names
from retold.workflow.jobs import estimate, report, tabulate


def rerun(job, **inputs):
    name = job.__name__.rpartition(".")[2]
    job.run(*(RUN_STATE / "slices").glob(f"{name}-*"), **inputs)


@pytest.fixture
def copy(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished.results.parent, tmp_path / "study"))
    monkeypatch.setattr("retold.tables.gathered.REPLIES_AT_ONCE", 61)
    monkeypatch.setattr("retold.tables.writing.BYTES_HELD", 1)


@pytest.mark.thorough
def test_small_parts_give_the_same_tables_and_the_same_page(finished, copy):
    own = stored_names(TABLES)
    shutil.rmtree(TABLES)
    rerun(
        tabulate,
        table_names=[name for name in own if name in OBSERVED],
        collected=sorted(COLLECTED.iterdir()),
        **{rule: sorted((WORK / rule).glob("*")) for rule in ("code_batch", "measure")},
    )
    rerun(estimate, table_names=[name for name in own if name in ESTIMATED])
    rerun(report)
    for name in ("responses", "prompts", "codes", "retention"):
        assert pyarrow.parquet.ParquetFile(TABLES / f"{name}.parquet").num_row_groups > 2
    assert table_problems(finished.results / "tables", TABLES, same_engine=True) == []
    for name, table in load_results().items():
        pd.testing.assert_series_equal(table.dtypes, finished.tables[name].dtypes)
    assert REPORT.read_text() == (finished.results / REPORT.name).read_text()
