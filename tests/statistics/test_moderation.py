import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from retold.statistics.analysis import analyse
from support.observed import chain_tables, codes, one, plan, story, tags


def cell(rng, bias, **columns):
    """Every cell has the same propositions, with the same appeal."""
    appeal = np.random.default_rng(0).normal(0, 1.5, 30) + np.repeat([bias, -bias], 15) / 2
    return codes(
        (rng.random((30, 12, 1)) < expit(appeal)[:, None, None]) * 1.0, **{"coder": "ann"} | columns
    )


def tables_of(*cells):
    return chain_tables(story(tags(15)), *cells, people=["ann"])


def test_a_difference_is_found_between_prompts_and_not_between_models():
    rng = np.random.default_rng(1)
    cells = [
        cell(rng, bias, model=model, condition=prompt)
        for model in ("large", "small")
        for prompt, bias in {"summary": 0, "retell": 0, "funny": 1.5}.items()
    ]
    results = analyse(tables_of(*cells), plan())
    tests = results["moderation"].set_index("factor")
    assert tests["differs"].to_dict() == {"model": False, "prompt": True}
    assert (tests["highest"]["prompt"], tests["levels"]["prompt"]) == ("funny", 3)
    assert (tests["ci_low"] < tests["spread"]).all() and (tests["spread"] < tests["ci_high"]).all()
    assert (tests["ci_low"] > 0).to_dict() == tests["differs"].to_dict()
    by_cell = results["effects"].query("primary and condition == 'funny'")["estimate"]
    assert one(results["levels"], level="funny")["estimate"] == pytest.approx(by_cell.mean())


def test_levels_are_compared_only_under_settings_that_they_share():
    rng = np.random.default_rng(1)
    cells = cell(rng, 0), cell(rng, 0, model="new"), cell(rng, 4, model="new", condition="funny")
    results = analyse(tables_of(*cells), plan())
    shared = one(results["effects"], model="new", condition="default", primary=True)
    assert one(results["levels"], level="new")["estimate"] == pytest.approx(shared["estimate"])
    assert not one(results["moderation"], factor="model")["differs"]


def test_models_with_different_coders_are_not_compared():
    rng = np.random.default_rng(1)
    cells = cell(rng, 0), cell(rng, 4, model="new", coder="offline")
    tests = analyse(tables_of(*cells), plan())["moderation"]
    assert tests["status"].tolist() == ["not_estimable"]
    assert tests["differs"].isna().all()


def with_recording(*live):
    rng = np.random.default_rng(1)
    cells = [cell(rng, 4, model="new", condition=prompt) for prompt in live]
    tables = tables_of(cell(rng, 0, model="old"), *cells)
    conditions = tables["conditions"]
    conditions["prompt"] = conditions["prompt"].where(conditions["model"] != "old")
    return analyse(tables, plan())["moderation"].set_index("factor")


def test_a_recording_is_compared_with_a_live_model_and_is_no_prompt():
    assert with_recording("summarize")["differs"].to_dict() == {"model": True}
    several = with_recording("summarize", "funny")
    assert several["status"].to_dict() == {"model": "not_estimable", "prompt": "ok"}
    assert several["levels"]["prompt"] == 2


def test_a_level_with_no_codes_is_named():
    rng = np.random.default_rng(1)
    lost = cell(rng, 0, condition="funny").assign(present=None)
    tables = tables_of(cell(rng, 0), cell(rng, 0, condition="retell"), lost)
    assert (
        "no comparable codes: funny"
        in one(analyse(tables, plan())["moderation"], factor="prompt")["note"]
    )


def test_a_difference_by_an_unchecked_coder_is_withheld():
    rng = np.random.default_rng(1)
    cells = (cell(rng, bias, condition=f"bias {bias}", coder="offline") for bias in (0, 3))
    row = one(analyse(tables_of(*cells), plan())["moderation"], factor="prompt")
    assert (row["conclusion"], row["scope"]) == ("unchecked", "in this story")
    assert row["differs"] is pd.NA and "retold sheets export" in row["would_settle"]
