"""Two computers work on one study, and a sync program keeps both files that share a name."""

import re
import shutil

import pandas as pd
import pytest

from retold.checking.returned import import_sheets
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.registration.lock_file import read_ledger
from support.coding_sheets import assert_honest, codes, export, fill
from support.office import refusal, write
from support.pair_samples import Desk
from support.study import Study

COPIES = [
    "{} (Bo's conflicted copy 2026-12-30){}",
    "{}-BO-LAPTOP{}",
    "{} (1){}",
    "{} 2{}",
    "{}.sync-conflict-20261230-101500-ABCDEFG{}",
    "Copy of {}{}",
]


def copy_of(path, pattern):
    return path.with_name(pattern.format(path.stem, path.suffix))


def follow_advice(directory, error):
    for problem in error.problems:
        problem.file.rename(directory / re.search(r"rename it to (\S+)\.$", problem.fix)[1])


@pytest.mark.parametrize("pattern", [*COPIES, "../sheets (conflict)/{}{}"])
def test_a_conflicted_import_stops_the_study_until_it_is_used(tmp_path, pattern):
    ann, bo = map(fill, export(tmp_path, "ann", "bo"))
    path = tmp_path / "resources/sheets/returned-0001.json"
    import_sheets(tmp_path, [ann])
    anns = path.read_bytes()
    path.unlink()
    import_sheets(tmp_path, [bo])
    copy = write(path.parent / pattern.format(path.stem, path.suffix), path.read_bytes())
    assert set(codes(tmp_path).coder) == {"bo"}
    write(copy, anns)
    follow_advice(tmp_path, refusal(codes, tmp_path))
    for coder in ("ann", "bo"):
        assert_honest(codes(tmp_path).query(f"coder == '{coder}'"))


def test_two_exports_with_one_number_keep_their_own_samples(desk, tmp_path):
    there = Desk(desk.study, desk.tables, tmp_path / "there")
    desk.hand_in(*desk.export(40, "ann"))
    (sheet,) = there.export(60, "bo")
    there.hand_in(sheet, slice(30))
    for path in (there.directory / "resources/sheets").glob("*.json"):
        shutil.copy(path, copy_of(tmp_path / "resources/sheets" / path.name, COPIES[0]))
    follow_advice(tmp_path, refusal(desk.read))
    desk.hand_in(sheet)
    there.hand_in(sheet)
    both, alone = (
        it.read(read_sheet_codes).drop(columns=["weight", "coder"]) for it in (desk, there)
    )
    assert len(both) == 100
    pd.testing.assert_frame_equal(both[40:].reset_index(drop=True), alone, check_categorical=False)


def test_a_file_that_is_not_downloaded_is_named(tmp_path):
    write(tmp_path / "resources/sheets/._returned-0001.json", "A Mac's own data.")
    assert codes(tmp_path).empty
    write(tmp_path / "resources/sheets/.returned-0001.json.icloud", "")
    assert "not downloaded" in str(refusal(codes, tmp_path))


@pytest.mark.parametrize("name", ["preregistration.lock.json", "amendments.jsonl", "journal.jsonl"])
def test_a_conflicted_record_stops_the_study_unless_it_adds_nothing(tmp_path, name):
    here, there = (Study(tmp_path / it, {"lab": {"backend": "simulated"}}) for it in ("a", "b"))
    for chains, study in enumerate((here, there), start=6):
        study.set("experiments.mood.chains", chains)
        study.here("lock")
        study.set("experiments.mood.steps", 4)
        study.here("amend", "--reason", "Longer.")
    write(here / "journal-articles.jsonl", '{"title": "Not a record."}')
    for pattern in COPIES:
        copy = shutil.copy(here / name, copy_of(here / name, pattern))
        assert read_ledger(here.folder)
        shutil.copy(there / name, copy)
        assert f"{copy.name}: This looks like a synced" in str(refusal(read_ledger, here.folder))
        copy.unlink()
    (here / name).rename(copy)
    assert "put it in that file's place" in here.here("check", fails=True)
