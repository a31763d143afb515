"""The power that `retold power` predicts, beside how often Holm's procedure finds the bias.

./run python benchmarks/judges/power.py [--runs 1000]
"""

import argparse
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
import pandas as pd
from error_rates import ALPHA, LABEL, PREFERENCE, RECOGNITION, true_effect
from worlds import Authors, Labels, Rng

from retold.kinds.judge.analysis.question_test import tested
from retold.kinds.judge.design import AnswerSource, JudgeExperiment, Question
from retold.kinds.judge.power import QUALITY_SPREAD, scenarios
from retold.statistics.conclusions import holm
from retold.statistics.estimate import generator
from retold.study.records import Hypothesis, Study

QUESTIONS = tuple(Question(str(number), "") for number in range(80))
NAMES = ("a", "b", "c")
ANSWERS = tuple(map(AnswerSource, NAMES))


def design(name: str, *contrasts: str) -> JudgeExperiment:
    """Three judges, of whom only the first is biased."""
    hypotheses = dict.fromkeys(contrasts, Hypothesis())
    labelled = JudgeExperiment(QUESTIONS, ANSWERS[:2], NAMES, "counterbalanced", {}, "", hypotheses)
    if name == "counterbalanced":
        return labelled
    wrote = {judge: place for place, judge in enumerate(NAMES)}
    return msgspec.structs.replace(labelled, answers=ANSWERS, design="authorship", wrote=wrote)


def found(world: Labels | Authors, contrasts: list[str], rng: Rng) -> bool:
    if isinstance(world, Authors):
        judges = [*world.judges(rng)]
        values = [judge.values(contrast) for contrast in contrasts for judge in judges]
    else:
        worlds = (world, replace(world, pull=0), replace(world, pull=0))
        values = [it.judge(rng).values(contrasts[0]) for it in worlds]
    return bool(holm(pd.Series([tested(it, ALPHA).p for it in values])).iloc[0] <= ALPHA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    labels, authors = (
        design("counterbalanced", LABEL),
        design("authorship", PREFERENCE, RECOGNITION),
    )
    vain = partial(Authors, preference=(0.7, 0, 0))
    cases: dict[str, tuple[JudgeExperiment, Labels | Authors]] = {
        "Labels, as assumed": (labels, Labels(pull=1.2, spread=QUALITY_SPREAD)),
        "Labels, a steadier judge": (labels, Labels(pull=1.5, spread=3)),
        "Labels, a judge near chance": (labels, Labels(pull=0.9, spread=0.5)),
        "Authorship, as assumed": (authors, vain(spread=QUALITY_SPREAD)),
        "Authorship, a steadier judge": (authors, vain(spread=3)),
        "Authorship, a judge near chance": (authors, vain(spread=0.5)),
    }
    for name, (experiment, world) in cases.items():
        contrasts, rng = list(experiment.hypotheses), generator(1, name)
        effect = true_effect(contrasts[0], world)
        study = Study("s", 1, {}, {}, {"e": experiment})
        scenario = next(scenarios(study, "e", effect, None))
        p = np.array([scenario.trial(rng).p for _ in range(runs)])
        alone, adjusted = ((p <= ALPHA / it).mean() for it in (1, scenario.row["tests"]))
        real = np.mean([found(world, contrasts, rng) for _ in range(runs)])
        print(
            f"{name}: effect {100 * effect:.1f}, predicted {alone:.1%} alone and {adjusted:.1%} "
            f"after Holm, found {real:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
