"""Maps of single populations, step by step, with each agent shaded by its text's value."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import pandas as pd

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.network.design import Network
from retold.kinds.chain.report.figures import coded
from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.report import wording as w
from retold.report.figures.canvas import FULL_WIDTH, Canvas, Point, Stroke, Words, fitted
from retold.report.figures.plots import GREY, DrawnPlot, Pen, chunks, evenly_spaced, file_name
from retold.report.lookups import records
from retold.statistics.frames import Cell, split
from retold.tables.columns import AGENT_OUTPUT, TableRow
from retold.tables.files import in_parts, joined

MOST_STEPS, POPULATIONS_SHOWN, ROWS_A_PAGE = 6, 2, 6
# From light to dark, so that a print in grey loses nothing.
SHADES = ("#F5C710", "#7FBF5A", "#21918C", "#3B528B", "#2D0A3D")
NO_VALUE, EDGE = Pen(GREY, "x"), Stroke("#C8C8C8", 0.4)
# In inches: from the middle of one map to the next, and a map's radius.
PITCH, RADIUS = 1.12, 0.42
# More would be a grey disc.
MOST_EDGES_DRAWN = 600


class Strip(NamedTuple):
    """One population's row of maps."""

    title: str
    network: Network
    # Each has a step, an agent and a value.
    values: list[TableRow]


def spreads(run: ChainRun) -> Iterator[DrawnPlot]:
    for name, design in run.chains.items():
        for key, what, values, ending in _outcomes(run, name, design):
            strips = list(_strips(run, name, design, values))
            caption = (
                f"{w.capital(run.label(name))}: {what}, for each agent of the first "
                f"{POPULATIONS_SHOWN} populations in each condition. Each point is an agent, and "
                f"lines join neighbours, where these are known and few enough to draw.{ending}"
            )
            pages = partial(_pages, strips, w.capital(what), key in design.contrasts)
            yield DrawnPlot(file_name("network", name, key), caption, pages, run.is_real(name))


def _outcomes(
    run: ChainRun, name: str, design: ChainExperiment
) -> Iterator[tuple[str, str, pd.DataFrame, str]]:
    """Each one's name, its meaning, its value for every text, and the end of its caption."""
    if design.contrasts:
        columns = [*AGENT_OUTPUT, "coder", "proposition", "present"]
        codes = joined(
            it[it["experiment"] == name] for it in in_parts(run.tables, "codes", columns)
        )
        drawn = [(*cell, run.plotted_coder(cell)) for cell in run.cells(name)]
        codes = codes[pd.MultiIndex.from_frame(codes[[*Cell._fields, "coder"]]).isin(drawn)]
        pairs = pd.MultiIndex.from_frame(codes[["story", "proposition"]])
    for key, contrast in design.contrasts.items():
        listed = ((it, p) for it in design.stories for p in run.study.stories[it].propositions)
        if focal := [(story, p.id) for story, p in listed if set(p.tags) & set(contrast.focal)]:
            shares = codes[pairs.isin(focal)].groupby(list(AGENT_OUTPUT))["present"].mean()
            what = f"the share kept of {side_name(contrast.focal, contrast, run.label)} content"
            yield key, what, shares.reset_index(name="value"), coded(run, [name])
    measures = run.tables["measures"]
    for key in design.measures:
        own = measures[(measures["experiment"] == name) & (measures["measure"] == key)]
        yield f"measure_{key}", f"the measure “{run.label(key)}”", own[own["step"] > 0], ""


def _strips(
    run: ChainRun, name: str, design: ChainExperiment, values: pd.DataFrame
) -> Iterator[Strip]:
    by_cell = dict(split(values.dropna(subset=["agent", "value"]), *Cell._fields))
    for condition, cell in zip(design.conditions, run.cells(name), strict=True):
        if (own := by_cell.get(cell)) is None:
            continue
        agents, network = int(own["agent"].max()), design.network_of(condition)
        if not network or len(network.reads) < agents:
            network = Network(("",) * agents, ((),) * agents)
        for _, rows in islice(own.groupby(["chain", "story"]), POPULATIONS_SHOWN):
            first = rows.iloc[0]
            story = f"{run.label(first['story'])}, " if design.stories[1:] else ""
            title = f"{run.cell_label(cell._asdict())}: {story}population {first['chain']}"
            yield Strip(title, network, records(rows[[*AGENT_OUTPUT, "value"]]))


def _pages(
    strips: Sequence[Strip], legend: str, is_share: bool, mark: str
) -> Iterator[tuple[Canvas, list[TableRow]]]:
    rows = [row for strip in strips for row in strip.values]
    if not rows:
        return
    steps = evenly_spaced(sorted({row["step"] for row in rows}), MOST_STEPS)
    values = [0, 1] if is_share else [row["value"] for row in rows if row["step"] in steps]
    low, width = min(values), (max(values) - min(values)) / len(SHADES)

    def pen(value: float | None) -> Pen:
        if value is None:
            return NO_VALUE
        return Pen(SHADES[min(int((value - low) / (width or 1)), len(SHADES) - 1)])

    for page in chunks(strips, ROWS_A_PAGE):
        canvas = Canvas(FULL_WIDTH, mark)
        canvas.height += canvas.block(Words(0.1, canvas.height, fitted(legend, 6.5), bold=True))
        for number, shade in enumerate(SHADES if width else SHADES[:1]):
            ends = (_short(low + width * it) for it in (number, number + 1))
            canvas.key(0.1 + number * PITCH, canvas.height, Pen(shade), " to ".join(ends))
        canvas.height += canvas.key(0.1 + len(SHADES) * PITCH, canvas.height, NO_VALUE, "no value")
        for strip in page:
            canvas.height += 0.1
            canvas.height += canvas.block(
                Words(0.1, canvas.height, fitted(strip.title, 6.5), bold=True)
            )
            found = {(row["step"], row["agent"]): row["value"] for row in strip.values}
            for column, step in enumerate(steps):
                x, y = (column + 0.5) * PITCH, canvas.height + RADIUS + 0.08
                places = [(x + RADIUS * a, y + RADIUS * b) for a, b in _layout(strip.network)]
                links = sorted({tuple(sorted(edge)) for edge in strip.network.edges})
                for one, other in links if len(links) <= MOST_EDGES_DRAWN else ():
                    canvas.line(EDGE, places[one - 1], places[other - 1])
                for agent, place in enumerate(places, 1):
                    canvas.mark(pen(found.get((step, agent))), [place])
                canvas.write(Words(x, y + RADIUS + 0.12, f"Step {step}", across="center"))
            canvas.height += 2 * RADIUS + 0.28
        yield canvas, [row for strip in page for row in strip.values if row["step"] in steps]


def _short(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


@cache
def _layout(network: Network) -> list[Point]:
    """From -1 to 1. Agents that all have as many neighbours stand in a circle, in their order."""
    import networkx

    graph = networkx.empty_graph(range(1, len(network.reads) + 1))
    graph.add_edges_from(network.edges)
    places = networkx.circular_layout(graph)
    if not networkx.is_regular(graph):
        places = networkx.spring_layout(graph, pos=places, seed=1)
    return [(round(float(x), 3), round(float(y), 3)) for x, y in map(places.get, graph)]
