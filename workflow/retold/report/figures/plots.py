"""What a figure shows. Describing one needs no matplotlib."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from retold.core.files import digest
from retold.tables.columns import TableRow

T = TypeVar("T")

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
ORANGE, BLUE, GREEN, PURPLE, SKY, YELLOW = (
    "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#E69F00",
)  # fmt: skip
INK, GREY, FAINT = "#222222", "#666666", "#E4E4E4"
COLOURS, MARKERS = (ORANGE, BLUE, GREEN, INK, PURPLE, SKY, YELLOW), "os^Dv"


class Pen(NamedTuple):
    colour: str
    marker: str = "o"
    # A hollow marker comes with a dashed line.
    hollow: bool = False


def pen(number: int) -> Pen:
    """Colour, shape and filling change together, so that a print in grey loses nothing."""
    return Pen(COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)], number % 2 == 1)


class Mark(NamedTuple):
    pen: Pen
    value: float
    low: float | None
    high: float | None


class PlotRow(NamedTuple):
    """Lines that follow each other under one heading share it."""

    heading: str
    label: str
    marks: Sequence[Mark]
    figures: str = ""
    # Single values, drawn behind the marks.
    dots: Sequence[float] = ()


class IntervalPlot(NamedTuple):
    name: str
    caption: str
    lines: Sequence[PlotRow]
    axis: str
    legend: Mapping[str, Pen] = {}
    # A level to shade up to, from zero.
    floor: float | None = None
    # A dashed line, such as the level of chance.
    level: float | None = None
    # The ends of a scale, such as 1 to 7, that the axis reaches in place of zero.
    span: tuple[float, float] | None = None
    # True if nothing in it is simulated, whatever else the study holds.
    real: bool = False


class Series(NamedTuple):
    label: str
    pen: Pen
    # Each has a step and a mean, with an sd, or with the low and high of an interval.
    points: Sequence[TableRow]


class Panel(NamedTuple):
    title: str
    subtitle: str
    series: Sequence[Series]
    axis: str = "Proportion of the original"
    keyed: bool = True
    # False for a measure in its own units, whose axis need not reach from 0 to 1.
    proportion: bool = True
    # Thin, pale lines of means, such as those of single units.
    traces: Sequence[Series] = ()
    # A dashed line across the panel, with its interval as a band.
    level: Mark | None = None
    # What runs across, and a name for each step where they are a factor's levels.
    across: str = "Step"
    names: Sequence[str] = ()
    # The ends of a scale, such as 1 to 7, that the axis reaches.
    span: Sequence[float] = ()


class StepPlot(NamedTuple):
    name: str
    caption: str
    rows: Sequence[Sequence[Panel]]
    real: bool = False


class DrawnPlot(NamedTuple):
    """A figure that its kind lays out."""

    name: str
    caption: str
    # From the words that mark simulated output, to each page's Canvas and the rows behind it.
    pages: Callable[[str], Iterable[tuple[Any, list[TableRow]]]]
    real: bool = False


Plot = IntervalPlot | StepPlot | DrawnPlot


def file_name(*parts: str) -> str:
    """Safe on any file system, and different for different names even where case is ignored."""
    safe = [re.sub(r"[^a-z0-9_]+", "-", part.lower()).strip("-")[:40] for part in parts]
    altered = safe != list(parts) or any("-" in part for part in parts)
    return "-".join(filter(None, [*safe, digest(parts)[:6] * altered]))


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def evenly_spaced(items: Sequence[T], most: int) -> list[T]:
    """The first, the last, and as many between them as there is room for."""
    count = min(len(items), most)
    return [items[at * (len(items) - 1) // max(1, count - 1)] for at in range(count)]
