"""Studies that retold 0.1.0 and 0.2.0 ran on a loopback server and a simulated model.

They have chains with wrappers, a selection, a judge and a hosted seed. Those of 0.2.0 also have a
survey, a rating, and a chain whose wrappers were cut.
"""

import json
import shutil
from pathlib import Path

import pytest

from retold.calls.store import Store
from retold.kinds.chain import tasks
from retold.paths import RESPONSES, RUN_STATE
from retold.study.seeds import shares_one_seed
from retold.workflow.admission import admit
from retold.workflow.paid_twice import paid_twice
from retold.workflow.rehearsal import Rehearsal
from support.study import Study, chain


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(Path(__file__).parents[1] / "samples/studies-1.zip", folder)
    return folder


@pytest.fixture
def study(samples, tmp_path):
    study = Study(shutil.copytree(samples / "0.2.0-unlocked", tmp_path / "study"))
    study.config = json.loads((study / "config/config.yaml").read_text())
    (study / RUN_STATE).mkdir(parents=True)
    return study


@pytest.mark.parametrize("lock", ["locked", "unlocked"])
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_every_reply_is_used_and_none_is_lacking(samples, release, lock, monkeypatch):
    monkeypatch.setattr(tasks, "unwrapped", lambda text, source: "Read by another rule.")
    folder = samples / f"{release}-{lock}"
    checked, store = admit(folder, overrides={"offline": True}), Store(folder / RESPONSES)
    walked = Rehearsal(checked, store).run(folder)
    assert not walked.missing
    assert walked.used.keys() == {it.key for it in store if it.is_data}


def test_only_what_was_drawn_keeps_the_earlier_defaults(study):
    study.set("experiments.new", chain(models=["other"]))
    study.set("models.other.parameters", {"seed": 7})
    for _ in ("from the store", "from what was remembered"):
        given = admit(study.folder).study
        assert not given.experiments["mood"].strip_wrappers
        assert not given.experiments["frames"].counterbalance
        assert given.experiments["new"].strip_wrappers
        assert shares_one_seed(given.models["lab"]) and not shares_one_seed(given.models["other"])


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("experiments.mood.strip_wrappers", "strip_wrappers to false"),
        ("experiments.frames.counterbalance", "counterbalance to false"),
        ("models.lab.seed_per_call", "seed is different"),
    ],
)
def test_asking_for_a_new_default_stops_first(study, path, said):
    study.set(path, True)
    assert said in "".join(map(str, paid_twice(admit(study.folder), study.folder)))


def test_a_renamed_experiment_is_told_how_to_keep_its_protocol(study):
    def said(**switches):
        return "".join(map(str, paid_twice(admit(study.folder, overrides=switches), study.folder)))

    study.edit("config/config.yaml", '"mood"', '"tone"')
    assert "set experiments.tone.strip_wrappers to false" in said(keep_replies=True)
    study.edit("config/config.yaml", '"tone": {', '"tone": {"strip_wrappers": false,')
    assert "--keep-replies" in said() and not said(keep_replies=True)


def test_a_lock_keeps_the_protocol_only_of_replies_that_it_adopts(study, tmp_path):
    fresh = Study(shutil.copytree(study.folder, tmp_path / "fresh"))
    fresh.here("lock")
    study.here("lock", "--adopt-existing")
    assert admit(fresh.folder).study.experiments["mood"].strip_wrappers
    assert not Rehearsal(admit(study.folder), Store(study / RESPONSES)).run(study.folder).missing
