"""Which content survives: each method's effects, moderation, and how far the coders agree."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from retold.kinds.chain.analysis.cells import coded_experiments
from retold.kinds.chain.analysis.coder_bias import coder_bias_rows
from retold.kinds.chain.analysis.effects import chain_effects, descriptions
from retold.kinds.chain.analysis.measures import measure_frames
from retold.kinds.chain.analysis.moderation import moderations
from retold.kinds.chain.analysis.reliability import accuracy_rows, reliability_rows, tally_codes
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.network.design import NO_STORY
from retold.statistics.conclusions import two_sided_conclusions
from retold.statistics.frames import flags, stacked
from retold.statistics.plan import AnalysisPlan
from retold.tables.columns import TableRow

INPUTS = (
    *("conditions", "propositions", "covariates", "coders", "codes", "decisions", "retention"),
    *("measures", "responses", "sentences", "addition_checks"),
)


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    experiments = coded_experiments(tables, plan)
    people = set(tables["coders"]["coder"][flags(tables["coders"]["human"])])
    rows: dict[str, list[TableRow]] = defaultdict(list)
    for experiment in experiments:
        rows["effects"] += chain_effects(experiment, plan)
        rows["coder_bias"] += coder_bias_rows(experiment)
        for moderation in moderations(experiment, plan):
            rows["levels"] += moderation.levels
            rows["moderation"].append(moderation.test)
    tallies = tally_codes(experiments)
    rows["reliability"] += reliability_rows(tallies, people)
    rows["accuracy"] += accuracy_rows(tallies, people)
    frames = {name: pd.DataFrame(own) for name, own in rows.items()}
    for name in ("proportions", "panels"):
        frames[name] = stacked(part for it in experiments for part in descriptions(it, name))
    if (tests := frames.get("moderation")) is not None:
        family = "experiment", "coder", "exploratory"
        frames["moderation"] = tests = two_sided_conclusions(tests, plan.analysis.alpha, *family)
        differs = tests["conclusion"].map({"supported": True, "not_supported": False})
        tests["differs"] = differs.astype("boolean")
    frames |= measure_frames(experiments, tables, frames.get("effects"), plan)
    for name, design in plan.experiments.items():
        if isinstance(design, ChainExperiment) and design.population:
            for table in frames.values():
                speak_of_populations(table, name, design)
    return frames


def speak_of_populations(table: pd.DataFrame, name: str, design: ChainExperiment) -> None:
    """On a network each chain is a population, and it may have started from no story."""
    words = {"unit": {"chains": "populations", "sets of chains": "sets of populations"}}
    if design.stories == (NO_STORY,):
        words["scope"] = {"in this story": "in populations like these"}
    for column in words.keys() & set(table):
        own = table["experiment"] == name
        table.loc[own, column] = table.loc[own, column].replace(words[column])


def refit_data(experiments: Mapping[str, ChainExperiment]) -> object:
    """What refit.R needs beside the tables."""
    return {
        experiment: {
            name: {
                "focal": contrast.focal,
                "reference": contrast.reference,
                "overlap": contrast.overlap or "unset",
            }
            for name, contrast in design.contrasts.items()
        }
        for experiment, design in experiments.items()
    }
