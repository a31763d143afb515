"""A study that retold 0.1.0 locked, scored with its offline coder, and had coded by a person.

One of its replies is a refusal in words, which that release took for a retelling.
"""

import hashlib
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from retold import __version__
from retold.cli.main import main
from retold.errors import RetoldError
from retold.migrations.conclusions import earlier_release
from retold.migrations.locks import upgraded_study
from retold.migrations.verifying import compare_versions, contradictions
from retold.registration.journal import read_journal
from retold.registration.lock_file import read_ledger
from retold.registration.records import Departure, EarlierResult, RegisteredPlan
from retold.registration.registered_results import with_registered
from retold.replication.verification import check_digests, verify
from retold.workflow.admission import admit
from support.archives import repacked
from support.study import Study

pytestmark = pytest.mark.xdist_group("versions")
SAMPLES = Path(__file__).parent.parent / "samples"
RELEASED = SAMPLES / "archive-1-coded.zip"


def unpacked(source, folder):
    zipfile.ZipFile(source).extractall(folder)
    (folder / "SHA256SUMS").unlink()
    return Study(folder)


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    study = unpacked(RELEASED, tmp_path_factory.mktemp("released"))
    study.environment["HF_HOME"] = str(study / "no models")
    study.before = study.table("effects"), study.replies()
    study.said = study.retold("run", "tables", "--offline")
    return study


def test_it_rebuilds_offline_by_the_rule_and_the_scores_that_it_registered(rebuilt):
    (deciding,) = rebuilt.table("effects").query("primary").itertuples()
    assert (deciding.coder, deciding.method) == ("offline", "propositions")
    assert not deciding.exploratory
    assert rebuilt.replies() == rebuilt.before[1]
    assert 'version.retold: "0.1.0"' in rebuilt.said


def test_it_draws_nothing_until_the_upgrade_is_accepted(rebuilt, tmp_path):
    study = Study(shutil.copytree(rebuilt.folder, tmp_path / "study"))
    assert "Upgraded to retold" in study.here("check", fails=True)
    assert "exploratory" not in study.here("amend", "--reason", "Upgraded.")
    checked = admit(study.folder)
    assert checked.study.analysis.primary_coder == "offline"
    assert not checked.registration.journal_complete
    (noted,) = checked.plan.before_other_software
    assert noted.conclusion == rebuilt.before[0].query("primary")["conclusion"].item()


def test_its_conclusion_stays_beside_todays_when_its_results_are_gone(rebuilt, tmp_path):
    (before,) = rebuilt.before[0].query("primary").itertuples()
    (now,) = rebuilt.table("effects").query("primary").itertuples()
    assert (now.earlier_release, now.earlier_conclusion) == ("0.1.0", before.conclusion)
    assert now.earlier_estimate == pytest.approx(before.estimate) != now.estimate
    study = Study(shutil.copytree(rebuilt.folder, tmp_path / "study"))
    shutil.rmtree(study / "results")
    (kept,) = earlier_release(study.folder, read_ledger(study.folder)).results
    assert float(kept.estimate) == pytest.approx(before.estimate)
    assert earlier_release(study.folder, None) is None


def test_a_journal_alone_holds_an_earlier_releases_conclusion(tmp_path):
    study = unpacked(SAMPLES / "archive-2.zip", tmp_path)
    (registered,) = study.table("registered").itertuples()
    shutil.rmtree(study / "results")
    earlier = admit(study.folder, tolerate_software=True).plan.earlier_release
    assert earlier.release == "0.2.0"
    assert [float(it.p) for it in earlier.results] == [pytest.approx(registered.p)]


def beside(effects, plan, recomputed=None):
    tables = {"effects": effects, "registered": pd.DataFrame()}
    return with_registered(tables, pd.DataFrame() if recomputed is None else recomputed, plan)


@pytest.mark.parametrize(
    ("earlier", "today", "demoted"),
    [
        ("not_supported", "supported", True),
        ("supported", "supported", False),
        ("supported", "unchecked", False),
        ("supported", "inconclusive", False),
        ("supported", "not_supported", False),
    ],
)
def test_new_software_can_withdraw_a_claim_and_cannot_make_one(rebuilt, earlier, today, demoted):
    place = "mood", "negative_vs_positive", "lab", "default", "offline", "propositions"
    noted = EarlierResult(*place, "0.4", "proportion", "0.01", "0.02", earlier)
    effects = rebuilt.table("effects").assign(conclusion=today)
    tables = beside(effects, RegisteredPlan(before_other_software=(noted,)))
    assert tables["effects"].query("primary")["exploratory"].item() == demoted
    assert tables["registered"]["p_holm"].tolist() == [0.02] * demoted


@pytest.mark.parametrize(
    ("release", "shown", "quoted"),
    [
        ("0.2.0", "inconclusive", "retold 0.2.0's “supported”"),
        (__version__, "supported", "is “sup"),
    ],
)
def test_a_claim_in_an_old_journal_is_not_given_as_todays(rebuilt, release, shown, quoted):
    place = "mood", "negative_vs_positive", "lab", "default", "ann", "propositions"
    noted = EarlierResult(
        *place, "0.4", "proportion", "0.01", "0.02", "supported", "false", release
    )
    departures = {"mood": Departure(("negative_vs_positive",), ("replies were lost",), False)}
    tables = beside(rebuilt.table("effects"), RegisteredPlan(departures, earlier_results=(noted,)))
    (row,) = tables["registered"].astype(object).fillna("").itertuples()
    assert (row.conclusion, row.source) == (shown, "journal")
    earlier = ("0.2.0", "supported") if release == "0.2.0" else ("", "")
    assert (row.earlier_release, row.earlier_conclusion) == earlier
    assert ("retold 0.2.0 computed this" in row.caution) == (release == "0.2.0")
    assert quoted in tables["effects"].query("primary")["note"].item()


def test_a_journal_says_which_release_gave_each_result(rebuilt, tmp_path):
    assert [it.release for it in read_journal(rebuilt.folder).results] == ["0.1.0", __version__]
    study = unpacked(SAMPLES / "archive-2.zip", tmp_path)
    assert [it.release for it in read_journal(study.folder).results] == ["0.2.0"]


def test_a_lock_that_let_the_automatic_coder_decide_still_does():
    """As 0.2.0 wrote a lock for `people_decide: false`."""
    with zipfile.ZipFile(SAMPLES / "archive-2.zip") as packed:
        stored = json.loads(packed.read("preregistration.lock.json"))["frozen"]["study"]
    assert upgraded_study(stored)["analysis"]["primary_coder"] is None
    stored["analysis"]["people_decide"] = False
    assert upgraded_study(stored)["analysis"]["primary_coder"] == "lexical"


def test_a_second_opinion_cannot_change_a_registered_result_that_is_computed_again(rebuilt):
    effects = rebuilt.table("effects")
    place = "mood", "negative_vs_positive", "lab", "default", "ann", "propositions"
    noted = EarlierResult(*place, "0.1", "proportion", "0.5", "0.5", "not_supported", "false")
    departures = {"mood": Departure(("negative_vs_positive",), ("a chain was added",))}
    plan = RegisteredPlan(departures, before_second_opinions=(noted,))
    tables = beside(effects, plan, effects.assign(p=0.001, conclusion="supported"))
    (registered,) = tables["registered"].itertuples()
    assert (registered.conclusion, registered.source) == ("not_supported", "journal")
    assert registered.departure.startswith("a chain was added and another person's codes")


def test_a_finished_sheet_that_changes_a_conclusion_is_only_told(rebuilt):
    place = "mood", "negative_vs_positive", "lab", "default", "offline", "corrected"
    noted = EarlierResult(*place, "-0.4", "proportion", "0.0001", "0.0002", "opposite", "false")
    plan = RegisteredPlan(first_checked=(noted,))
    tables = beside(rebuilt.table("effects"), plan)
    (deciding,) = tables["effects"].query("primary").itertuples()
    assert not deciding.exploratory
    assert "was “opposite” (−40.0 percentage points, adjusted p < .001)" in deciding.note


def test_edited_scores_are_not_used_and_do_not_verify(rebuilt, tmp_path):
    study = Study(shutil.copytree(rebuilt.folder, tmp_path / "study"))
    (scores,) = study.folder.glob("resources/scores/*/*.json")
    forged = scores.read_bytes().replace(b"[false,", b"[true,")
    assert forged != scores.read_bytes()
    scores.unlink()
    scores.with_stem(hashlib.sha256(forged).hexdigest()[:24]).write_bytes(forged)
    assert "No run of this study wrote these scores" in study.here("verify", fails=True)
    shutil.rmtree(study / "results")
    said = study.retold("run", "tables", "--offline", fails=True)
    assert "set aside" in said
    assert "has no stored score for some texts" in said


@pytest.mark.parametrize(
    ("name", "confirmed"),
    [
        ("archive-1", "codes, conditions"),
        ("archive-1-coded", "6 stored replies are whole"),
        ("archive-2", "mood/negative_vs_positive (lab, default): estimate"),
    ],
)
def test_an_honest_archive_is_confirmed_as_far_as_can_be_and_not_accused(name, confirmed, tmp_path):
    def with_removed_keys(files):
        config = YAML(typ="safe").load(files["config/config.yaml"])
        config["analysis"] |= {"people_decide": True, "whole_questions": False}
        files["config/config.yaml"] = json.dumps(config).encode()

    source = SAMPLES / f"{name}.zip"
    if name == "archive-2":
        source = repacked(source, tmp_path / source.name, with_removed_keys, reseal=True)
    found = verify(source)
    assert confirmed in " ".join(found.findings.confirmed)
    assert "The replies give these tables" in str(found)
    assert ("Verified" in str(found)) == found.is_verified == (not found.findings.unconfirmed)


def forged(name, tmp_path):
    def forge(files):
        effects = pd.read_parquet(io.BytesIO(files["results/tables/effects.parquet"]))
        effects.loc[effects["primary"], ["p", "p_holm"]] = 0.001
        effects["exploratory"] = False
        files["results/tables/effects.parquet"] = effects.to_parquet()
        as_csv = effects.to_csv(index=False).replace("True", "true").replace("False", "false")
        files["results/tables/effects.csv"] = as_csv.encode()
        files["stories/day/story.txt"] += b" Struck out."

    return repacked(SAMPLES / name, tmp_path / name, forge, reseal=True)


def test_a_forged_p_is_never_verified(tmp_path):
    done = CliRunner().invoke(main, ["verify", str(forged("archive-1.zip", tmp_path))])
    assert (done.exit_code, "verified" in done.output.lower()) == (3, False)
    unconfirmed = done.output.partition("Could not be confirmed:")[2]
    assert re.search(r"Stored: .*p = 0\.001.*Today: “not supported”", unconfirmed)
    assert "stories.day.text" in unconfirmed
    with pytest.raises(RetoldError, match=r"is not one that journal\.jsonl noted"):
        verify(forged("archive-2.zip", tmp_path))


@pytest.mark.parametrize(
    ("table", "change", "is_wrong"),
    [
        ("effects", lambda rows: rows.assign(estimate=0.9), "csv differs"),
        ("effects", lambda rows: rows.assign(conclusion="supported"), "csv differs"),
        ("effects", lambda rows: rows.assign(p=float("nan")), "csv differs"),
        ("effects", lambda rows: rows[~rows["primary"]], "csv differs"),
        ("effects", lambda rows: rows.assign(ci_low=0.05), ""),
        ("codes", lambda rows: rows.assign(present=False), ""),
        ("codes", lambda rows: rows[1:], ""),
        ("responses", lambda rows: rows.assign(text="Forged."), "not the reply"),
    ],
)
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_no_edit_of_a_table_is_confirmed(rebuilt, tmp_path, table, change, is_wrong, suffix):
    tables = rebuilt / "results/tables"
    stored = shutil.copytree(tables, tmp_path / "results/tables")
    (tmp_path / "resources").symlink_to(rebuilt / "resources")
    rewrite(stored / f"{table}.{suffix}", change)
    assert compare_versions(stored, tables).unconfirmed
    assert bool(list(contradictions(tmp_path))) == bool(is_wrong)


def rewrite(path, change):
    if path.suffix == ".csv":
        change(pd.read_csv(path)).to_csv(path, index=False)
    else:
        change(pd.read_parquet(path)).to_parquet(path, index=False)


def test_an_archive_in_format_2_opens(tmp_path):
    """It holds a lock and an amendment in format 2, and a journal in format 1."""
    study = unpacked(SAMPLES / "archive-2.zip", tmp_path)
    assert check_digests(study.folder)[1] == 4
    registration = admit(study.folder, tolerate_software=True).registration
    assert [it.data_existed for it in registration.amendments] == [True]
    assert registration.made_exploratory == ("mood/negative_vs_positive",)


def test_a_lock_in_format_3_opens(tmp_path):
    """It has an amendment in format 3, and a journal in format 2."""
    shutil.unpack_archive(SAMPLES / "lock-3.zip", tmp_path)
    checked = admit(tmp_path, tolerate_software=True)
    assert checked.registration.made_exploratory == ("mood/negative_vs_positive",)
    assert [it.release for it in checked.plan.earlier_results] == ["0.3.0"]
