"""Networks by name, from networkx, and from a table of edges."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.network.design import MOST_AGENTS, MOST_EDGES, Network
from retold.reading.problems import refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.transcripts import parse_rows
from retold.reading.values import as_episode, is_missing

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
    cells = (row[end] for row in rows for end in ENDS if not is_missing(row[end]))
    used = {_key(it): _key(it) if _key(it).isdecimal() else it for it in cells}
    known = {_key(name): name for name in names}
    # A few names among numbers are slips.
    numbers = [key for key in used if key.isdecimal()]
    if 2 * len(numbers) >= len(used):
        used = {key: key for key in numbers}
    if not fixed and not used.keys() <= known.keys() and len(names) in (0, len(used)):
        known = {
            key: used[key] for key in sorted(used, key=lambda it: (len(it) * it.isdecimal(), it))
        }
    if len(known) > MOST_AGENTS:
        cause = f"The table names {len(known):,} agents. The limit is {MOST_AGENTS:,}."
        raise RetoldError(Problem(cause, "Use fewer.", path))

    def agent(row: InputRow, end: str) -> str:
        if _key(name := row[end]) in known:
            return known[_key(name)]
        if is_missing(name):
            raise refuse(f"The cell under `{end}` names no agent.", "Fill in both ends of an edge.")
        fix = f"Number the agents from 1 to {len(known):,}, or give that many names."
        raise refuse(f"There is no agent {name[:40]!r}.", suggest(name, names) if fixed else fix)

    def edge(row: InputRow) -> tuple[Hashable, str, tuple[str, str]]:
        ends = agent(row, "from"), agent(row, "to")
        return ends, f"The edge from {ends[0][:40]} to {ends[1][:40]}", ends

    return _network(list(known.values()), parse_rows(path, rows, edge).values())


def _key(name: str) -> str:
    """One spelling for a name in any case, and for a number in any notation."""
    return as_episode(unicodedata.normalize("NFKC", name).rstrip("."))


def _network(names: Sequence[str], edges: Iterable[tuple[str, str]]) -> Network:
    numbers = {name: number for number, name in enumerate(names, 1)}
    reads: dict[str, list[int]] = {name: [] for name in names}
    for writer, reader in edges:
        reads[reader].append(numbers[writer])
    return Network(tuple(names), tuple(tuple(sorted(own)) for own in reads.values()))
