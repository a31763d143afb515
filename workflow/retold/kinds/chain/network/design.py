"""A resolved population: its agents, and the networks that join them."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from retold.study.records import Condition

MOST_AGENTS, MOST_EDGES = 1_000, 20_000
# Agents times steps. One job holds a whole population.
MOST_TURNS = 100_000
# Stands for the story where agents start from a prompt alone.
NO_STORY = "no story"


class Agent(Struct, frozen=True):
    """What is blank is as its cell has it."""

    model: str = ""
    persona: str = ""
    system_message: str = ""

    def in_cell(self, cell: Condition) -> Condition:
        """The cell as this agent has it."""
        if self.persona:
            cell = replace(cell, persona=self.persona, system_message=self.system_message)
        return replace(cell, relay=(self.model,)) if self.model else cell


class Network(Struct, frozen=True):
    """Both have an entry for each agent, in order."""

    names: tuple[str, ...]
    # The numbers of the agents that it reads, from 1.
    reads: tuple[tuple[int, ...], ...]

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each writer and reader."""
        return [(writer, reader) for reader, own in enumerate(self.reads, 1) for writer in own]

    def turns(self, steps: int) -> int:
        """An agent that reads nobody writes only at step 1."""
        return sum(steps if own else 1 for own in self.reads)


class Population(Struct, frozen=True):
    agents: tuple[Agent, ...]
    # By name. Recorded populations may have none.
    networks: dict[str, Network] = {}
    # The name and the text of the prompt at step 1, if it has one of its own.
    first_prompt: str = ""
    first_template: str = ""
    # Stands between the neighbours' texts.
    separator: str = "\n\n---\n\n"

    @property
    def models(self) -> list[str]:
        """Those that single agents name."""
        return sorted({it.model for it in self.agents if it.model})

    def only(self, network: str) -> Self:
        return replace(self, networks={n: it for n, it in self.networks.items() if n == network})
