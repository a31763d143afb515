"""What a survey observed: a row for each answer."""

from collections.abc import Iterator, Mapping

import pandas as pd

from retold.collecting.rows import Response
from retold.kinds.survey.columns import OBSERVED
from retold.kinds.survey.design import FIRST, SurveyExperiment, temperature_of
from retold.study.seeds import shares_one_seed
from retold.tables.columns import CELL
from retold.tables.files import joined, typed
from retold.tables.gathered import Gathered, TablePart

FROM_RESPONSE = (*CELL, "problem", "decoding", "text", "key", "participant", "p_outside")


def observe(experiments: Mapping[str, SurveyExperiment], gathered: Gathered) -> Iterator[TablePart]:
    simulated = gathered.conditions.set_index(list(CELL))["simulated"].to_dict()
    of_cell = {
        (name, cell.model, cell.name): {
            "temperature": temperature_of(cell, gathered.study),
            "one_seed": shares_one_seed(gathered.study.models[cell.model]),
            "simulated": simulated[name, cell.model, cell.name],
        }
        for name, design in experiments.items()
        for cell in design.conditions
    }

    def answers(replies: list[Response]) -> pd.DataFrame:
        rows = [
            {
                **{name: getattr(response, name) for name in FROM_RESPONSE},
                "turn": FIRST,
                **response.place,
                **response.details,
                **of_cell[response.experiment, response.model, response.condition],
                "valid": not response.problem,
            }
            for response in replies
            if response.experiment in experiments
        ]
        return typed(pd.DataFrame(rows), OBSERVED["answers"])

    table = joined(answers(batch.responses) for batch in gathered.batches)
    yield "answers", table.sort_values([*CELL, "item", "version", "repeat"])
