"""Networks by name, from networkx, and from a table of edges."""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.network.design import MOST_AGENTS, MOST_EDGES, Network
from retold.reading.problems import refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.transcripts import parse_rows
from retold.reading.values import as_id, is_missing

# Each one's function in networkx. Its edges go both ways, and the first agent is a star's centre.
SHAPES = {
    "ring": "cycle_graph",
    "complete": "complete_graph",
    "line": "path_graph",
    "star": "star_graph",
}
ENDS = ("from", "to")
ALIASES = {"source": "from", "sender": "from", "target": "to", "receiver": "to"}


def shaped(shape: str, names: Sequence[str]) -> Network:
    import networkx

    if shape == "complete" and (edges := len(names) * (len(names) - 1)) > MOST_EDGES:
        cause = f"A complete network of {len(names):,} agents has {edges:,} edges."
        raise refuse(f"{cause} The limit is {MOST_EDGES:,}.", "Use fewer agents, or a table.")
    return _network(names, getattr(networkx, SHAPES[shape])(list(names)).to_directed().edges)


def read_network(path: Path, names: Sequence[str], fixed: bool) -> Network:
    """A table in which `to` reads `from`. `names` are the config's agents, if it gives any.

    Unless they are `fixed`, the table may call them otherwise: they are then numbered in the
    order of its names, so that sorting the rows changes nothing.
    """
    rows = read_table(path, ENDS, ("weight",), ALIASES)
    if not 0 < len(rows) <= MOST_EDGES:
        cause = f"The table has {len(rows):,} edges, and a network takes 1 to {MOST_EDGES:,}."
        raise RetoldError(Problem(cause, "Give a row for each agent that another reads.", path))
    if len({row["weight"] for row in rows}) > 1:
        cause = "The edges have different weights, but an agent reads every neighbour's whole text."
        raise RetoldError(Problem(cause, "Keep the edges that count, and remove `weight`.", path))
    used = {as_id(row[end]).casefold(): as_id(row[end]) for row in rows for end in ENDS}
    used = {key: name for key, name in used.items() if not is_missing(name)}
    known = {name.casefold(): name for name in names}
    if not fixed and not used.keys() <= known.keys() and len(names) in (0, len(used)):
        order = sorted(used, key=lambda it: (len(it) if it.isdecimal() else MOST_AGENTS, it))
        known = {key: used[key] for key in order}
    if len(known) > MOST_AGENTS:
        cause = f"The table names {len(known):,} agents. The limit is {MOST_AGENTS:,}."
        raise RetoldError(Problem(cause, "Use fewer.", path))

    def agent(row: InputRow, end: str) -> str:
        name = as_id(row[end])
        if name.casefold() in known:
            return known[name.casefold()]
        if is_missing(name):
            raise refuse(f"The cell under `{end}` names no agent.", "Fill in both ends of an edge.")
        fix = f"The table names {len(used):,} agents, and `agents` gives {len(names):,}."
        raise refuse(f"There is no agent {name[:40]!r}.", suggest(name, names) if fixed else fix)

    def edge(row: InputRow) -> tuple[Hashable, str, tuple[str, str]]:
        ends = agent(row, "from"), agent(row, "to")
        return ends, f"The edge from {ends[0][:40]} to {ends[1][:40]}", ends

    return _network(list(known.values()), parse_rows(path, rows, edge).values())


def _network(names: Sequence[str], edges: Iterable[tuple[str, str]]) -> Network:
    numbers = {name: number for number, name in enumerate(names, 1)}
    reads: dict[str, list[int]] = {name: [] for name in names}
    for writer, reader in edges:
        reads[reader].append(numbers[writer])
    return Network(tuple(names), tuple(tuple(sorted(own)) for own in reads.values()))
