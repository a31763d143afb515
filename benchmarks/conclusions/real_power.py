"""Predicted power, against that of studies made by resampling the 2023 study's real propositions.

./run python benchmarks/conclusions/real_power.py STUDY [--runs 500]

STUDY is a folder that `retold import-osf` made, and that has been run.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis import INPUTS
from retold.kinds.chain.analysis.cells import coded_experiments
from retold.kinds.chain.analysis.propositions import propositions_effect, score
from retold.kinds.chain.analysis.sides import members_of
from retold.kinds.chain.design import Contrast
from retold.kinds.chain.power import RETENTION, assumed, pilot_of, trial
from retold.kinds.chain.power.calibration import Profile, calibrate
from retold.kinds.chain.power.retelling import Design, miscoded
from retold.statistics.analysis import observed_tables
from retold.statistics.estimate import generator
from retold.statistics.plan import AnalysisPlan
from retold.statistics.power.files import read_pilot
from retold.study.analysis import Analysis
from retold.study.load import load_study

ANALYSIS = Analysis(resamples=199)
# Stories, and propositions a side in each: enough for a power that is far from 5% and from 100%.
SIZES = {
    "consistent_vs_inconsistent": (12, 16),
    "negative_vs_positive": (10, 8),
    "social_vs_nonsocial": (1, 12),
    "predicted_vs_other": (1, 100),
}


def design_with(stories: int, each: int) -> Design:
    columns = {"family": "", "proposition": range(2 * each), "episode": ""}
    listed = pd.DataFrame(columns | {"tags": ["a"] * each + ["b"] * each})
    members = members_of(listed, Contrast(("a",), ("b",)))
    return Design(members, np.zeros(2 * each, int), 5, 3).with_copies(stories)


def resampled(design: Design, sides: list, rng: np.random.Generator):
    focal, story = design.members.focal, design.stories
    kept = np.where(focal[:, None, None], *(rng.choice(side, len(focal)) for side in sides))
    # Each story has chains of its own.
    chains = rng.random((story.max() + 1, design.chains)).argsort(axis=1)[story]
    kept = np.take_along_axis(kept, chains[..., None], axis=1)
    kept = miscoded(kept, design.members, rng) if design.miscoded else kept
    return propositions_effect(design.members, score(kept), ANALYSIS, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--runs", type=int, default=500)
    given = parser.parse_args()
    study = load_study(given.study).study
    plan = AnalysisPlan(1, study.analysis, study.experiments)

    def power(one_run, *arguments) -> str:
        found = [one_run(*arguments, generator(run, "power")) for run in range(given.runs)]
        return f"{np.mean([it.p <= 0.05 and it.estimate > 0 for it in found]):.0%}"

    print("| Contrast | A side | Codes | Resampled | From the pilot | No pilot |")
    for experiment in coded_experiments(observed_tables(read_pilot(given.study), INPUTS), plan):
        for name in filter(SIZES.get, experiment.sides):
            members, design = experiment.sides[name].members, design_with(*SIZES[name])
            kept = experiment.cells[0].grids["first"].kept(members)
            sides = [kept[members.focal], kept[~members.focal]]
            pilot, start = pilot_of(experiment, name, plan).profile, assumed(design, ANALYSIS)
            guess = Profile(pilot.effect, RETENTION)
            models = [calibrate(design, target, start)[0] for target in (pilot, guess)]
            for codes, own in (("people", design), ("coder", replace(design, miscoded=True))):
                rates = [power(resampled, own, sides)]
                rates += [power(trial, own, model, ANALYSIS) for model in models]
                row = [name, "{} × {}".format(*SIZES[name]), codes, *rates]
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
