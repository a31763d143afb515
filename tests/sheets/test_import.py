import shutil
import subprocess
from pathlib import Path

import pytest

from retold.checking.folder import sheet_files
from retold.checking.returned import import_sheets
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.output_export import export_disagreements, find_disagreements
from support.coding_sheets import (
    STUDY,
    TEXTS,
    assert_honest,
    codes,
    export,
    fill,
    honest,
    propositions,
    responses,
    rows_of,
    save,
)
from support.office import refusal, write

SAMPLE = Path(__file__).parents[1] / "samples/sheets-1"


@pytest.mark.parametrize("file_format", ["xlsx", "csv"])
def test_sorted_rows_come_back_to_their_outputs(tmp_path, file_format):
    import_sheets(tmp_path, [fill(*export(tmp_path, "ann", file_format=file_format))])
    table = codes(tmp_path)
    assert_honest(table)
    assert (set(table.coder), set(table.inclusion_probability)) == ({"ann"}, {1})


# Writer alone brings `soffice` too, which then cannot open a workbook.
CALC = Path(shutil.which("soffice") or "soffice").resolve().with_name("scalc")


@pytest.mark.skipif(not CALC.exists(), reason="LibreOffice Calc is not installed")
def test_a_round_trip_through_libreoffice(tmp_path):
    def convert(target, folder, *paths, options=()):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", *options, "--convert-to", target]
        subprocess.run([*command, "--outdir", tmp_path / folder, *paths], check=True, timeout=180)
        return [tmp_path / folder / f"{path.stem}.{target}" for path in paths]

    (ann,), (bo,) = export(tmp_path, "ann", file_format="xlsx"), export(tmp_path, "bo")
    (opened,) = convert("xlsx", "opened", ann)
    assert {row["retelling"] for row in rows_of(opened)} == set(TEXTS)
    saved = convert("xlsx", "saved", fill(opened))
    saved += convert("xlsx", "saved", fill(bo), options=["--infilter=CSV:44,34,76"])
    import_sheets(tmp_path, saved)
    for coder in ("ann", "bo"):
        assert_honest(codes(tmp_path).query(f"coder == '{coder}'"))


def test_a_csv_saved_in_a_poorer_encoding(tmp_path):
    path = fill(*export(tmp_path, "ann"))
    import_sheets(
        tmp_path, [write(path, path.read_text("utf-8").encode("cp1252", "replace"))], "cy"
    )
    assert_honest(codes(tmp_path))
    assert set(codes(tmp_path).coder) == {"cy"}


def test_people_are_not_shown_the_chat_around_a_retelling(tmp_path):
    table = responses()
    table["text"] = "Sure! Here is the story in my own words:\n\n" + table["text"]
    (path,) = export(tmp_path, "ann", table=table)
    assert not [row for row in rows_of(path) if "Sure" in row["retelling"]]
    import_sheets(tmp_path, [fill(path)])
    assert len(codes(tmp_path, table)) == 24


def test_a_name_in_another_case_is_the_same_coder(tmp_path):
    (path,) = export(tmp_path, "ann")
    fill(path, lambda row: honest(row) | {"coder": "Ann" if "Ida" in row["statement"] else "ANN"})
    import_sheets(tmp_path, [path])
    import_sheets(tmp_path, [path], "aNN")
    assert set(codes(tmp_path).coder) == {"ann"}


def test_a_blank_is_uncoded_and_a_sheet_without_zeros_is_queried(tmp_path):
    def only_ticks(row):
        return honest(row) if honest(row)["present"] == "x" else {}

    summary = import_sheets(tmp_path, [fill(*export(tmp_path, "ann"), only_ticks)])
    assert list(codes(tmp_path).present) == [True] * 12
    assert "write 0 for no" in str(summary)


def test_importing_again_loses_nothing(tmp_path):
    path = fill(*export(tmp_path, "ann"))
    for _ in range(2):
        import_sheets(tmp_path, [path])
    before = {file: file.read_bytes() for file in sheet_files(tmp_path)}
    assert len(before) == 2
    rows = [row | {"present": "", "resolution": ""} for row in rows_of(path)]
    absent = next(row for row in rows if honest(row)["present"] == "0")
    absent["present"] = "YES"
    (summary,) = import_sheets(tmp_path, [save(path, rows)]).sheets
    assert (summary.new, summary.changed, summary.blank) == (0, 1, 23)
    assert (len(codes(tmp_path)), codes(tmp_path).present.sum()) == (24, 13)
    assert all(file.read_bytes() == content for file, content in before.items())


def test_a_note_is_deleted_only_beside_a_code_and_one_without_a_code_is_shown(tmp_path):
    (path,) = export(tmp_path, "ann")
    first, second, third = (row | {"present": "0", "note": "Odd."} for row in rows_of(path)[:3])
    said = import_sheets(tmp_path, [save(path, [first, second, third | {"present": ""}])])
    assert "Line 4 has no code, but a note: Odd." in str(said)
    import_sheets(
        tmp_path, [save(path, [first | {"note": ""}, second | {"present": "", "note": ""}])]
    )
    import_sheets(tmp_path, [save(path, [{"id": second["id"], "present": "0"}])], "ann")
    assert sorted(codes(tmp_path).note.astype(object).fillna("")) == ["", "Odd."]


def test_every_problem_is_reported_and_nothing_is_stored(tmp_path):
    good, bad = (fill(path) for path in export(tmp_path, "ann", "bo"))
    rows = [row | {"present": "1", "resolution": ""} for row in rows_of(bad)[:6]]
    rows[0]["present"] = "maybe"
    rows[1]["id"] += "99"
    rows[2]["statement"] = "Ida missed the ferry."
    rows[3] |= {"present": "", "resolution": "negative"}
    rows[5] = rows[4] | {"present": "0"}
    error = refusal(import_sheets, tmp_path, [good, save(bad, rows)])
    assert len(error.problems) == 5
    assert {problem.file for problem in error.problems} == {bad}
    assert codes(tmp_path).empty


def test_the_wrong_sheet_is_refused(tmp_path):
    (path,) = export(tmp_path, "ann")
    assert "Nothing in this sheet" in str(refusal(import_sheets, tmp_path, [path]))
    assert "this study" in str(refusal(import_sheets, tmp_path / "other", [fill(path)]))
    assert "taken" in str(refusal(import_sheets, tmp_path, [path], None, ["ann"]))
    save(path, [row | {"coder": ""} for row in rows_of(path)])
    assert "--coder" in str(refusal(import_sheets, tmp_path, [path]))


def test_codes_of_changed_words_are_left_out_but_not_lost(tmp_path):
    import_sheets(tmp_path, [fill(*export(tmp_path, "ann"))])
    outputs, listed = responses(), propositions()
    outputs.loc[0, "text"], listed.loc[0, "text"] = "Other words.", "Another claim."
    assert len(read_sheet_codes(tmp_path, outputs, listed)) == 7 * 2
    assert len(read_sheet_codes(tmp_path, responses(), propositions().assign(tags="new"))) == 24


def test_probabilities_follow_what_each_coder_returned(tmp_path):
    import_sheets(tmp_path, [fill(path) for path in export(tmp_path, "ann", "bo", sample=0.25)])
    ann, _ = export(tmp_path, "ann", "bo", sample=6)
    import_sheets(tmp_path, [fill(ann)])
    found = codes(tmp_path).groupby(["coder", "inclusion_probability"]).size().to_dict()
    assert found == {("ann", 0.75): 18, ("bo", 0.25): 6}


def test_half_a_sheet_is_a_sample_of_half(tmp_path):
    (path,) = export(tmp_path, "ann")
    import_sheets(tmp_path, [save(path, [row | honest(row) for row in rows_of(path)[:12]])])
    assert list(codes(tmp_path).inclusion_probability) == [0.5] * 12


def test_disagreements_are_decided_in_a_sheet(tmp_path):
    def hasty(row):
        if "warm" in row["retelling"] and "warm" in row["statement"]:
            return {"present": "no", "note": "Cold?"}
        mark = honest(row)
        return mark | {"resolution": "positive"} if mark.get("resolution") == "negative" else mark

    ann, bo = export(tmp_path, "ann", "bo")
    import_sheets(tmp_path, [fill(ann)])
    assert find_disagreements(STUDY, responses(), tmp_path) == []
    import_sheets(tmp_path, [fill(bo, hasty)])
    found = find_disagreements(STUDY, responses(), tmp_path)
    # A resolution counts only where the proposition is tagged ambiguous.
    assert sorted(each.cell.statement_id for each in found) == ["good_1"] * 2 + ["odd_1"] * 2
    assert set(codes(tmp_path).coder) == {"ann", "bo"}

    out = tmp_path / "decide.xlsx"
    assert export_disagreements(STUDY, responses(), tmp_path, out) == 6
    shown = {row["statement"]: row["marks"] for row in rows_of(out)}
    assert (
        shown.pop("WARM, CAFÉ\n(The café was warm.)")
        == "ann: present, neither\nbo: absent (“Cold?”)"
    )
    # The sheet does not tell the ambiguous detail from the other.
    assert list(shown.values()) == ["ann: present, negative\nbo: present, positive"] * 2
    import_sheets(tmp_path, [fill(out)], "cy")
    final = codes(tmp_path).query("coder == 'adjudicated'")
    assert_honest(final)
    assert set(final.inclusion_probability) == {1}
    assert export_disagreements(STUDY, responses(), tmp_path, tmp_path / "none.xlsx") == 0


def test_version_1_still_opens(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "resources/sheets")
    table = codes(tmp_path)
    assert (len(table), set(table.coder), set(table.inclusion_probability)) == (6, {"ann"}, {0.25})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda key: key.unlink(), "missing"),
        (lambda key: write(key, key.read_bytes()[:40]), "damaged"),
        (
            lambda key: write(key, key.read_bytes().replace(b'"version": 1', b'"version": 4')),
            "newer",
        ),
    ],
)
def test_a_key_that_cannot_be_used_is_named(tmp_path, change, cause):
    change(shutil.copytree(SAMPLE, tmp_path / "resources/sheets") / "key-0001.json")
    message = str(refusal(codes, tmp_path))
    assert cause in message
    assert "key-0001.json" in message
