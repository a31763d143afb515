import zipfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.checking.folder import sheet_files
from retold.checking.records import Output
from retold.checking.returned import import_sheets
from retold.kinds.chain.sheets.output_sampling import allocate, draw_sample, inclusion_probabilities
from retold.kinds.chain.sheets.outputs import fingerprint
from support.coding_sheets import TEXTS, export, fill, responses, rows_of
from support.office import refusal, write


@pytest.mark.parametrize("file_format", ["xlsx", "csv"])
def test_a_sheet_shows_nothing_of_the_design(tmp_path, file_format):
    (path,) = export(tmp_path, "ann", file_format=file_format)
    if file_format == "xlsx":
        with zipfile.ZipFile(path) as book:
            names = [name for name in book.namelist() if "theme" not in name]
            content = "".join(book.read(name).decode() for name in names)
    else:
        content = "".join(file.read_text("utf-8") for file in path.parent.iterdir())
    assert "A blank means" in content
    secrets = ("alpha", "beta", "trial", "harbour", "gloomy", "ambiguous", "bad_1", "chain", "step")
    assert [word for word in secrets if word in content] == []
    assert len({row["id"] for row in rows_of(path)}) == 24


def test_coders_get_the_same_outputs_in_their_own_orders(tmp_path):
    ann, bo = ([row["id"] for row in rows_of(p)] for p in export(tmp_path, "ann", "bo", sample=6))
    assert len(ann) == 18
    assert ann != bo
    assert sorted(ann) == sorted(bo)


def test_only_valid_retellings_are_exported(tmp_path):
    table = responses(models=["alpha"])
    table.loc[0, "valid"], table.loc[2, "role"] = False, "selection"
    (path,) = export(tmp_path, table=table, file_format="xlsx")
    assert {row["retelling"] for row in rows_of(path)} == {TEXTS[1], TEXTS[3]}
    assert "no valid retelling" in str(refusal(export, tmp_path, table=table.assign(valid=False)))


def test_csv_cells_cannot_run_as_formulas(tmp_path):
    (path,) = export(tmp_path)
    assert {row["retelling"][0] for row in rows_of(path)} == {"'", "I"}


def test_text_that_xlsx_cannot_hold(tmp_path):
    (path,) = export(tmp_path, file_format="xlsx", table=responses().assign(text="a\x07b"))
    assert rows_of(path)[0]["retelling"] == "a b"
    long = responses().assign(text="a" * 40_000)
    assert "--format csv" in str(refusal(export, tmp_path, file_format="xlsx", table=long))


def test_nothing_is_overwritten(tmp_path):
    export(tmp_path, "ann")
    (key,) = sheet_files(tmp_path)
    before = key.read_bytes()
    export(tmp_path, "ann")
    mine = write(tmp_path / "out/sheet-3-ann.csv", "my codes")
    assert "exists" in str(refusal(export, tmp_path, "ann"))
    assert (len(sheet_files(tmp_path)), key.read_bytes(), mine.read_text()) == (
        2,
        before,
        "my codes",
    )


def test_a_larger_sample_leaves_out_what_the_coder_has_done(tmp_path):
    import_sheets(tmp_path, [fill(*export(tmp_path, "ann", sample=2))])
    assert "coded already" in str(refusal(export, tmp_path, "ann", sample=2))
    assert [len(rows_of(path)) for path in export(tmp_path, "ann", "bo", sample=6)] == [12, 18]


@pytest.mark.parametrize("coders", [["../ann"], ["007"], ["adjudicated"], ["ann", "Ann"]])
def test_bad_names(tmp_path, coders):
    assert "name" in str(refusal(export, tmp_path, *coders))
    assert not sheet_files(tmp_path)


@pytest.mark.parametrize("sample", [0, -3, 1, 0.0, 1.5, float("nan")])
def test_impossible_samples(tmp_path, sample):
    assert "A sample of" in str(refusal(export, tmp_path, sample=sample))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=6), st.integers(6, 300))
def test_allocation_is_exact_and_only_grows(populations, sample):
    sizes, more = allocate(populations, sample), allocate(populations, sample + 1)
    assert sum(sizes) == min(sample, sum(populations))
    assert all(1 <= a <= b <= most for a, b, most in zip(sizes, more, populations, strict=True))


def test_a_fraction_is_proportional():
    assert allocate([10, 30, 60], 0.1) == [1, 3, 6]


def test_probabilities_stay_true_over_exports_of_a_growing_study():
    def outputs(chains):
        return [Output("e", "m", "c", "s", (chain, 1), "words") for chain in range(chains)]

    runs, drawn = 1500, Counter()
    for seed in range(runs):
        samples = [draw_sample(outputs(n), size, seed) for n, size in ((4, 1), (4, 2), (8, 2))]
        drawn.update({fingerprint(output) for chosen, _ in samples for output in chosen})
    stated = inclusion_probabilities(draw for _, draws in samples for draw in draws)
    assert sorted(stated.values()) == [0.25] * 4 + [0.625] * 4
    assert {name: count / runs for name, count in drawn.items()} == pytest.approx(stated, abs=0.04)
