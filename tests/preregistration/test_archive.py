import shutil
import zipfile

import pandas as pd
import pytest

from retold.errors import RetoldError
from retold.replication import archive
from retold.replication.verification import verify
from support.archives import repacked
from support.provider import Provider, completion
from support.study import Study, chain, hosted, write_story

pytestmark = pytest.mark.xdist_group("archive")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Locked, amended, run and archived, with a story from elsewhere. The server is gone."""
    root = tmp_path_factory.mktemp("archived")
    write_story(root / "outside" / "day")
    with Provider() as provider:
        provider.script = [completion(None, refusal="No.")]
        made = Study(
            root / "study", {"lab": hosted(provider)}, {"mood": chain(stories=["../outside/day"])}
        )
        made.retold("lock")
        made.set("experiments.mood.chains", 6)
        made.retold("amend", "--reason", "One more chain.")
        made.retold("run")
    made.retold("archive", "study.zip")
    return made


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_an_archive_is_complete_and_the_same_each_time(study):
    names = zipfile.ZipFile(study / "study.zip").namelist()
    assert {f"resources/responses/{key[:2]}/{key}.json" for key in study.replies()} <= set(names)
    for name in (
        "results/dictionary.csv",
        "results/refit.R",
        "results/load.R",
        "journal.jsonl",
        "results/exports/methods.md",
        "environment/requirements.txt",
        "preregistration.md",
    ):
        assert name in names
    shutil.rmtree(study / "results")
    study.retold("archive", "again.zip")
    assert (study / "again.zip").read_bytes() == (study / "study.zip").read_bytes()


@pytest.mark.thorough
def test_a_study_verifies_in_place(study):
    assert "Verified: 16 stored replies" in study.retold("verify")


@pytest.mark.parametrize(
    "kind",
    ["reply", "results/tables/effects.csv", "results/tables/codes.parquet", "amendments.jsonl"],
)
def test_one_changed_byte_fails_and_names_the_file(study, tmp_path, kind):
    key = min(study.replies())
    name = f"resources/responses/{key[:2]}/{key}.json" if kind == "reply" else kind
    zipped = repacked(
        study / "study.zip",
        tmp_path / "a.zip",
        lambda files: files.update({name: flipped(files[name])}),
    )
    folder = shutil.copytree(study.folder, tmp_path / "folder")
    (folder / name).write_bytes(flipped((folder / name).read_bytes()))
    for source in (zipped, folder):
        with pytest.raises(RetoldError, match=name):
            verify(source)


def test_a_forged_table_fails_even_with_fresh_checksums(study, tmp_path):
    def forge(files):
        effects = study.table("effects")
        effects.loc[effects["primary"], ["estimate", "p"]] = 0.001
        files["results/tables/effects.parquet"] = effects.to_parquet()

    with pytest.raises(RetoldError, match=r"effects\.parquet: This table is not what the stored"):
        verify(repacked(study / "study.zip", tmp_path / "a.zip", forge, reseal=True))


def test_paths_outside_the_folder_and_too_much_content_are_refused(study, tmp_path, monkeypatch):
    for name in ("../escape.txt", str(tmp_path / "escape.txt")):
        with pytest.raises(RetoldError, match="outside"):
            verify(
                repacked(
                    study / "study.zip",
                    tmp_path / "a.zip",
                    lambda files, name=name: files.update({name: b""}),
                )
            )
    assert not (tmp_path / "escape.txt").exists()
    with pytest.raises(RetoldError, match="outside the study's folder"):
        verify(
            repacked(
                study / "study.zip",
                tmp_path / "a.zip",
                lambda files: files.pop("external/paths.json"),
                True,
            )
        )
    monkeypatch.setattr(archive, "MAX_BYTES", 100_000)
    with pytest.raises(RetoldError, match="unpacks"):
        verify(study / "study.zip")


def test_verifying_runs_no_code_from_the_archive(study, tmp_path):
    marker = tmp_path / "ran"
    code = f"open({str(marker)!r}, 'w')\n".encode()
    planted = (
        "Snakefile",
        "workflow/Snakefile",
        "sitecustomize.py",
        "snakemake.py",
        "retold/__init__.py",
        "pandas.py",
    )
    zipped = repacked(
        study / "study.zip",
        tmp_path / "a.zip",
        lambda files: files.update(dict.fromkeys(planted, code)),
        True,
    )
    assert verify(zipped).is_verified
    assert not marker.exists()


@pytest.mark.thorough
def test_a_rerun_draws_afresh_on_a_newer_model_and_keeps_the_first_run(provider, tmp_path):
    first = Study(tmp_path / "first", {"lab": hosted(provider)})
    assert "not locked" in first.retold("rerun", "../second", fails=True)
    first.retold("lock")
    first.retold("run", "tables")
    before = first.tables(), first.replies()
    (first / "resources/exclusions.csv").write_text(f"key,reason\n{min(before[1])},odd\n")
    first.here("amend", "--reason", "An odd reply.")
    first.retold("rerun", "../second", "--model", "lab=newer")
    assert [request["model"] for request in provider.requests] == ["loopback"] * 15 + ["newer"] * 15
    assert (first.tables(), first.replies()) == before
    kept = pd.read_parquet(tmp_path / "second/resources/first-run/effects.parquet")
    assert kept.equals(first.table("effects"))
    assert not (tmp_path / "second/resources/exclusions.csv").exists()
    assert "first run" in (tmp_path / "second/results/report.html").read_text().lower()


def test_an_edited_preregistration_or_a_dropped_amendment_fails(study, tmp_path):
    def reverse(files):
        files["preregistration.md"] = files["preregistration.md"].replace(b"above", b"below")

    with pytest.raises(RetoldError, match=r"preregistration\.md: This is not the text"):
        verify(repacked(study / "study.zip", tmp_path / "a.zip", reverse, reseal=True))
    with pytest.raises(RetoldError, match=r"amendments\.jsonl: The report was made"):
        verify(
            repacked(
                study / "study.zip", tmp_path / "b.zip", lambda f: f.pop("amendments.jsonl"), True
            )
        )


@pytest.mark.thorough
def test_results_from_another_config_are_not_overwritten_by_an_archive(tmp_path):
    study = Study(tmp_path, {"lab": {"backend": "simulated"}})
    (study / "big.yaml").write_text("experiments: {mood: {chains: 6}}")
    study.retold("run", "--", "--configfile", "big.yaml")
    assert "other settings: big.yaml" in study.retold("archive", "a.zip", fails=True)
    assert len(study.table("responses")) == 18


def test_a_recording_cannot_pass_for_a_replication(tmp_path):
    models = {"old": {"backend": "recorded", "transcripts": "told.csv"}}
    study = Study(tmp_path / "first", models)
    (study / "told.csv").write_text("story,chain,step,text\nday,1,1,A wasp stung Ada.\n")
    study.retold("lock", "--adopt-existing")
    study.retold("run", "tables")
    assert "would draw nothing" in study.retold("rerun", "../b", fails=True)
    study.set("models.new", {"backend": "simulated"})
    study.retold("amend", "--reason", "A live model.")
    assert "is a recording" in study.retold("rerun", "../b", "--model", "old=new", fails=True)
    study.retold("rerun", "../b", "--no-run")
    assert "recorded outputs existed before" in (tmp_path / "b/preregistration.md").read_text()


@pytest.mark.thorough
def test_recorded_stimuli_are_rerun_on_a_new_model_in_one_command(provider, tmp_path):
    models = {"old": {"backend": "recorded", "transcripts": "told.csv"}}
    study = Study(tmp_path / "first", models, {"mood": chain(chains=2, steps=1)})
    (study / "told.csv").write_text("story,chain,step,text\nday,1,1,A wasp stung Ada.\n")
    new = "--model", "gpt=newer", "--backend"
    assert "Did you mean 'openai'" in study.here("rerun", "../b", *new, "opnai", fails=True)
    assert "--backend" in study.here("rerun", "../b", *new[:2], fails=True)
    study.retold("rerun", "../b", *new, "openai", "--base-url", provider.url)
    assert [request["model"] for request in provider.requests] == ["newer"] * 2
    again = Study(tmp_path / "b")
    assert again.table("effects").query("primary")["model"].tolist() == ["old", "gpt"]
    assert "matches its preregistration" in again.here("check")
