import json
import re
import shutil

import pytest

from retold.errors import RetoldError
from retold.paths import BUNDLE, PACKAGE
from retold.registration import software
from retold.registration.code import locked_files
from retold.registration.locking import amend_study, lock_study
from retold.study.load import load_study
from retold.workflow.admission import admit, with_engine
from support.study import EVENTS, Study, chain, hosted

LOCAL = {"backend": "local", "model": "org/model", "revision": "a" * 40}


def lock(folder, adopt=False):
    return lock_study(folder, with_engine(load_study(folder).study), adopt)[0]


@pytest.fixture
def study(provider, tmp_path):
    judging = {
        "kind": "judge",
        "questions": "questions.csv",
        "answers": ["lab", "lab"],
        "judges": ["lab"],
    }
    models = {
        "lab": hosted(provider, max_tokens=99, price={"input": 1, "output": 1}),
        "spare": LOCAL,
    }
    made = Study(tmp_path / "study", models, {"mood": chain(models=["lab"]), "judging": judging})
    (made / "questions.csv").write_text("id,question\nq1,Why is the sky blue?\n")
    (made / "resources/prompts").mkdir(parents=True)
    (made / "resources/prompts/summarize.txt").write_text("Shorten this: {story}\n")
    made.digest = lock(made.folder).digest
    return made


FROZEN = [
    ("stories.day.text", ("stories/day/story.txt", "wasp", "bee")),
    ("stories.day.propositions.p1.tags", ("stories/day/propositions.csv", "negative", "positive")),
    ("stories.day.propositions.p1.text", ("stories/day/propositions.csv", "wasp", "bee")),
    (
        "experiments.mood.conditions.1.template",
        ("resources/prompts/summarize.txt", "Shorten", "Cut"),
    ),
    ("experiments.judging.questions.q1.text", ("questions.csv", "blue", "red")),
    ("models.lab.model", "another"),
    ("models.spare.revision", "b" * 40),
    ("models.lab.settings.temperature", ("models.lab.temperature", 0.1)),
    ("experiments.mood.chains", 6),
    ("hypothesis.direction", ("experiments.mood.contrasts.negative_vs_positive.direction", "less")),
    ("coder.kind", "offline"),
    ("analysis.primary_method", "paper"),
    ("analysis.engine", "lme4"),
    ("seed", 2),
]


@pytest.mark.parametrize(("name", "change"), FROZEN, ids=[name for name, _ in FROZEN])
def test_each_frozen_item_is_refused_by_name(study, name, change):
    if not isinstance(change, tuple):
        study.set(name, change)
    else:
        (study.edit if len(change) == 3 else study.set)(*change)
    assert f"{name}: " in study.here("check", fails=True)


def test_overrides_and_other_files_are_refused_too(study, provider):
    (study / "other.yaml").write_text("experiments: {mood: {steps: 4}}")
    assert "seed: 1 → 2" in study.snakemake("--config", "seed=2", fails=True)
    assert "steps: 3 → 4" in study.retold("run", "--", "--configfile", "other.yaml", fails=True)
    study.edit("stories/day/story.txt", "wasp", "bee")
    assert "stories.day.text: " in study.snakemake(fails=True)
    assert not provider.requests


def test_operational_settings_stay_free(study, provider):
    free = {"concurrency": 2, "requests_per_minute": 1e5, "tokens_per_minute": 1e9, "timeout": 60}
    free |= {
        "retries": 1,
        "parallel_jobs": 2,
        "api_key_env": "OTHER_KEY",
        "price": {"input": 2, "output": 2},
    }
    for key, value in free.items():
        study.set(f"models.lab.{key}", value)
    study.set("models.spare.batch_size", 2)
    study.set("shard_size", 9)
    study.environment["OTHER_KEY"] = "k"
    study.snakemake("collect", "--config", "budget=10")
    assert len(provider.requests) == 15 + 14


@pytest.mark.parametrize("changed", ["scipy", "retold.statistics"])
def test_changed_software_is_a_deviation_that_an_amendment_accepts(study, monkeypatch, changed):
    version, code = software.library_version, software.locked_digests()
    monkeypatch.setattr(software, "library_version", lambda n: "99" if n == changed else version(n))
    if changed in code:
        monkeypatch.setattr(software, "locked_digests", lambda: code | {changed: "99"})
    with pytest.raises(RetoldError, match=f'deviation in software, version.{changed}: .* → "99"'):
        admit(study.folder)
    amend_study(study.folder, with_engine(load_study(study.folder).study), "Upgraded.")
    assert admit(study.folder).registration.amendments[0].data_existed is False


def test_line_endings_and_the_folder_do_not_change_the_digest(study, tmp_path):
    moved = shutil.copytree(study.folder, tmp_path / "elsewhere")
    for path in moved.rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert admit(moved).registration.digest == study.digest
    for path in moved.glob("preregistration*"):
        path.unlink()
    assert lock(moved).digest == study.digest


def test_a_lock_cannot_be_edited_removed_or_made_twice(study):
    with pytest.raises(RetoldError, match="locked already"):
        lock(study.folder)
    study.edit("preregistration.lock.json", '"chains": 5', '"chains": 6')
    with pytest.raises(RetoldError, match="was edited"):
        admit(study.folder)
    (study / "preregistration.lock.json").unlink()
    with pytest.raises(RetoldError, match="lock is missing"):
        admit(study.folder)


def test_a_local_model_must_be_pinned(tmp_path):
    Study(tmp_path, {"lab": LOCAL | {"revision": "main"}})
    with pytest.raises(RetoldError, match=r"models\.lab\.revision"):
        lock(tmp_path)


@pytest.mark.thorough
def test_adopted_pilot_replies_are_used_and_declared(provider, tmp_path):
    study = Study(tmp_path, {"lab": hosted(provider)})
    study.retold("run", "collect")
    study.retold("lock", "--adopt-existing")
    study.retold("run")
    assert len(provider.requests) == 15
    assert "Data existed before this lock" in (study / "preregistration.md").read_text()
    assert "adopted" in (study / "results/report.html").read_text()


def test_a_hypothesis_is_confirmatory_only_if_added_before_the_data(provider, tmp_path):
    study = Study(tmp_path, {"lab": hosted(provider)})
    study.retold("run", "collect")
    study.retold("lock")
    contrast = {"focal": ["positive"], "reference": ["negative"]}
    study.set("experiments.mood.contrasts.early", contrast)
    assert "before any data" in study.retold("amend", "--reason", "Forgot one.")
    study.retold("run", "collect")
    assert len(provider.requests) == 15 + 15

    study.set("experiments.mood.contrasts.late", contrast)
    assert "after data existed" in study.retold("amend", "--reason", "One more test.")
    study.retold("run")
    assert len(provider.requests) == 15 + 15
    exploratory = study.table("effects").query("primary").set_index("contrast")["exploratory"]
    assert exploratory.to_dict() == {"negative_vs_positive": False, "early": False, "late": True}
    assert study.table("spend").set_index("role")["calls"].to_dict() == {
        "retelling": 15,
        "unused": 15,
    }
    assert "One more test." in (study / "results/report.html").read_text()

    lines = (study / "amendments.jsonl").read_text().splitlines()
    assert json.loads(lines[1])["previous"] == json.loads(lines[0])["digest"]
    (study / "amendments.jsonl").write_text(lines[1] + "\n")
    with pytest.raises(RetoldError, match="chain is broken"):
        admit(study.folder)


@pytest.mark.thorough
def test_a_model_that_never_answered_leaves_the_other_confirmatory(provider, tmp_path):
    models = {name: hosted(provider, model=name) for name in ("lab", "retired")}
    provider.answer = lambda _: " ".join(EVENTS["negative"])
    study = Study(tmp_path, models, {"mood": chain(steps=1)})
    study.here("lock")
    study.retold("run", "--", "results/work/collected/chains-lab-1.json")
    study.set("experiments.mood.models", ["lab"])
    study.here("amend", "--reason", "The provider retired a model.")
    study.retold("run", "tables")
    (deciding,) = study.table("effects").query("primary").itertuples()
    assert not deciding.exploratory
    assert deciding.p_holm == pytest.approx(2 * deciding.p)


def test_an_inverted_line_of_code_is_noticed_and_a_reworded_report_is_not(tmp_path):
    for folder in ("workflow", "resources/prompts"):
        shutil.copytree(BUNDLE / folder, tmp_path / folder)
    study = Study(tmp_path / "study", {"lab": {"backend": "simulated"}})
    study.here("lock")
    study.environment["PYTHONPATH"] = str(tmp_path / "workflow")
    study.edit("../workflow/retold/report/page.py", '"Exclusions"', '"Left out"')
    assert "matches its preregistration" in study.retold("check")
    study.edit(
        "../workflow/retold/kinds/chain/jobs/code_batch.py",
        "[code.present for",
        "[not code.present for",
    )
    assert "deviation in software, version.retold.kinds" in study.retold("check", fails=True)


def test_the_lock_covers_every_kind_backend_coder_and_measure():
    folders = ("kinds", "backends", "checking", "statistics")
    files = {
        path.relative_to(PACKAGE).as_posix()
        for folder in folders
        for path in (PACKAGE / folder).rglob("*.py")
    }
    # These word, plan or hand out; what they make is stored, or is no number of a study.
    free = re.compile(
        r"/(report|power)[./]|^checking/|/(fetch|decisions|starting|contrasts_words).py"
        r"|/(osf|drafting|coder_commands)/"
        r"|/sheets/(allocation|\w+_export).py"
    )
    assert [name for name in files - locked_files() if not free.search(name)] == []
    assert {"checking/replies.py", "kinds/chain/sheets/decisions.py"} <= locked_files()
    assert "kinds/chain/sheets/codes.py" in locked_files()
