import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from retold.checking.export import Handout
from retold.checking.lapsed import lapsed_warnings
from retold.checking.returned import import_sheets
from retold.kinds.chain.analysis.corrected import effect_of
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.output_export import export_disagreements, export_sheets
from retold.kinds.chain.sheets.outputs import lapsed_codes
from retold.study.analysis import Analysis
from support.coding_sheets import rows_of
from support.office import refusal
from support.pair_samples import TAGS, careful, tables_for

SAMPLE = Path(__file__).parents[1] / "samples/sheets-2"
ALL_PAIRS = 130


def contrary(retelling, statement):
    return (0, "") if careful(retelling, statement)[0] else (1, "neither")


@pytest.mark.parametrize("file_format", ["xlsx", "csv"])
def test_one_export_serves_every_contrast_and_a_second_coder_gets_a_fifth(desk, file_format):
    ann, bo = desk.export(60, "ann", "bo", file_format=file_format)
    assert "ann." + file_format + ": 60 decisions" in str(desk.said)
    assert {row["id"] for row in rows_of(bo)} < {row["id"] for row in rows_of(ann)}
    desk.hand_in(bo, person=contrary)
    desk.hand_in(ann)
    assert desk.read(read_sheet_codes)["coder"].value_counts().to_dict() == {"ann": 60, "bo": 12}
    table = desk.read()
    assert (len(table), set(table["coder"].dropna())) == (ALL_PAIRS, {"ann"})
    drawn = table.dropna(subset="present")
    assert (drawn["weight"] * drawn["inclusion_probability"]).to_numpy() == pytest.approx(1)
    assert desk.corrected("mood").is_check
    assert desk.corrected("reading").is_check
    grids = desk.grids()
    both = ~np.isnan(grids["bo"].present)
    assert grids["ann"].weights_with(grids["bo"])[both] == pytest.approx(
        5 * grids["ann"].weights[both]
    )


def test_doubtful_pairs_are_likelier_and_a_coder_with_no_probability_will_do(desk):
    desk.hand_in(*desk.export(60))
    drawn = desk.read().query("guess.isna() and resolution.isna()").dropna(subset="present")
    doubt = drawn["probability"] * (1 - drawn["probability"])
    assert doubt.corr(drawn["inclusion_probability"], method="spearman") > 0.99
    desk.directory /= "bare"
    desk.tables["codes"] = desk.tables["codes"].drop(columns="probability")
    desk.tables["codes"]["present"] = desk.tables["codes"]["present"].astype("boolean").shift()
    desk.hand_in(*desk.export(60))
    assert set(desk.read()["probability"]) == {0.1, 0.5, 0.9}


def test_top_ups_end_in_full_coding_and_never_ask_twice(desk):
    counts = []
    for count in (40, 50, 500):
        desk.hand_in(*desk.export(count))
        counts.append(len(desk.read(read_sheet_codes)))
    assert counts == [40, 90, ALL_PAIRS]
    assert "top-up" in str(desk.said)
    mood, reading = desk.corrected("mood"), desk.corrected("reading")
    assert mood.codes == pytest.approx(desk.true_codes()[:10], abs=1e-6)
    assert mood.variance == pytest.approx(0, abs=1e-12)
    negative = desk.tables["responses"]["text"].str.contains("thing10.!", regex=False)
    assert reading.codes[0].ravel() == pytest.approx(negative.to_numpy(dtype=float), abs=1e-6)
    assert "every pair" in str(refusal(desk.export, 10))


def test_whole_sheets_after_pairs_ask_for_the_rest_and_make_full_coding(desk):
    desk.hand_in(*desk.export(60))
    handout = Handout(["ann"], "csv", desk.directory)
    rest = export_sheets(desk.study, desk.tables["responses"], desk.directory, None, handout)
    assert list(rest.decisions.values()) == [10 * len(TAGS) - 60]
    desk.hand_in(*rest.decisions)
    assert desk.grids()["ann"].inclusion is None
    assert (desk.grids()["ann"].present == desk.true_codes()).all()


def test_a_certain_pair_is_not_taken_for_full_coding(desk):
    desk.hand_in(*desk.export(500))
    assert desk.grids()["ann"].inclusion is not None


def test_a_sheet_that_is_partly_done_is_weighted_up_and_is_no_check(desk):
    (sheet,) = desk.export(100)
    desk.hand_in(sheet, slice(50))
    half = desk.read().dropna(subset="present").set_index("position")["weight"]
    assert "blank" in desk.corrected().doubt
    desk.hand_in(sheet, slice(50, None), coder="cy")
    whole = desk.read().dropna(subset="present").set_index("position")["weight"]
    assert half.to_numpy() == pytest.approx(2 * whole[half.index].to_numpy())
    assert desk.corrected().is_check


@pytest.mark.parametrize(("part", "checked"), [(slice(30), True), (slice(0, None, 2), False)])
def test_a_top_up_takes_over_from_an_unfinished_sheet_but_not_from_skipped_rows(
    desk, part, checked
):
    desk.hand_in(*desk.export(60), part)
    desk.hand_in(*desk.export(30))
    assert desk.corrected().is_check == checked


def test_blank_resolutions_leave_only_their_own_contrast_unchecked(desk):
    desk.hand_in(*desk.export(100), person=lambda *row: (careful(*row)[0], ""))
    assert (desk.corrected("mood").is_check, desk.corrected("reading").is_check) == (True, False)


def test_a_lost_sheet_does_not_count_and_the_same_sample_twice_counts_once(desk):
    desk.export(33)
    (ann,), (bo,) = desk.export(60, "ann"), desk.export(60, "bo")
    desk.hand_in(ann)
    before = desk.read()
    desk.hand_in(bo, person=contrary)
    pd.testing.assert_frame_equal(desk.read(), before)
    assert before["present"].count() == 60


def test_two_samples_that_overlap_are_both_complete(desk):
    for sheet in (*desk.export(60), *desk.export(61)):
        desk.hand_in(sheet)
    assert desk.read()["present"].count() < 121
    assert not desk.read()["owed"].any()


def test_a_coder_that_is_changed_afterwards_changes_nothing(desk):
    desk.hand_in(*desk.export(60))
    before = desk.corrected().codes
    desk.tables["codes"] = desk.tables["codes"].assign(probability=0.5, present=True)
    assert desk.corrected().codes == pytest.approx(before)


def test_further_chains_are_unchecked_until_a_top_up(desk):
    desk.hand_in(*desk.export(60))
    desk.tables = tables_for(desk.study, chains=7)
    assert "40 pairs came after" in desk.corrected().doubt
    desk.hand_in(*desk.export(2))
    assert "40 pairs came after" in desk.corrected().doubt
    desk.hand_in(*desk.export(30))
    assert desk.corrected().is_check


def test_a_contrast_of_little_weight_still_gets_enough_for_a_check(desk):
    for seed in range(4):
        desk.export(46, seed=seed)
        assert "warning" not in str(desk.said)


def test_too_few_decisions_are_warned_of_and_get_no_test(desk):
    desk.hand_in(*desk.export(12))
    advised = int(str(desk.said).rpartition("--decisions ")[2].rstrip("."))
    result = effect_of(desk.members("mood"), desk.corrected(), Analysis(), np.random.default_rng(1))
    assert (result.status, np.isnan(result.estimate)) == ("not_estimable", False)
    desk.directory /= "again"
    desk.export(advised)
    assert "warning" not in str(desk.said)


def test_the_advised_top_up_brings_the_coders_share_down(desk):
    def columns():
        corrected, rng = desk.corrected(), np.random.default_rng(1)
        result = effect_of(desk.members("mood"), corrected, Analysis(resamples=199), rng)
        return result.row()

    desk.hand_in(*desk.export(44))
    before = columns()
    desk.hand_in(*desk.export(before["more_decisions"]))
    assert before["coder_share"] > 0.3
    assert columns()["coder_share"] < 0.15


def test_an_adjudicators_decision_stands(desk):
    ann, bo = desk.export(50, "ann", "bo")
    desk.hand_in(ann, person=contrary)
    desk.hand_in(bo)
    out = desk.directory / "decide.csv"
    export_disagreements(desk.study, desk.tables["responses"], desk.directory, out)
    desk.hand_in(out)
    assert desk.read()["coder"].value_counts().to_dict() == {"ann": 40, "adjudicated": 10}
    assert desk.grids()["adjudicated"].weights is not None


def test_codes_that_no_longer_apply_are_counted_with_their_reason(desk):
    desk.hand_in(*desk.export(500))
    desk.tables["responses"].loc[0, "text"] = "Other words."
    desk.tables["propositions"].loc[0, "text"] = "Another claim."
    lapsed = desk.read(lapsed_codes)
    assert lapsed["count"].tolist() == [len(TAGS) - 1, 9]
    assert "the proposition was changed or removed after ann" in lapsed_warnings(lapsed)[1]
    assert len(desk.read()) == ALL_PAIRS - 22
    assert not desk.corrected().is_check
    assert "retold run tables" in str(refusal(desk.export, 10))


def test_with_no_automatic_codes_there_is_nothing_to_check(desk):
    desk.tables["coders"]["source"] = "codes"
    assert "nothing to check" in str(refusal(desk.export, 10))


def test_version_2_still_opens(desk):
    shutil.copytree(SAMPLE, desk.directory / "resources/sheets")
    table = desk.read()
    assert (len(table), table["present"].count(), table["wave"].max()) == (ALL_PAIRS, 5, 1)


def test_a_file_from_the_second_releases_page_and_a_stored_time_of_change(desk):
    shutil.copytree(SAMPLE, desk.directory / "resources/sheets")
    (summary,) = import_sheets(
        desk.directory, [SAMPLE.with_name("sheets-3") / "page-0.2.0.csv"]
    ).sheets
    assert (summary.changed, summary.unchanged, summary.blank) == (1, 1, 1)
    assert desk.read()["note"].dropna().tolist() == ["-ish"]
    shutil.copy(
        SAMPLE.with_name("sheets-3") / "returned-0003.json", desk.directory / "resources/sheets"
    )
    assert desk.read()["note"].dropna().tolist() == ["On second thoughts."]
