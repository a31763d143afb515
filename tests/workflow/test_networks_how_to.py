"""The manual's populations: locked, run, checked by a person, and read in a browser."""

import shutil

import pandas as pd
import pytest
from ruamel.yaml import YAML
from scipy import stats

from support.browsing import chromium, one_computer
from support.coding_sheets import rows_of
from support.manual import blocks, shell
from support.study import Study, chain, write_story

pytestmark = pytest.mark.xdist_group("networks")
PAGE = "docs/networks.md"
FIRST, MIXED, RECORDED = map(YAML(typ="safe").load, blocks(PAGE, "yaml"))
TOLD = """chain,step,agent,text
1,1,1,A wasp stung Ada.
1,1,2,The choir won gold.
1,2,2,A wasp stung Ada.
"""
CODED = "chain,step,agent,proposition,present\n1,1,1,p1,1\n1,1,2,p1,0\n"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")
    shell(blocks(PAGE, "sh")[0], folder)
    study = Study(folder / "village")
    write_story(study / "stories/day")
    (study / "resources/edges.csv").write_text(blocks(PAGE, "csv")[0])
    (study / "told.csv").write_text(TOLD)
    (study / "codes.csv").write_text(CODED)
    models = {
        "small": {"backend": "simulated", "bias": {"negative": 3}},
        "large": {"backend": "simulated"},
        "people": {"backend": "recorded", "transcripts": "told.csv"},
    }
    experiments = {
        "village": FIRST["experiments"]["village"] | {"models": ["small"]},
        "mixed": chain(**MIXED, network="star", chains=1, steps=2, contrasts={}),
        "drawn": chain(models=["small"], network="resources/edges.csv", steps=2, contrasts={}),
        "told": chain(models=["people"], contrasts={}),
    }
    analysis = {"engine": "statsmodels", "methods": ["propositions", "chains"], "resamples": 999}
    study.write_config(
        {"models": models, "experiments": experiments, "analysis": analysis}
        | {"coder": {"kind": "lexical"}, "personas": {"sceptic": "You doubt everything."}}
        | {"recorded_coders": {"bo": {"model": "people", "codes": "codes.csv"}}}
    )
    study.planned = study.here("plan")
    study.here("lock", "--adopt-existing")
    study.retold("run", "tables")
    study.here("sheets", "export", "--coder", "ann", "--decisions", "60", "--format", "csv")
    sheet = pd.DataFrame(rows_of(study / "sheets/sheet-1-ann.csv"))
    sheet["present"] = [int(it.statement in it.retelling) for it in sheet.itertuples()]
    sheet.to_csv(study / "back.csv", index=False)
    study.here("sheets", "import", "back.csv")
    study.retold("run")
    return study


def test_the_plan_counts_every_agent(study):
    calls = study.table("responses").groupby(["experiment", "called"]).size()
    assert calls.to_dict() == {
        ("drawn", "small"): 30,
        ("mixed", "large"): 2,
        ("mixed", "small"): 10,
        ("village", "small"): 240,
    }
    assert " 280 " in study.planned
    hub = study.table("agents").query("name == 'hub'")
    assert hub[["agent", "called", "reads"]].to_numpy().tolist() == [[1, "large", "2 3 4 5 6"]]


def test_populations_are_the_units(study):
    effects = study.table("effects")
    (tested,) = effects.query("contrast == 'converges_more'").itertuples()
    last = (
        study.table("measures").query("step == 4").groupby(["condition", "chain"])["value"].mean()
    )
    welch = stats.ttest_ind(last["network complete"], last["network ring"], equal_var=False)
    assert (tested.n, tested.p) == (10, pytest.approx(welch.pvalue))
    assert set(effects.query("method == 'chains' and coder == 'lexical'")["n"]) == {5}


def test_peoples_codes_are_of_single_agents(study):
    codes = study.table("codes")
    both = codes.query("coder == 'ann'").merge(
        codes.query("coder == 'lexical'"),
        on=["experiment", "condition", "chain", "step", "agent", "proposition"],
    )
    assert len(both) == 60
    assert (both["present_x"] == both["present_y"]).all()
    assert codes.query("coder == 'bo'")[["agent", "present"]].to_numpy().tolist() == [
        [1, 1],
        [2, 0],
    ]
    decided = study.table("effects").query("contrast == 'negativity' and primary")
    assert set(decided["method"]) == {"corrected"}
    assert (decided["estimate"] > 0.2).all()
    assert study.table("exclusions")[["experiment", "count"]].to_numpy().tolist() == [["told", 1]]


def test_the_report_describes_and_draws_the_networks(study):
    methods = (study / "results/exports/methods.md").read_text()
    assert "on the network “complete” read 5 neighbours (30 directed edges)" in methods
    assert "2 of the 6 agents had the persona “sceptic”" in methods
    assert "a population of 6 agents" in (study / "preregistration.md").read_text()
    drawn = pd.read_csv(study / "results/figures/network-village-negativity.csv")
    assert len(drawn) == 2 * 2 * 4 * 6


def test_the_reader_shows_any_agents_view(study):
    responses = study.table("responses").set_index("key")
    wanted = "condition == 'network ring' and chain == 2 and step == 3 and agent == 4"
    (row,) = responses.query(wanted).itertuples()
    parents = responses.loc[row.parents.split()]
    with chromium() as browser, one_computer(browser) as open_tab:
        page = open_tab(study / "results/report.html")
        page.select_option("#chains-chain", "2, agent 4")
        column = page.locator("#chains-view article").nth(3)
        column.locator(".sent summary").click()
        assert f"Read {', '.join(parents['speaker'])}." in column.inner_text()
        assert "\n\n---\n\n".join(parents["text"]) in column.locator(".sent p").text_content()


def test_power_for_a_measure_rises_with_the_populations(study):
    study.set("experiments.village.contrasts", {"more": {"measure": "word_overlap"}})
    sides = {"focal": "complete", "reference": "ring"}
    study.set("experiments.village.contrasts.between", {"measure": "word_overlap"} | sides)
    study.here("power", "--runs", 200)
    power = pd.read_csv(study / "results/power/power.csv").query("contrast == 'between'")
    # By the noncentral t distribution, for an effect of one SD.
    assert power["power"].tolist() == pytest.approx([0.28, 0.56, 0.87, 0.99], abs=0.1)
    assert "As in the pilot" in study.here("power", "--runs", 10, "--pilot", ".")


def test_recorded_populations_give_the_manuals_values(tmp_path, data):
    study = Study(tmp_path, RECORDED["models"], RECORDED["experiments"])
    study.set("measures", RECORDED["measures"])
    shutil.copytree(data / "llm_culture", study / "resources")
    study.retold("run", "tables")
    ends = study.table("measures").query("step in (1, 10)")
    means = ends.groupby(["measure", "model", "step"])["value"].mean().round(4)
    assert means["raw_overlap"].tolist() == [0.1551, 0.3999, 0.1525, 0.1997]
    assert means["word_overlap"].tolist() == [0.1550, 0.3997, 0.1525, 0.1997]
