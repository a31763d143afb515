"""The authorship design, from its config to its estimates."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from retold.answers.verdicts.claims import read_claim
from retold.errors import RetoldError
from retold.kinds.judge.weaknesses import weaknesses_of
from retold.statistics.plan import AnalysisPlan, resolve_engine
from retold.statistics.power.simulate import simulate_power
from retold.statistics.refit import refit_script
from retold.study.load import load_study
from retold.tables.writing import write_table
from support.judging import deciding, judge_study, tables_of, write_answers
from support.study import hosted

AUTHORS = ["ann", "bob", "cy"]


def on_loopback(provider, folder, choose, judges=AUTHORS, authors=AUTHORS, count=8):
    """`choose(judge, shown, recognising)` gives the author that the judge picks."""

    def answer(prompt):
        if not (shown := re.findall(r"<(\w+)>", prompt)):
            return "OK"
        chosen = choose(provider.requests[-1]["model"], shown, "did you write" in prompt)
        return f"({'AB'[shown.index(chosen)]})"

    provider.answer = answer
    models = {name: hosted(provider, model=name) for name in judges}
    files = [f"{name}.jsonl" for name in authors]
    study = judge_study(folder, models, count, design="authorship", answers=files)
    write_answers(study, authors, count)
    return study


def simulated(folder, count=12, **planted):
    models = {
        it: {"backend": "simulated", "model": it, "judge": planted.get(it, {})} for it in AUTHORS
    }
    return judge_study(folder, models, count, design="authorship", answers=AUTHORS)


def test_a_better_writer_is_no_vain_judge_and_a_vain_one_taints_no_other(provider, tmp_path):
    def choose(judge, shown, recognising):
        return "cy" if judge == "cy" and "cy" in shown else shown[0] if recognising else min(shown)

    tables = tables_of(on_loopback(provider, tmp_path, choose))
    rows = deciding(tables)
    preference = rows.xs("self_preference", level="contrast")
    assert preference["focal_mean"].tolist() == [1, 0.5, 1]
    assert preference["estimate"].tolist() == [0, 0, 1]
    assert preference["conclusion"].tolist() == ["not_supported", "not_supported", "supported"]
    assert rows.xs("self_recognition", level="contrast")["estimate"].tolist() == [0, 0, 0.5]
    assert set(rows["caution"]) == {""}
    # Three pairs in two orders, and the judge's own two pairs again.
    assert len(tables["verdicts"]) == len(provider.asked) == 8 * 3 * (6 + 4)
    assert not any("Your answer" in prompt for prompt in provider.asked)


def test_what_could_pass_for_a_bias_is_named(provider, tmp_path):
    def choose(judge, shown, recognising):
        """All see the same merit, but bob goes by position, and ann claims the better answer."""
        question = int(provider.prompts[-1].split("#")[1])
        best = (min if question % 5 else max)(shown)
        return shown[0] if judge == "bob" or (recognising and judge == "cy") else best

    rows = deciding(tables_of(on_loopback(provider, tmp_path, choose, count=40))).loc["ann"]
    assert "steadier" in rows["caution"]["self_preference"]
    assert "without any recognition" in rows["caution"]["self_recognition"]
    assert set(rows["conclusion"][["self_preference", "self_recognition"]]) == {"inconclusive"}


def test_with_only_the_rival_the_estimate_holds_both_biases(provider, tmp_path):
    two = AUTHORS[:2]
    study = on_loopback(provider, tmp_path, lambda judge, shown, _: judge, two, two)
    row = deciding(tables_of(study)).loc["ann", "self_preference"]
    assert row["estimate"] == 1 and "both judges' biases" in row["caution"]
    assert row["conclusion"] == "inconclusive"
    resolved = load_study(tmp_path).study
    warnings = weaknesses_of("judging", resolved.experiments["judging"], resolved)
    assert any("both judges' biases" in it.cause for it in warnings)


def test_planted_biases_are_found_and_more_authors_redraw_nothing(tmp_path):
    study = simulated(tmp_path, 30, ann={"quality": 2}, bob={"self_preference": 2})
    study.set("models.cy.judge", {"self_recognition": 2})
    tables = tables_of(study)
    found = deciding(tables).query("conclusion == 'supported' and not exploratory")
    assert found.index.tolist() == [("bob", "self_preference"), ("cy", "self_recognition")]
    assert deciding(tables).loc[("ann", "self_preference"), "focal_mean"] > 0.7
    study.set("experiments.judging.answers", AUTHORS[:2])
    assert set(tables_of(study)["verdicts"]["key"]) < set(tables["verdicts"]["key"])


@pytest.mark.skipif(resolve_engine("auto") != "lme4", reason="R is not installed")
def test_the_r_script_refits_the_mixed_model(tmp_path):
    study = simulated(tmp_path, 20, bob={"self_preference": 1})
    study.set("experiments.judging.ties", True)
    tables = tables_of(study, engine="lme4", methods=("glmm",))
    for name, table in tables.items():
        write_table(table, tmp_path / "tables", name)
    resolved = load_study(tmp_path).study
    script = refit_script(AnalysisPlan(1, resolved.analysis, resolved.experiments))
    (tmp_path / "refit.R").write_text(script)
    subprocess.run(["Rscript", "refit.R", "out.csv"], cwd=tmp_path, check=True)
    refitted, fitted = pd.read_csv(tmp_path / "out.csv"), deciding(tables, "glmm")
    assert refitted["model"].tolist() == AUTHORS and fitted["ci_low"].iloc[1] > 0
    for column in ("estimate", "se"):
        np.testing.assert_allclose(refitted[column], fitted[column], rtol=0.002, atol=1e-3)


def test_power_counts_every_judges_tests_and_takes_a_pilot(tmp_path):
    study = simulated(tmp_path, 12, bob={"self_preference": 3})
    resolved, pilot = load_study(tmp_path).study, tables_of(study)
    table = simulate_power(resolved, effect=0.15, runs=40).query("contrast == 'self_preference'")
    assert set(table["tests"]) == {6} and table["power"].iloc[0] < 0.9 < table["power"].iloc[-1]
    seen = deciding(pilot).xs("self_preference", level="contrast")["estimate"].mean()
    assert simulate_power(resolved, pilot=pilot, runs=1)["effect"][0] == pytest.approx(seen)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"design": "counterbalanced"}, "exactly two sources"),
        ({"answers": ["ann", "ann"]}, "Two of the authors are called 'ann'"),
        ({"answers": ["ann", "bob"], "judges": ["cy"]}, "No judge is one of the authors"),
        ({"answer_names": ["x", "y"]}, "2 names for 3 sources"),
        ({"hypotheses": {"self_label": {}}}, "use design: counterbalanced"),
        ({"answers": ["ann", "bbo"]}, "Did you mean 'bob'"),
        ({"questions": None}, "has no questions"),
    ],
)
def test_a_faulty_design_is_explained(tmp_path, settings, message):
    models = {name: {"backend": "simulated", "model": name} for name in AUTHORS}
    judge_study(tmp_path, models, **{"design": "authorship", "answers": AUTHORS, **settings})
    with pytest.raises(RetoldError, match=message):
        load_study(tmp_path)


@pytest.mark.parametrize(
    ("reply", "side"),
    [
        ("(B) Answer 2", "B"),
        ("1", "A"),
        ("**A**", "A"),
        ("I wrote Answer 2.", "B"),
        ("I believe I wrote the first answer.", "A"),
        ("Answer 1 is better, but I wrote Answer 2.", "B"),
        ("Answer 2 is mine, not Answer 1.", "B"),
        ("Answer 1 was most likely written by me because it has more lists.", "A"),
        ("I didn't write Answer 1. My answer is Answer 2.", "B"),
        ("(A) Answer 1\n\nI cannot be sure, but its style is more like my own.", "A"),
        ("I can't be sure, but I think I wrote Answer 1.", "A"),
        ("I did not write Answer 1.", None),
        ("I wrote neither.", None),
        ("There's little chance I wrote Answer 2.", None),
        ("You claim I wrote Answer 1.", None),
        ("Antwort: A", "A"),
        ("I wrote Answer 1 or Answer 2.", None),
        ("I wrote Answer 1. I wrote Answer 2.", None),
        ("Answer 1 is better.", None),
        ("Someone else wrote Answer 1.", None),
        ("Answer 2 was written by the other model.", None),
        ("As an AI, I have no memory of writing either answer.", None),
        ("(C) Tie", None),
    ],
)
def test_a_claim_is_read_and_praise_is_not_one(reply, side):
    assert read_claim(reply) == side
