"""Resolves a chain experiment's `agents`, `network`, `first_prompt` and `separator`."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.errors import RetoldError, suggest
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.network.design import (
    MOST_AGENTS,
    MOST_TURNS,
    NO_STORY,
    Agent,
    Network,
    Population,
)
from retold.kinds.chain.network.graphs import SHAPES, read_network, shaped
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import as_list, resolve_personas
from retold.study.materials import Materials
from retold.study.records import DEFAULT_CONDITION, Condition, Study

KEYS = ("agents", "network", "first_prompt", "separator")


def with_population(
    design: ChainExperiment, entry: dict[str, Any], at: KeyPath, materials: Materials
) -> ChainExperiment:
    """The design with its agents, and with each called cell once for every network."""
    complain, given = materials.config.complain, [key for key in KEYS if key in entry]
    if not given:
        return design
    if design.selects:
        complain((*at, given[0]), "A selection has no agents.", "Use `kind: chain`.")
        return design
    if "network" not in entry and any(cell.template for cell in design.conditions):
        fix = "Add `network: ring`, `network: complete`, or the path of a table of from,to."
        complain((*at, given[0]), f"`{given[0]}` is for chains on a network.", fix)
    if design.contrasts and design.stories == (NO_STORY,):
        cause = "With no story there are no propositions, so tags cannot be compared."
        complain((*at, "contrasts"), cause, "Add `stories`, or test a `measure`.")
    names, agents = _agents(entry, (*at, "agents"), materials)
    networks = _networks(entry, (*at, "network"), names, materials)
    sizes = {len(it.names) for it in networks.values()}
    if len(sizes) > 1:
        complain((*at, "network"), "These networks differ in size.", "Give `agents`.")
    agents = agents or [Agent()] * max(sizes, default=0)
    if (turns := len(agents) * design.steps) > MOST_TURNS:
        cause = f"Each population would take {turns:,} turns. The limit is {MOST_TURNS:,}."
        complain((*at, "steps"), cause, "Use fewer agents or steps.")
    population = Population(tuple(agents), networks)
    population = replace(population, separator=entry.get("separator", population.separator))
    if first := entry.get("first_prompt"):
        needs = ("story",) if "stories" in entry else ()
        template = materials.prompt(first, (*at, "first_prompt"), needs)
        population = replace(population, first_prompt=first, first_template=template)
    cells = [own for cell in design.conditions for own in _on_each(cell, list(networks))]
    return replace(design, population=population, conditions=tuple(cells))


def with_recorded_agents(study: Study, materials: Materials) -> Study:
    """A recorded table says how many agents there are. A measure of agents needs some."""
    experiments = dict(study.experiments)
    for name, design in study.experiments.items():
        if not isinstance(design, ChainExperiment):
            continue
        rows = (row for model in design.called_models() for row in study.models[model].transcripts)
        most = max((row.get("agent", 0) for row in rows), default=0)
        if most > MOST_AGENTS:
            cause = f"A recorded agent has the number {most:,}. The limit is {MOST_AGENTS:,}."
            materials.config.complain(("experiments", name), cause, "Number them from 1.")
        elif most and not design.population:
            experiments[name] = replace(design, population=Population((Agent(),) * most))
        elif not design.population:
            for key in (k for k, it in design.measures.items() if measurer_of(it).between_agents):
                cause = f"'{key}' compares the agents of a population, and '{name}' has none."
                fix = "Add `agents` and `network`, or use `convergence`."
                materials.config.complain(("experiments", name, "measures"), cause, fix)
    return replace(study, experiments=experiments)


def _agents(
    entry: dict[str, Any], at: KeyPath, materials: Materials
) -> tuple[list[str], list[Agent]]:
    """Each agent's name, and what sets it apart."""
    given, complain = entry.get("agents", []), materials.config.complain
    groups = given if isinstance(given, list) else [{"count": given}]
    size = sum(int(group.get("count", 1)) for group in groups)
    if groups and not 1 < size <= MOST_AGENTS:
        cause = f"A population has 2 to {MOST_AGENTS:,} agents, and this one has {size:,}."
        complain(at, cause, "Change their number.")
        return ["1", "2"], [Agent(), Agent()]
    names: list[str] = []
    agents = []
    for index, group in enumerate(groups):
        model, persona = group.get("model", ""), group.get("persona", "")
        if model and not materials.callable_model(model, (*at, index)):
            model = ""
        texts = resolve_personas([persona] if persona else [], (*at, index), materials)
        for _ in range(int(group.get("count", 1))):
            names.append(str(group.get("name", len(names) + 1)))
            agents.append(Agent(model, persona, texts[persona]))
    if len({name.casefold() for name in names}) < size:
        complain(at, "Two agents have the same name.", "Give a name to one agent, with no `count`.")
    several = len(materials.config.data.get("models", {})) > 1
    if several and "models" not in entry and any(it.model for it in agents):
        cause = "Some agents name a model, so it is unclear which model the others should use."
        complain(at, cause, "List that one under `models`.")
    return names, agents


def _networks(
    entry: dict[str, Any], at: KeyPath, names: list[str], materials: Materials
) -> dict[str, Network]:
    """By name, which for a table is its file's."""
    networks: dict[str, Network] = {}
    complain, fixed = materials.config.complain, not all(map(str.isdecimal, names))
    for given in as_list(entry.get("network", [])):
        name, network = Path(given).stem, None
        if Path(given).suffix:
            network = materials.file(given, at, partial(read_network, names=names, fixed=fixed))
        elif given not in SHAPES:
            fix = f"{suggest(given, SHAPES)} Or give the path of a table of from,to."
            complain(at, f"There is no network '{given}'.", fix)
        elif not names:
            complain(at, f"The network '{given}' needs a size.", "Add `agents`, such as 10.")
        else:
            try:
                network = shaped(given, names)
            except RetoldError as error:
                complain(at, error.problems[0].cause, error.problems[0].fix)
        if not network:
            continue
        if name in networks or any(it.reads == network.reads for it in networks.values()):
            cause = f"'{given}' has the name or the very edges of another of these networks."
            complain(at, cause, "Rename or remove it.")
        networks[name] = network
    return networks


def _on_each(cell: Condition, networks: list[str]) -> list[Condition]:
    """A recorded cell stays as it is: its agents were joined elsewhere."""
    if not cell.template or not networks:
        return [cell]
    others = [] if cell.name == DEFAULT_CONDITION else [cell.name]
    names = [
        ", ".join([*others, f"network {it}"]) if networks[1:] else cell.name for it in networks
    ]
    return [replace(cell, name=name, network=it) for name, it in zip(names, networks, strict=True)]
