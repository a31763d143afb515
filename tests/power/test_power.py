import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from retold.cli.power import power
from retold.errors import RetoldError
from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.power import designs_of
from retold.kinds.chain.power.calibration import Profile, calibrate, expected
from retold.kinds.chain.power.retelling import Retelling, draw
from retold.kinds.chain.selection.design import SelectionExperiment
from retold.kinds.judge.design import AnswerSource, JudgeExperiment, Question
from retold.registration.locking import lock_study
from retold.statistics.power.advice import advise
from retold.statistics.power.scenario import power_row
from retold.statistics.power.simulate import scenarios_of, simulate_power
from retold.statistics.power.statement import stated_power
from retold.study.analysis import Analysis
from retold.study.load import load_study
from retold.study.records import Condition, Hypothesis, Proposition, Story, Study
from retold.tables.writing import write_table
from retold.workflow.admission import admit, with_engine
from support.observed import CONTRAST, chain_tables, codes, one, retell, story, tags, verdicts


def chain_study(labels=None, kind=ChainExperiment, contrast=CONTRAST, prompt="", **analysis):
    """With no prompt, the outputs are recorded ones, and no coder's errors are simulated."""
    propositions = tuple(
        Proposition(f"p{n}", f"Event {n}.", (tag,)) for n, tag in enumerate(labels or tags(8))
    )
    condition = Condition("m", "default", ("m",), prompt, prompt)
    experiment = kind(("tale",), (condition,), 5, 3, {"valence": contrast})
    stories = {"tale": Story("tale", "", propositions)}
    return Study("s", 1, {}, stories, {"bias": experiment}, analysis=Analysis(**analysis))


def judge_study():
    questions = tuple(Question(str(n), "") for n in range(20))
    answers, hypotheses = (
        (AnswerSource("a"), AnswerSource("b")),
        {"self_minus_placebo": Hypothesis()},
    )
    experiment = JudgeExperiment(questions, answers, ("j",), "counterbalanced", {}, "", hypotheses)
    return Study("s", 1, {}, {}, {"judging": experiment})


def judged(judge):
    cell = {"experiment": "judging", "model": "judge", "condition": "default"}
    return verdicts(judge) | {"conditions": pd.DataFrame([cell])}


def design_of(study):
    return designs_of(study, study.experiments["bias"])["valence"]


RESOLVING = chain_study(
    ["ambiguous"] * 8, contrast=Contrast(("resolved_negative",), ("still_ambiguous",))
)
SELECTING = chain_study([*tags(2, 4), "other", "other"], SelectionExperiment)


@pytest.mark.parametrize("study", [chain_study(), RESOLVING, SELECTING])
def test_the_simulated_effect_is_the_stated_one(study):
    model, _ = calibrate(design_of(study), Profile(0.2, 0.3), Retelling())
    large = design_of(study).with_copies(1000)
    kept, focal = draw(large, model, np.random.default_rng(5)), large.members.focal
    assert kept[focal].mean() - kept[~focal].mean() == pytest.approx(0.2, abs=0.02)
    assert (np.diff(kept, axis=2) <= 0).all()


def test_a_pilot_whose_chains_differ_in_preference_is_matched():
    design, model = design_of(chain_study(tags(20))), Retelling(bias=1, spread=3, preference=2)
    target = expected(design.with_copies(300), model)
    found, _ = calibrate(design, target, Retelling())
    assert (found.bias, found.spread, found.preference) == pytest.approx((1, 3, 2), rel=0.2)


def test_a_selection_drops_one_statement_a_step_and_a_detail_ends_one_way():
    rng = np.random.default_rng(1)
    selection = design_of(chain_study(tags(4), SelectionExperiment)).with_copies(2)
    assert (draw(selection, Retelling(), rng).reshape(2, 8, 5, 3).sum(axis=1) == [7, 6, 5]).all()
    assert (
        draw(design_of(RESOLVING), Retelling(level=3), rng).reshape(8, 2, -1).sum(axis=1).max() == 1
    )


def test_stories_and_versions_help_more_than_chains_and_the_advice_says_how():
    table = simulate_power(chain_study(prompt="Retell {story}"), effect=0.25, runs=100)
    best = table.groupby("raised")["power"].max()
    assert best["nothing"] < 0.25 and best["chains"] < 0.35 and best["propositions"] > 0.8
    assert best["stories_in_versions"] > best["versions"] > best["nothing"]
    advice = advise(table)
    assert "More chains would add little" in advice and table["simulated"].all()
    assert "8 propositions for negative and 8 for positive" in advice
    assert (
        "p0 (“Event 0.”) becomes positive, proposition p8 (“Event 8.”) becomes negative" in advice
    )


def power_as_designed(study, runs=150, **options):
    scenario = next(iter(scenarios_of(study, "bias", options.get("effect"), None)))
    return power_row(scenario, np.arange(runs), study.analysis.alpha)


def test_a_coder_costs_power_unless_people_make_the_decisions_that_are_needed():
    exact, few, needed = (
        power_as_designed(chain_study(tags(60), prompt=prompt, decisions=count), effect=0.25)
        for prompt, count in (("", None), ("{story}", 30), ("{story}", None))
    )
    assert few["power"] < exact["power"] - 0.2 and needed["power"] > max(0.75, exact["power"] - 0.1)
    assert few["decisions"] == 30 < few["decisions_needed"] == needed["decisions"]
    assert "automatic coder finds 75%" in few["assumptions"] and "decisions" not in exact


def test_cells_share_peoples_decisions():
    study = chain_study(tags(8), prompt="{story}")
    alone = power_as_designed(study, 1)["decisions"]
    (cell,) = (experiment := study.experiments["bias"]).conditions
    study.experiments["bias"] = replace(experiment, conditions=(cell, replace(cell, name="other")))
    assert power_as_designed(study, 1)["decisions"] == pytest.approx(2 * alone, abs=10)


def test_power_is_that_of_the_test_that_decides():
    """One side comes first, so holding position equal leaves little; one story has no test."""
    rows = {
        method: power_as_designed(chain_study(tags(30), primary_method=method), 40, effect=0.35)
        for method in ("propositions", "adjusted", "stories")
    }
    assert [row["method"] for row in rows.values()] == list(rows)
    assert rows["propositions"]["power"] > 0.8 > 0.6 > rows["adjusted"]["power"] > 0
    assert rows["stories"]["power"] == 0


def test_the_smallest_effect_is_the_default_and_the_advice_is_after_holm():
    hypothesis = Hypothesis(direction="less", smallest_effect=0.25)
    study = chain_study(tags(25), contrast=replace(CONTRAST, hypothesis=hypothesis))
    experiment = study.experiments["bias"]
    cells = tuple(replace(experiment.conditions[0], name=name) for name in "abcdef")
    study.experiments["bias"] = replace(experiment, conditions=cells)
    row = power_as_designed(study)
    assert (row["effect"], row["tests"]) == (-0.25, 6)
    assert row["power_holm"] < row["power"] - 0.1
    assert f"found {row['power_holm']:.0%} of the time" in advise(pd.DataFrame([row]))


@pytest.mark.parametrize("study", [chain_study(), judge_study()])
def test_no_effect_gives_the_false_positive_rate(study):
    assert 0.005 < simulate_power(study, effect=0, runs=40)["power"].mean() < 0.07


def test_a_pilot_sets_the_effect_and_the_spread():
    powers = []
    for spread in (0, 3):
        kept = retell(np.random.default_rng(1), each=40, effect=1, spread=spread)
        pilot = chain_tables(story(tags(40)), codes(kept))
        own = simulate_power(chain_study(), pilot=pilot, runs=1)
        assert own["effect"][0] == pytest.approx(kept[:40].mean() - kept[40:].mean())
        stated = scenarios_of(chain_study(), "bias", 0.15, pilot)
        (most_chains,) = (it for it in stated if it.row["chains"] == 50)
        powers.append(power_row(most_chains, np.arange(40), 0.05)["power"])
    assert powers[0] > 0.8 and powers[1] < 0.4


def test_a_judges_power_from_a_pilot_is_the_binomial_one():
    def judge(question, order, label, marked):
        return marked if label == "self" and question % 4 == 0 else "a"

    table = simulate_power(judge_study(), pilot=judged(judge), runs=1000)
    # Six of 20 questions must follow the label for p ≤ 0.05: P(Binomial(20, ¼) ≥ 6).
    assert one(table, questions=20)[["effect", "power"]].tolist() == pytest.approx(
        [0.25, 0.383], abs=0.04
    )
    assert "questions: power is then" in advise(table)


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        (chain_study(), {"effect": 15}, "give 0.15"),
        (chain_study(), {"effect": float("nan")}, "give 0.15"),
        (chain_study(), {"experiment": "bais"}, "Did you mean 'bias'"),
        (chain_study(), {"pilot": {}}, "no results"),
        (SELECTING, {"effect": 0.9}, "cannot give"),
        (judge_study(), {"pilot": judged(lambda *_: None)}, "too few valid"),
        (judge_study(), {"pilot": judged(lambda *_: "a"), "effect": 0.2}, "cannot give"),
    ],
)
def test_what_cannot_be_simulated_is_explained(study, options, message):
    with pytest.raises(RetoldError, match=message):
        simulate_power(study, **options)


CONFIG = """
models: {m: {backend: simulated, model: m}}
experiments:
  bias:
    kind: chain
    stories: [tale]
    contrasts: {valence: {focal: [negative], reference: [positive]}}
"""


def test_the_command_reads_a_pilot_and_writes_a_table_a_plot_and_advice(tmp_path):
    for folder in ("config", "tale"):
        (tmp_path / folder).mkdir()
    (tmp_path / "config/config.yaml").write_text(CONFIG)
    events = [f"Event {n} happened." for n in range(16)]
    (tmp_path / "tale/story.txt").write_text(" ".join(events))
    propositions = pd.DataFrame({"id": range(16), "text": events, "tags": tags(8)})
    propositions.to_csv(tmp_path / "tale/propositions.csv", index=False)
    kept = retell(np.random.default_rng(1), effect=2)
    pilot = chain_tables(story(tags(10)), codes(kept)) | verdicts(lambda *_: "a")
    for name, table in pilot.items():
        write_table(table, tmp_path / "results/tables", name)
    arguments = ["--directory", str(tmp_path), "--pilot", str(tmp_path), "--runs", "5"]
    result = CliRunner().invoke(power, arguments, catch_exceptions=False)
    folder = tmp_path / "results/power"
    assert pd.read_csv(folder / "power.csv")["effect"][0] == pytest.approx(
        kept[:10].mean() - kept[10:].mean()
    )
    assert result.output.startswith((folder / "advice.txt").read_text())
    assert "As in the pilot" in result.output
    assert (folder / "power.png").read_bytes().startswith(b"\x89PNG")
    (statement,) = stated_power(tmp_path, load_study(tmp_path).study)["bias"]
    assert statement.startswith("valence: a true effect of") and "As in the pilot" in statement
    (tmp_path / "config/config.yaml").write_text(CONFIG + "    chains: 6\n")
    assert stated_power(tmp_path, load_study(tmp_path).study) == {}

    (tmp_path / "config/config.yaml").write_text(CONFIG)
    needed = int(re.search(r"needs (\d+) decisions .* about \d\.\d hours", result.output)[1])
    lock_study(tmp_path, with_engine(load_study(tmp_path).study), adopt_existing=False)
    assert f"People make {needed} decisions" in (tmp_path / "preregistration.md").read_text()
    locked = admit(tmp_path).study
    assert locked.analysis.decisions == needed and stated_power(tmp_path, locked)
