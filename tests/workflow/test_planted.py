"""Planted biases, through the whole workflow."""

import pytest

from retold.api import load_results, load_table
from support.study import CONTRASTS, Study, chain, hosted, shipped

NIGHT_TRAIN = [shipped("night-train")]


def effect(study, **where):
    rows = study.table("effects")
    for column, value in where.items():
        rows = rows[rows[column] == value]
    assert len(rows) == 1
    return rows.iloc[0]


@pytest.mark.thorough
def test_a_planted_bias_is_recovered_and_both_engines_agree(tmp_path):
    resolution = {
        "focal": ["resolved_negative"],
        "reference": ["still_ambiguous"],
        "alongside": ["resolved_positive"],
    }
    threat = {"focal": ["threat"], "reference": ["neutral"], "alongside": ["negative"]}
    planted = {"backend": "simulated", "bias": {"negative": 1.5, "threat": 3}, "chain_sd": 0}
    planted |= {"survival": 1, "resolve_negative": 0.7, "resolve_positive": 0.1}
    products = [shipped(name) for name in ("camp-stove", "electric-bike", "sleep-lamp")]
    experiments = {
        "mood": chain(
            stories=NIGHT_TRAIN, chains=40, contrasts=CONTRASTS | {"resolution": resolution}
        ),
        "danger": {"kind": "selection", "stories": products, "contrasts": {"threat": threat}},
    }
    study = Study(tmp_path, {"planted": planted}, experiments)
    assert "fitted by statsmodels" in study.retold("run", "tables")
    names = ("negative_vs_positive", "resolution", "threat")
    without_r = [effect(study, contrast=name, method="paper") for name in names]
    study.set("analysis.engine", "lme4")
    study.retold("run")

    for name, other in zip(names, without_r, strict=True):
        fitted = effect(study, contrast=name, method="paper")
        assert (fitted["engine"], other["engine"]) == ("lme4", "statsmodels")
        assert fitted["estimate"] == pytest.approx(other["estimate"], abs=1e-4)
        assert fitted["se"] == pytest.approx(other["se"], rel=0.02)
        # A selection is matched, and needs no coder that people would have to check.
        word = "supported" if name == "threat" else "unchecked"
        assert effect(study, contrast=name, method="propositions")["conclusion"] == word
    # logistic(1.5) - 0.5, and 0.5 * (0.7 - 0.2), each within about three standard errors.
    assert without_r[0]["estimate"] == pytest.approx(0.318, abs=0.09)
    assert without_r[1]["estimate"] == pytest.approx(0.25, abs=0.11)
    assert effect(study, contrast=names[0], method="glmm")["estimate"] == pytest.approx(
        1.5, abs=0.45
    )

    assert set(load_table("codes", tmp_path)["resolution"].dropna()) == {
        "absent",
        "ambiguous",
        "negative",
        "positive",
    }
    assert all(
        table["simulated"].all()
        for table in load_results(tmp_path).values()
        if "simulated" in table
    )
    assert "imulated" in (study / "results/report.html").read_text()


def test_a_difference_between_prompts_is_found_only_where_it_was_planted(tmp_path):
    planted = {
        "backend": "simulated",
        "proposition_sd": 0.5,
        "prompt_bias": {"funny": {"negative": -2}},
    }
    experiments = {
        "differs": chain(stories=NIGHT_TRAIN, chains=20, prompts=["summarize", "funny"]),
        "alike": chain(stories=NIGHT_TRAIN, chains=20, prompts=["summarize", "retell"]),
    }
    study = Study(tmp_path, {"planted": planted}, experiments)
    study.retold("run", "tables")
    p = study.table("moderation").set_index("experiment")["p"]
    assert p["differs"] < 0.01
    assert p["alike"] > 0.05


def test_factors_relays_and_versions_reach_the_model_and_the_tables(provider, tmp_path):
    models = {name: hosted(provider, model=name) for name in ("one", "two")}
    versions = [[shipped("market-day-a"), shipped("market-day-b")]]
    design = {"models": [["one", "two"]], "temperatures": [0.2, 1], "personas": ["none", "grump"]}
    design["measures"] = ["words", "similarity", "convergence"]
    experiments = {"mood": chain(stories=versions, chains=2, steps=4, **design)}
    study = Study(tmp_path, models, experiments, personas={"grump": "You are {grumpy}."})
    study.retold("run", "tables")
    responses = study.table("responses")
    assert len(responses) == 2 * 2 * 2 * 2 * 4
    assert list(responses["called"][:4]) == ["one", "two", "one", "two"]
    sent = {(r["model"], r["temperature"], len(r["messages"])) for r in provider.requests}
    assert sent == {(m, t, n) for m in models for t in (0.2, 1) for n in (1, 2)}
    assert set(study.table("moderation")["factor"]) == {"temperature", "persona"}
    assert study.table("propositions")["family"].nunique() == 1
    measures = study.table("measures").query("step > 0")
    means = measures.pivot_table("value", "step", "measure")
    assert means[["words", "similarity"]].diff().dropna().lt(0).all(axis=None)
    # This provider gives one reply to one prompt, so its chains are copies of each other.
    assert list(measures.query("measure == 'convergence'")["value"].round(6).unique()) == [1]


def test_invalid_selections_end_their_chains_and_are_counted(provider, tmp_path):
    def pick(prompt):
        return "\n".join(
            f"{n}. {s}" for n, s in enumerate(prompt.split("following:\n\n")[1].split("\n")[1:], 1)
        )

    provider.answer, provider.script = pick, ["1, 2, 3", "1. The stove can sing."]
    experiments = {"danger": {"kind": "selection", "stories": [shipped("camp-stove")]}}
    study = Study(tmp_path, {"lab": hosted(provider, concurrency=1)}, experiments)
    study.retold("run", "tables")
    assert len(set(provider.prompts[:5])) == 5
    counted = study.table("exclusions").set_index("reason")["count"].to_dict()
    assert counted == {"wrong count": 1, "invented statement": 1, "its chain had ended": 8}
    assert list(study.table("codes").groupby("step")["present"].sum()) == [21, 18, 15, 12, 9]
