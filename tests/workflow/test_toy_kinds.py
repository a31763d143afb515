"""Two kinds that write only their design, turns and values get everything else from the core."""

import json

import pandas as pd
import pytest
from scipy import stats

from support.browsing import chromium, one_computer
from support.coding_sheets import fill
from support.study import Study
from support.toys import with_toys

pytestmark = pytest.mark.xdist_group("toy kinds")
TALK = {"kind": "dialogue", "prompts": ["tea"], "conversations": 24, "rounds": 2}
TALES = {
    "kind": "merging",
    "prompts": ["merge"],
    "opening": "Tell a tale.",
    "chains": 8,
    "steps": 2,
}
PROMPTS = {"tea": "Is tea better than coffee?", "merge": "Merge these. One: {one} Other: {other}"}
# What pairs of people said at the end, and how people rated their last tale. One gave no rating.
AGREED = [("yes", "yes")] * 5 + [("yes", "no")] * 2 + [("no", "no")]
RATED = ["6", "7", "6", "6", "7", "6", "7", "I forget"]


def write_recorded(path, units):
    rows = [
        {"unit": f"group {unit}", "turn": turn, "text": text, "participant": f"{unit}-{turn % 2}"}
        for unit, texts in enumerate(units)
        for turn, text in enumerate(texts, 1)
    ]
    pd.DataFrame(rows).to_csv(path, index=False)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Planned, locked and run; then checked by a person, and run again."""
    root = tmp_path_factory.mktemp("toys")
    recorded = {it: {"backend": "recorded", "transcripts": f"{it}.csv"} for it in ("pairs", "rows")}
    study = Study(
        root / "study",
        {"polly": {"backend": "parrot"}, "dice": {"backend": "simulated"}, **recorded},
        {
            "talk": TALK | {"models": ["polly", "pairs"]},
            "tales": TALES | {"models": ["dice", "rows"], "cheerful": {"direction": "two_sided"}},
        },
        prompts=PROMPTS,
    )
    talk = ["Tea is calmer.", "Coffee is stronger.", "Tea has more kinds.", "That is so."]
    write_recorded(study / "pairs.csv", ([*talk, *end] for end in AGREED))
    tale = ["A fox hid.", "A hen sang.", "A fox hid as a hen sang.", "The hen sang to the fox."]
    write_recorded(study / "rows.csv", ([*tale, rating] for rating in RATED))
    study.environment = with_toys(root)
    study.retold("power", "--runs", "50")
    study.retold("lock", "--adopt-existing")
    study.retold("run", "tables")
    study.unchecked = study.table("effects").set_index(["experiment", "model"])
    study.retold("sheets", "export", "--replies", "1000", "--format", "csv")
    (sheet,) = study.folder.glob("sheets/*.csv")
    study.retold("sheets", "import", fill(sheet, contrary), "--coder", "ann")
    study.retold("run")
    return study


def contrary(row):
    """Reads the parrot's "Yes." as no, and every other reply as retold does."""
    reply = row["reply"]
    closed = {"Yes.": "no", "No.": "no", "no": "no", "I forget": "no answer"}
    return {"answer": reply if reply.isdigit() else closed.get(reply, "yes")}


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
    talk, tales = study.unchecked.loc["talk", "polly"], study.unchecked.loc["tales", "dice"]
    assert (talk["estimate"], talk["n"], talk["conclusion"]) == (0.25, 24, "supported")
    ratings = study.table("responses").query("model == 'dice'")["answer"].dropna()
    assert tales["p"] == pytest.approx(stats.ttest_1samp(ratings.astype(float), 4).pvalue)
    assert (tales["n"], tales["unit"], tales["scale"]) == (8, "chains", "raw")


def test_power_is_simulated_and_the_lock_states_it(study):
    power = pd.read_csv(study / "results/power/power.csv")
    assert power["units"].tolist() == [24, 48, 96, 192, 8, 16, 32, 64]
    assert (
        power.groupby("experiment")["power"].agg(lambda it: it.iloc[-1] - it.iloc[0]) > 0.3
    ).all()
    text = (study / "preregistration.md").read_text()
    for said in ("agreement: a true effect of 0.15", "cheerful: a true effect of 0.90"):
        assert said in text


def test_the_preregistration_has_the_design_and_the_test(study):
    text = (study / "preregistration.md").read_text()
    for said in (
        "rounds: 2",
        "A t test over the",
        "24 conversations",
        "minus 4",
        *PROMPTS.values(),
    ):
        assert said in text
    assert "Retellings are coded" not in text


def test_recorded_replies_are_read_and_tested_like_a_models(study):
    pairs, rows = study.unchecked.loc["talk", "pairs"], study.unchecked.loc["tales", "rows"]
    assert (pairs["focal_mean"], pairs["n"], pairs["simulated"]) == (0.75, 8, False)
    assert (rows["n"], rows["bound_low"], rows["bound_high"]) == (7, 46 / 8 - 4, 52 / 8 - 4)
    assert study.table("responses")["participant"].nunique() == 16


def test_a_persons_check_withholds_just_the_conclusion_that_it_contradicts(study):
    agreement = study.table("reply_agreement").query("asked == 'answer'").dropna(subset="model")
    shares = agreement.set_index("model")["agreement"].to_dict()
    assert shares == {"polly": 0.25, "pairs": 1, "dice": 1, "rows": 1}
    words = study.table("effects").set_index("model")["conclusion"]
    assert (words["polly"], words["rows"]) == ("inconclusive", "supported")


def test_the_report_has_the_recorded_transcripts(study):
    page = (study / "results/report.html").read_text()
    for said in ("Coffee is stronger.", "The hen sang to the fox.", "Ann", "SIMULATED"):
        assert said in page


def test_the_manuscript_describes_the_turns_and_draws_each_unit(study):
    methods = (study / "results/exports/methods.md").read_text()
    for said in (
        "had 8 to 24 conversations",
        "Each had 6 turns, taken by “Ann” and “Bo”",
        "a choice between yes and no",
        "these values against 4 by a one-sample *t* test",
    ):
        assert said in methods
    assert "fresh conversation" not in methods
    results = (study / "results/exports/results.md").read_text()
    assert "*t*(23)" in results and "how cheerful the last text is" in methods
    assert "25.0 percentage points more than 50%" in results and "units-tales-cheerful" in results
    drawn = pd.read_csv(study / "results/figures/units-tales-cheerful.csv")
    ratings = study.table("responses").query("experiment == 'tales'")["answer"].dropna()
    assert sorted(drawn.query("series == 'one unit'")["value"]) == sorted(ratings.astype(float))


def test_the_reader_shows_both_parents(study):
    with chromium() as browser, one_computer(browser) as open_tab:
        page = open_tab(study / "results/report.html")
        page.select_option("#replies-experiment", "tales")
        assert "Follows from turns 1, 2." in page.inner_text("#replies-view")
