"""Finding additions, following them along a chain, and people's check of them."""

import pandas as pd
import pytest

from retold.checking.export import Handout
from retold.checking.returned import import_sheets
from retold.errors import RetoldError
from retold.kinds.chain.analysis.measures import additions
from retold.kinds.chain.measures.measuring import measure_all
from retold.kinds.chain.measures.records import MeasuringSlice, Place, Text
from retold.kinds.chain.sheets.additions import export_additions, read_checks
from retold.kinds.chain.tables.measures import measure_tables
from retold.statistics.plan import AnalysisPlan
from retold.study.measure import Measure
from retold.study.records import Story, Study
from retold.tables.catalogue import OBSERVED
from retold.tables.files import typed
from support.coding_sheets import fill

SOURCE = "Ida missed the ferry to Oslo. She waited in a warm café. A stranger carried her suitcase."
CELL = {"experiment": "e", "model": "m", "condition": "default", "story": "s", "chain": 1}
STUDY = Study("additions", 1, {}, {"s": Story("s", SOURCE, ())}, {})


def test_an_invention_is_found_followed_and_then_kept_without_the_networks(tmp_path, monkeypatch):
    outputs = [
        SOURCE,
        "Ida missed her ferry and waited in a café.",
        "Ida missed the ferry. Her dog bit a policeman.",
        "Ida missed the ferry. A police officer was bitten by her dog. Snow buried the village.",
        "Snow buried the whole village. Ida missed the ferry.",
    ]
    texts = [Text(Place(*CELL.values(), n), text, SOURCE) for n, text in enumerate(outputs)]
    given = MeasuringSlice("additions", Measure("additions"), ("e",), {})
    measured = measure_all(given, texts, None, tmp_path)
    assert [it.value for it in measured.values] == [0, 0, 1, 2, 1]
    conditions = pd.DataFrame([CELL | {"simulated": False}])
    sentences = measure_tables([measured], conditions)["sentences"].assign(added=float("nan"))
    table = additions.additions_table(sentences, frozenset())
    assert table[["text", "entered", "lasted", "to_the_end"]].to_numpy().tolist() == [
        ["Her dog bit a policeman.", 2, 2, False],
        ["Snow buried the village.", 3, 2, True],
    ]
    monkeypatch.setattr("retold.kinds.chain.measures.meaning.networks", None)
    monkeypatch.setattr("retold.kinds.chain.measures.additions.networks", None)
    assert measure_all(given, texts, None, tmp_path) == measured


def checked(folder, missed, size):
    """The finder flags 40 of 200 sentences, all rightly, and misses so many."""
    rows = [
        CELL | {"step": n, "sentence": 1, "addition": n if n <= 40 else None, "simulated": False}
        for n in range(1, 201)
    ]
    texts = [f"{'New' if n < 40 + missed else 'Old'} thing {n}." for n in range(200)]
    sentences = typed(pd.DataFrame(rows).assign(text=texts), OBSERVED["sentences"])
    tables = {"sentences": sentences, "responses": sentences}
    handout = Handout(["ann"], "csv", folder / "out")
    (path,) = export_additions(STUDY, tables, folder, size, handout).decisions
    import_sheets(folder, [fill(path, lambda row: {"present": int("Old" in row["statement"])})])
    answers = typed(read_checks(folder), OBSERVED["addition_checks"])
    sentences = additions.with_answers(sentences, answers)
    (row,) = additions.accuracy_rows(sentences, AnalysisPlan(1))
    table = additions.additions_table(sentences, additions.unchecked_cells(sentences, [row]))
    assert table["confirmed"].sum() == row["n_found"] == row["n_passed"] == size // 2
    return row, set(table["provisional"])


def test_a_sample_that_bears_the_finder_out_ends_its_provisional_state(tmp_path):
    row, provisional = checked(tmp_path, missed=0, size=60)
    assert (row["precision"], row["recall"], provisional) == (1, 1, {False})
    assert row["recall_low"] < 0.9


def test_missed_additions_are_weighted_by_how_few_were_drawn(tmp_path):
    row, provisional = checked(tmp_path, missed=160, size=60)
    assert (row["recall"], provisional) == (0.2, {True})


def test_a_small_sample_settles_nothing(tmp_path):
    row, provisional = checked(tmp_path, missed=0, size=20)
    assert (row.get("precision"), provisional) == (None, {True})


def test_there_is_no_sample_without_the_measure(tmp_path):
    tables = {"sentences": typed(pd.DataFrame(), OBSERVED["sentences"])}
    with pytest.raises(RetoldError, match="List `additions`"):
        export_additions(STUDY, tables, tmp_path, 10, Handout([], "csv", tmp_path))
