"""Tables that describe the design: its propositions, conditions and coders."""

from collections.abc import Iterator

import pandas as pd

from retold.study.records import DEFAULT_CONDITION, ChainExperiment, JudgeExperiment, Study
from retold.tables.columns import OBSERVED
from retold.tables.files import typed

MATCHING = "matching"


def chain_experiments(study: Study) -> Iterator[tuple[str, ChainExperiment]]:
    return ((name, e) for name, e in study.experiments.items() if isinstance(e, ChainExperiment))


def propositions_table(study: Study) -> pd.DataFrame:
    rows = [
        (
            name,
            story,
            experiment.families.get(story, story),
            p.id,
            p.text,
            "|".join(p.tags),
            p.episode,
        )
        for name, experiment in chain_experiments(study)
        for story in experiment.stories
        for p in study.stories[story].propositions
    ]
    columns = OBSERVED["propositions"]
    return typed(pd.DataFrame(rows, columns=list(columns)), columns)


def conditions_table(study: Study) -> pd.DataFrame:
    def simulated(*models: str | None) -> bool:
        return any(study.models[name].backend == "simulated" for name in models if name)

    rows: list[tuple[object, ...]] = []
    for name, experiment in study.experiments.items():
        if isinstance(experiment, JudgeExperiment):
            authors = [source.model for source in experiment.answers]
            rows += [
                (name, judge, DEFAULT_CONDITION, None, None, None, simulated(judge, *authors))
                for judge in experiment.judges
            ]
            continue
        for cell in experiment.conditions:
            temperature = None if cell.temperature is None else f"{cell.temperature:g}"
            factors = cell.prompt or None, temperature, cell.persona or None
            rows.append(
                (name, cell.model, cell.name, *factors, simulated(*cell.relay, *study.coder.models))
            )
    columns = OBSERVED["conditions"]
    return typed(pd.DataFrame(rows, columns=list(columns)), columns)


def coders_table(study: Study, coded_by: set[str]) -> pd.DataFrame:
    known = {study.coder.kind: (False, "automatic"), MATCHING: (False, "matching")} | {
        name: (coder.human, "codes" if coder.codes else "counts")
        for name, coder in study.recorded_coders.items()
    }
    rows = [(name, *known.get(name, (True, "sheets"))) for name in sorted(coded_by)]
    return typed(pd.DataFrame(rows, columns=list(OBSERVED["coders"])), OBSERVED["coders"])
