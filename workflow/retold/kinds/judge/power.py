"""The scenarios of a judge experiment: more questions, each put through the test that decides."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.errors import Problem, RetoldError
from retold.kinds.judge import mt_bench
from retold.kinds.judge.analysis import judges_in
from retold.kinds.judge.analysis.authorship import Panel
from retold.kinds.judge.analysis.contrasts import MARKINGS, Verdicts
from retold.kinds.judge.analysis.judges import Judge, LabelJudge, PanelJudge
from retold.kinds.judge.analysis.question_test import tested
from retold.kinds.judge.analysis.values import QuestionValues
from retold.kinds.judge.design import ORDERS, JudgeExperiment
from retold.statistics.estimate import Estimate, Integers
from retold.statistics.power.scenario import (
    DEFAULT_EFFECT,
    WITHOUT_PILOT,
    Scenario,
    described,
    enlarged,
    resampling,
    stated_effect,
    thin_pilot,
)
from retold.study.pools import pools_of
from retold.study.reach import planned_tests
from retold.study.records import Study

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
        judges = fair_judges(experiment)
        assumptions = (
            f"By assumption, answers differ in quality with an SD of {QUALITY_SPREAD:g} logits, "
            "and no verdict is a tie or invalid."
        )
    else:
        judges = piloted(pilot["verdicts"], experiment, name)
        assumptions = "Questions vary, and verdicts are ties or invalid, as in the pilot."
    if pools_of(name, experiment, study.analysis):
        assumptions += " The pooled conditions are counted as one; if they agree, power is higher."
    tested_here = {it.contrast for it in planned_tests(name, study)}
    for contrast in filter(tested_here.__contains__, experiment.hypotheses):
        own = [it.values(contrast) for it in judges if contrast in dict(it.contrasts())]
        if not own or (pool := own[0].joined(own[1:])).share.nonzero()[0].size < 2:
            raise thin_pilot("valid verdicts", name, contrast)
        stated = stated_effect(effect, experiment.hypotheses[contrast])
        stated = DEFAULT_EFFECT if stated is None and pilot is None else stated
        draw = resampling(pool.total, pool.share, stated, name, contrast)
        true = float(pool.total.sum() / pool.share.sum()) if stated is None else stated
        yield from enlarged(
            described(study, name, contrast, "questions", true, assumptions),
            {"questions": len(experiment.questions or mt_bench.IDS)},
            partial(trial, pool, draw, study.analysis.alpha),
            cost=lambda questions: 1000 + questions,
        )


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
    verdicts = verdicts[verdicts["experiment"] == name]
    if ((verdicts["design"] == "authorship") != (design.design == "authorship")).any():
        cause = f"The pilot ran '{name}' with another design."
        raise RetoldError(Problem(cause, WITHOUT_PILOT))
    return list(judges_in(verdicts, design, list(verdicts["model"].unique())).values())


def trial(
    pool: QuestionValues,
    draw: Callable[[np.random.Generator, int], Integers],
    alpha: float,
    rng: np.random.Generator,
    questions: int,
) -> Estimate:
    return tested(pool.among(draw(rng, questions)), alpha)
