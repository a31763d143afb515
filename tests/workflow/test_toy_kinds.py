"""Two kinds that write only their design, turns and values get everything else from the core."""

import json

import pandas as pd
import pytest
from scipy import stats

from support.study import Study
from support.toys import with_toys

pytestmark = pytest.mark.xdist_group("toy kinds")
TALK = {"kind": "dialogue", "prompts": ["tea"], "conversations": 20, "rounds": 2}
TALES = {
    "kind": "merging",
    "prompts": ["merge"],
    "opening": "Tell a tale.",
    "chains": 8,
    "steps": 2,
}
PROMPTS = {"tea": "Is tea better than coffee?", "merge": "Merge these. One: {one} Other: {other}"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("toys")
    study = Study(
        root / "study",
        {"polly": {"backend": "parrot"}, "dice": {"backend": "simulated"}},
        {
            "talk": TALK | {"models": ["polly"]},
            "tales": TALES | {"models": ["dice"], "cheerful": {"direction": "two_sided"}},
        },
        prompts=PROMPTS,
    )
    study.environment = with_toys(root)
    study.retold("power", "--runs", "50")
    study.retold("lock")
    study.retold("run")
    return study


def sent(study, experiment, model):
    """The first unit's replies, each with the conversation that it answered."""
    replies = study.table("responses").query("experiment == @experiment and model == @model")
    prompts = study.table("prompts").set_index("key")["conversation"]
    own = replies[replies["unit"] == "1"].sort_values("turn")
    return own.assign(conversation=own["key"].map(prompts).map(json.loads))


def test_each_agent_sees_its_own_turns_as_the_assistants(study):
    turns = sent(study, "talk", "polly")
    assert turns["speaker"].tolist() == ["Ann", "Bo"] * 3
    roles = [[message["role"] for message in it] for it in turns["conversation"]]
    assert roles[2] == ["user", "assistant", "user"]
    assert roles[3] == ["user", "user", "assistant", "user"]


def test_a_step_has_two_parents(study):
    steps = sent(study, "tales", "dice")
    keys = steps["key"].tolist()
    assert steps["parents"].iloc[2:4].str.split().tolist() == [keys[:2], keys[1:3]]


def test_the_units_values_are_tested(study):
    effects = study.table("effects").set_index(["experiment", "model"])
    talk, tales = effects.loc["talk", "polly"], effects.loc["tales", "dice"]
    assert (talk["estimate"], talk["n"], talk["conclusion"]) == (0.25, 20, "supported")
    ratings = study.table("responses").query("experiment == 'tales'")["answer"].dropna()
    assert tales["p"] == pytest.approx(stats.ttest_1samp(ratings.astype(float), 4).pvalue)
    assert (tales["n"], tales["unit"], tales["scale"]) == (8, "chains", "raw")


def test_power_is_simulated_and_the_lock_states_it(study):
    power = pd.read_csv(study / "results/power/power.csv")
    assert power["units"].tolist() == [20, 40, 80, 160, 8, 16, 32, 64]
    assert (
        power.groupby("experiment")["power"].agg(lambda it: it.iloc[-1] - it.iloc[0]) > 0.3
    ).all()
    text = (study / "preregistration.md").read_text()
    for said in ("agreement: a true effect of 0.15", "cheerful: a true effect of 0.90"):
        assert said in text
