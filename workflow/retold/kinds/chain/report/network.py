"""The part of a chain's report on populations: their methods text and their figures."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.network.design import Network
from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.network_figures import spreads
from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.kind import ANALYSIS, DESIGN, KindReport
from retold.report.lookups import RunTables
from retold.report.tabular.table import Table, tabulate
from retold.tables.columns import TableRow

RULE = (
    "At each later step, an agent was sent the last texts of its neighbours, in a seeded random "
    "order and in a fresh conversation. A reply that was cut, refused or empty was neither redrawn "
    "nor passed on, and an agent whose neighbours left it nothing was silent at that step."
)
UNIT = (
    "Agents in one population are not independent, so their values were averaged, and each "
    "population counted as one chain."
)


def network_reports(chains: ChainRun, run: RunTables) -> Iterator[KindReport]:
    if own := {name: it for name, it in chains.chains.items() if it.population}:
        yield NetworkReport(run, own)


class NetworkReport(ChainRun):
    sections: ClassVar = {"networks": "Spread over the network"}
    terms: ClassVar = {
        "agent": "One member of a population, which reads its neighbours' texts and writes its own."
    }

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        return []

    def plots(self) -> dict[str, Iterable[Plot]]:
        return {"networks": spreads(self)}

    def methods_text(self) -> dict[str, Iterable[str]]:
        said = [it for name, design in self.chains.items() for it in self._design(name, design)]
        called = any(cell.template for it in self.chains.values() for cell in it.conditions)
        return {DESIGN: [*said, RULE] if called else said, ANALYSIS: [UNIT]}

    def settings(self, experiment: str) -> dict[str, str]:
        population = self.chains[experiment].population
        assert population
        return {
            "Agents in each chain": w.count(len(population.agents)),
            "Networks": w.listed(f"“{self.label(it)}”" for it in population.networks),
        }

    def stimuli(self) -> Iterator[Table]:
        """Each network in full."""
        for name, design in self.chains.items():
            assert design.population
            rows = [
                {"network": key, "agent": agent, "reads": [network.names[it - 1] for it in own]}
                for key, network in design.population.networks.items()
                for agent, own in zip(network.names, network.reads, strict=True)
            ]
            columns = {
                "Network": lambda row: self.label(row["network"]),
                "Agent": lambda row: row["agent"],
                "Reads": lambda row: ", ".join(row["reads"]) or "nobody",
            }
            title = f"Who read whom in “{self.label(name)}”"
            yield tabulate(f"network-{name}", title, rows, columns, {})

    def _design(self, name: str, design: ChainExperiment) -> Iterator[str]:
        population, where = design.population, f"In “{self.label(name)}”"
        assert population
        for key, network in population.networks.items():
            yield f"{where}, each agent on the network “{self.label(key)}” read {_reach(network)}."
            if not all(network.reads):
                yield "An agent that read nobody wrote once, and its readers kept that text."
        for agent, count in Counter(population.agents).items():
            traits = {"model": agent.model, "persona": agent.persona}
            if own := [f"the {trait} “{self.label(it)}”" for trait, it in traits.items() if it]:
                yield f"{where}, {count:,} of the {design.agents:,} agents had {w.listed(own)}."
        if any(cell.template for cell in design.conditions):
            story = any(self.study.stories[it].text for it in design.stories)
            prompt = (
                population.first_prompt and f"the prompt “{self.label(population.first_prompt)}”"
            )
            given = w.listed(filter(None, ["the story" if story else "", prompt]))
            yield f"At step 1, each agent was given {given}{'' if story else ', and no story'}."


def _reach(network: Network) -> str:
    """Such as "2 neighbours (20 directed edges)"."""
    fewest, most = min(map(len, network.reads)), max(map(len, network.reads))
    span = f"{fewest:,} to " if fewest < most else ""
    return (
        f"{span}{w.counted(most, 'neighbour')} ({w.counted(len(network.edges), 'directed edge')})"
    )
