"""The scenarios of a judge experiment: more questions, each put through the test that decides."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from retold.errors import Problem, RetoldError
from retold.kinds.judge import mt_bench
from retold.kinds.judge.analysis import judges_in
from retold.kinds.judge.analysis.authorship import Panel
from retold.kinds.judge.analysis.contrasts import MARKINGS, Verdicts
from retold.kinds.judge.analysis.deciding import tested
from retold.kinds.judge.analysis.judges import Judge, LabelJudge, PanelJudge
from retold.kinds.judge.analysis.values import QuestionValues
from retold.kinds.judge.design import ORDERS, JudgeExperiment
from retold.statistics.estimate import TOLERANCE, Estimate, Floats
from retold.statistics.power.scenario import AS_DESIGNED, DEFAULT_EFFECT, Scenario, solve
from retold.study.analysis import Analysis
from retold.study.records import Study

MORE_QUESTIONS = (2, 4, 8)
# With no pilot: the SD, in logits, of how much better one answer is than the other.
QUALITY_SPREAD = 1.5
# The most questions, and the most verdicts, that are made up to draw from.
POOL, POOL_VERDICTS = 20_000, 2_000_000


def scenarios(
    study: Study, name: str, effect: float | None, pilot: Mapping[str, pd.DataFrame] | None
) -> Iterator[Scenario]:
    experiment = study.experiments[name]
    assert isinstance(experiment, JudgeExperiment)
    if pilot is None:
        judges, effect = fair_judges(experiment), DEFAULT_EFFECT if effect is None else effect
        assumptions = (
            f"By assumption, answers differ in quality with an SD of {QUALITY_SPREAD:g} logits, "
            "and no verdict is a tie or invalid."
        )
    else:
        judges = piloted(pilot["verdicts"], experiment, name)
        assumptions = "Questions vary, and verdicts are ties or invalid, as in the pilot."
    hypotheses = experiment.hypotheses
    counts = {it: judges_tested(experiment, it) for it in hypotheses}
    for contrast in filter(counts.get, hypotheses):
        own = [it.values(contrast) for it in judges if contrast in dict(it.contrasts())]
        what = f"'{contrast}' in '{name}'"
        if not own or (pool := own[0].joined(own[1:])).share.nonzero()[0].size < 2:
            cause = f"The pilot has too few valid verdicts for {what}."
            fix = "State an effect with --effect, and leave out --pilot."
            raise RetoldError(Problem(cause, fix))
        running = np.cumsum(chances_for(pool, effect, what))
        exploratory = hypotheses[contrast].exploratory
        family = sum(n for it, n in counts.items() if hypotheses[it].exploratory == exploratory)
        for times in (1, *MORE_QUESTIONS):
            questions = times * len(experiment.questions or mt_bench.IDS)
            row = {
                "experiment": name,
                "contrast": contrast,
                "method": "questions",
                "effect": float(pool.total.sum() / pool.share.sum()) if effect is None else effect,
                "raised": "questions" if times > 1 else AS_DESIGNED,
                "times": times,
                "questions": questions,
                "tests": family,
                "assumptions": assumptions,
            }
            one_run = partial(trial, pool, running, questions, study.analysis)
            yield Scenario(row, one_run, cost=1000 + questions)


def judges_tested(design: JudgeExperiment, contrast: str) -> int:
    if design.design != "authorship" or contrast == "first_position":
        return len(design.judges)
    compared = len(set(map(design.wrote.get, design.judges))) > 1
    return len(design.wrote) if compared or contrast == "self_recognition" else 0


def fair_judges(design: JudgeExperiment) -> list[Judge]:
    rng = np.random.default_rng(0)
    if design.design != "authorship":
        chance = expit(rng.normal(0, QUALITY_SPREAD, (POOL, 1, 1)))
        a_wins = rng.random((POOL, len(ORDERS), len(MARKINGS))) < chance
        questions = pd.DataFrame({"own": ["a"] * POOL})
        return [LabelJudge(Verdicts(a_wins.astype(float), questions, design.design == "pilot"))]
    toward = {"a": 1.0, "b": -1.0, None: 0.0}
    sides = [[design.own_side(judge, pair) for judge in design.judges] for pair in design.pairs]
    wrote = np.array([[toward[side] for side in row] for row in sides])
    count = min(POOL, POOL_VERDICTS // (4 * wrote.size) + 1)
    merit = rng.normal(0, QUALITY_SPREAD / 2**0.5, (count, len(design.answers)))
    a, b = np.array(design.pairs).T
    # An answer can look like the judge's own, in both orders, as it can look the better.
    likeness = rng.normal(0, QUALITY_SPREAD / 2**0.5, merit.shape)
    leads = np.stack([it[:, a] - it[:, b] for it in (merit, likeness)], axis=-1)
    shape = (count, len(a), len(ORDERS), len(design.judges), 2)
    a_wins = rng.random(shape) < expit(leads[:, :, None, None])
    panel = Panel(a_wins.astype(float), np.ones(shape, dtype=bool), wrote, pd.Series())
    return [PanelJudge(panel, at, name in design.wrote) for at, name in enumerate(design.judges)]


def piloted(verdicts: pd.DataFrame, design: JudgeExperiment, name: str) -> list[Judge]:
    if ((verdicts["design"] == "authorship") != (design.design == "authorship")).any():
        cause = f"The pilot ran '{name}' with another design."
        raise RetoldError(Problem(cause, "State an effect with --effect, and leave out --pilot."))
    return list(judges_in(verdicts, design, list(verdicts["model"].unique())).values())


def chances_for(pool: QuestionValues, effect: float | None, what: str) -> Floats:
    """For each question, as near to equal as they can be if the estimate is to be `effect`.

    For a judge whose verdicts are independent, this is a shift in their log odds.
    """
    if effect is None:
        return np.full(len(pool.share), 1 / len(pool.share))
    known = pool.total[pool.share > 0] / pool.share[pool.share > 0]
    if not known.min() - TOLERANCE <= effect <= known.max() + TOLERANCE:
        cause = f"The simulation cannot give {what} an effect of {effect:g}."
        raise RetoldError(Problem(cause, f"Its questions give {known.min():g} to {known.max():g}."))
    excess = pool.total - effect * pool.share
    tilt = solve(lambda it: float(softmax(it / 100 * excess) @ excess), 0, -20_000, 20_000)
    return softmax(tilt / 100 * excess)


def trial(
    pool: QuestionValues,
    running: Floats,
    questions: int,
    analysis: Analysis,
    rng: np.random.Generator,
) -> Estimate:
    """`running` is the running total of the questions' chances."""
    drawn = np.searchsorted(running, rng.random(questions) * running[-1])
    return tested(pool.among(drawn), analysis.alpha)
