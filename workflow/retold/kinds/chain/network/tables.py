"""Who each agent is, and the turns that were never taken."""

from collections.abc import Iterator, Mapping

import pandas as pd

from retold.kinds.chain.design import ChainExperiment
from retold.tables.columns import CELL, TableRow
from retold.tables.summaries import BY


def agent_rows(experiments: Mapping[str, ChainExperiment]) -> Iterator[TableRow]:
    for name, design in experiments.items():
        for cell in design.conditions if design.population else ():
            assert design.population
            network = design.network_of(cell)
            for index, agent in enumerate(design.population.agents):
                own = agent.in_cell(cell) if cell.template else cell
                yield dict(zip(CELL, (name, cell.model, cell.name), strict=True)) | {
                    "agent": index + 1,
                    "name": network.names[index] if network else str(index + 1),
                    "called": ">".join(own.relay),
                    "persona": own.persona or None,
                    "reads": " ".join(map(str, network.reads[index])) if network else None,
                }


def silent_turns(experiments: Mapping[str, ChainExperiment], called: pd.DataFrame) -> pd.DataFrame:
    """For each cell and story of a population, the `count` of planned turns that had no call."""
    planned = {
        (name, cell.model, cell.name): design.chains * network.turns(design.steps)
        for name, design in experiments.items()
        for cell in design.conditions
        if (network := design.network_of(cell))
    }
    taken = called[called["agent"].notna()].groupby(BY).size().reset_index(name="count")
    wanted = [planned[cell] for cell in taken[list(CELL)].itertuples(index=False, name=None)]
    return taken.assign(count=wanted - taken["count"].to_numpy())
