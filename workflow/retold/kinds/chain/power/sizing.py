"""Chooses the chains, and people's decisions, that give a new study enough power."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.power import designs_of, scenarios
from retold.kinds.chain.power.people import AIM
from retold.statistics.estimate import generator
from retold.statistics.power.advice import ENOUGH
from retold.statistics.power.scenario import DEFAULT_EFFECT, power_row
from retold.statistics.power.statement import time_for
from retold.study.records import Study

# More than these hardly help: they only measure the same events more exactly.
CHAINS = (5, 10)
RUNS = 400
# About how many events are enough.
USUAL_EVENTS = 60
# The standard errors that an effect must span to be found, less those for the p-value.
SPAN = float(ndtri(AIM))


@dataclass(frozen=True)
class Sizing:
    chains: int
    decisions: int
    # Simulated, of the weakest hypothesis, for an effect of 15 points.
    power: float
    # About how many more events would make it enough.
    events_lacking: int

    @property
    def is_enough(self) -> bool:
        return self.power >= ENOUGH

    @property
    def said(self) -> list[str]:
        said = [
            f"With {self.chains} chains, and {self.decisions:,} decisions by a person to check the "
            f"coder ({time_for(self.decisions)}), simulated power for an effect of "
            f"{100 * DEFAULT_EFFECT:.0f} points is {self.power:.0%}."
        ]
        if not self.is_enough:
            said.append(
                f"That is short of {ENOUGH:.0%}. The sheet needs about {self.events_lacking:,} "
                "more events, in these stories or in new ones. More chains cannot make up for them."
            )
        return said


def size_study(study: Study) -> Sizing:
    """For a study of one chain experiment: the fewest chains that are enough, if any are."""
    tried = [_with_chains(study, CHAINS[0])]
    if ENOUGH - 0.15 < tried[0].power < ENOUGH:
        tried.append(_with_chains(study, CHAINS[1]))
    return tried[-1] if tried[-1].is_enough else tried[0]


def _with_chains(study: Study, chains: int) -> Sizing:
    ((name, design),) = study.experiments.items()
    assert isinstance(design, ChainExperiment)
    study = replace(study, experiments={name: replace(design, chains=chains)})
    # A contrast's first scenario is the design as it stands, and the rest are never made.
    planned = [next(scenarios(study, name, None, None, key)) for key in design.contrasts]
    rows, shortfalls = [], []
    for it in planned:
        # The seeds of `retold power`, so that the two differ only by their numbers of runs.
        seeds = generator(study.seed, "power", *it.identity).integers(2**63, size=RUNS)
        rows.append(power_row(it, seeds, study.analysis.alpha))
        errors = np.array([it.trial(np.random.default_rng(seed)).se for seed in seeds[:20]])
        span = SPAN - ndtri(study.analysis.alpha / it.row["tests"] / 2)
        known = errors[errors > 0] ** 2
        shortfalls.append(known.mean() * (span / DEFAULT_EFFECT) ** 2 if len(known) else np.nan)
    events = max(it.propositions for it in designs_of(study, design).values())
    # The variance falls as one over the events. Too few for any test have none to go by.
    wanted = np.nan_to_num(events * np.max(shortfalls), nan=USUAL_EVENTS)
    power = min(row["power_holm"] for row in rows)
    lacking = 10 * ceil(max(wanted - events, 1) / 10) if power < ENOUGH else 0
    return Sizing(chains, max(row["decisions"] for row in rows), power, lacking)
