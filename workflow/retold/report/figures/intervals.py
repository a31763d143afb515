"""Plots with a labelled row for each estimate, and its interval."""

from collections.abc import Iterator, Sequence

from retold.report.figures.canvas import (
    AXIS_LINE,
    COLUMN,
    FULL_WIDTH,
    GRID_LINE,
    LETTER,
    LINE,
    PAGE_HEIGHT,
    Canvas,
    Scale,
    Stroke,
    Words,
    fitted,
    height_of,
)
from retold.report.figures.plots import GREY, SKY, IntervalPlot, Mark, Pen, PlotRow
from retold.tables.columns import TableRow

LABELS, BETWEEN_MARKS, HEADING = 2.25, 0.085, 0.22
# Dots are spread over this height, so that equal values can be told apart.
DOT, DOTS_HEIGHT, GOLDEN_RATIO = Pen(SKY, hollow=True), 0.5, 0.618


def interval_pages(
    plot: IntervalPlot, mark: str
) -> Iterator[tuple[Canvas, list[TableRow], Canvas]]:
    """Each page's drawing, its data, and a narrow drawing for phones. All pages have one axis."""
    pages: list[list[PlotRow]] = []
    depth = PAGE_HEIGHT
    for line in plot.lines:
        if depth + pitch(line) + HEADING > PAGE_HEIGHT - 1.1:
            pages.append([])
            depth = 0
        depth += pitch(line) + HEADING * (not pages[-1] or pages[-1][-1].heading != line.heading)
        pages[-1].append(line)
    for lines in pages:
        yield draw(plot, lines, mark), data_of(plot, lines), draw(plot, lines, mark, COLUMN)


def data_of(plot: IntervalPlot, lines: Sequence[PlotRow]) -> list[TableRow]:
    series = {DOT: "one unit"} | {pen: label for label, pen in plot.legend.items()}
    return [
        {"group": line.heading, "label": line.label, "series": series.get(it.pen, "")}
        | {"measure": plot.axis, "value": it.value, "low": it.low, "high": it.high}
        for line in lines
        for it in (*line.marks, *(Mark(DOT, dot, None, None) for dot in line.dots))
    ]


def label_of(line: PlotRow) -> str:
    return fitted(line.label, LABELS - 0.25, 3)


def pitch(line: PlotRow) -> float:
    texts = (label_of(line), line.figures)
    return 0.08 + max(
        DOTS_HEIGHT + LINE if line.dots else LINE,
        *map(height_of, texts),
        BETWEEN_MARKS * len(line.marks),
    )


def scale_of(plot: IntervalPlot) -> Scale:
    ends = [end for line in plot.lines for mark in line.marks for end in mark[1:]]
    ends += [plot.level, *(dot for line in plot.lines for dot in line.dots)]
    values = [*(plot.span or (0, plot.floor or 0)), *(end for end in ends if end is not None)]
    margin = 0.04 * (max(values) - min(values)) or 1
    figures = 0.2 + 1.05 * LETTER * max(
        len(it) for line in plot.lines for it in line.figures.split("\n")
    )
    return Scale(min(values) - margin, max(values) + margin, LABELS, FULL_WIDTH - min(figures, 2.4))


def draw_legend(canvas: Canvas, plot: IntervalPlot) -> None:
    across = 0.1
    for label, pen in plot.legend.items():
        text = fitted(label, canvas.width - 0.3)
        if across > 0.1 and across + 0.2 + LETTER * len(text) > canvas.width:
            across, canvas.height = 0.1, canvas.height + LINE
        canvas.key(across, canvas.height, pen, text)
        across += 0.35 + LETTER * len(text)
    canvas.height += 1.3 * LINE * bool(plot.legend)


def draw(
    plot: IntervalPlot, lines: Sequence[PlotRow], mark: str, width: float = FULL_WIDTH
) -> Canvas:
    """A narrow drawing has each row's words above its marks, and not beside them."""
    canvas, scale, heading, narrow = Canvas(width, mark), scale_of(plot), "", width < FULL_WIDTH
    if narrow:
        scale = scale._replace(start=0.15, end=width - 0.15)
    ticks = scale.ticks(7, least_step=1 if plot.span and plot.span[1] - plot.span[0] > 1 else 0)
    draw_legend(canvas, plot)
    for line in lines:
        if line.heading and line.heading != heading:
            heading = line.heading
            title = fitted(heading, width * 0.86, 3 if narrow else 1)
            room = HEADING - LINE
            canvas.height += room + canvas.block(
                Words(0.05, canvas.height + 0.75 * room, title, bold=True)
            )
        if narrow:
            parts = [*filter(None, (line.label, line.figures.replace("\n", " · ")))]
            fits = LETTER * sum(map(len, parts)) < width - 0.4
            for part in [" · ".join(parts)] if fits else parts:
                words = Words(0.05, canvas.height, fitted(part, width - 0.2, 3))
                canvas.height += canvas.block(words)
            line = line._replace(label="", figures="")
        top, canvas.height = canvas.height, canvas.height + pitch(line)
        for x, label in ticks:
            canvas.line(AXIS_LINE if label == "0" else GRID_LINE, (x, top), (x, canvas.height))
        if plot.floor is not None:
            left, right, low = scale(0), scale(plot.floor), canvas.height
            canvas.shades.append((GREY, [(left, top), (right, top), (right, low), (left, low)]))
        if plot.level is not None:
            x = scale(plot.level)
            canvas.line(Stroke(GREY, dashed=True), (x, top), (x, canvas.height))
        if (len(line.marks) > 1 or line.dots) and not narrow:
            canvas.line(GRID_LINE, (0.15, top), (width - 0.05, top))
        draw_row(canvas, line, scale, (top + canvas.height) / 2)
    canvas.axis_below(ticks, scale, canvas.height)
    middle, name = (scale.start + scale.end) / 2, fitted(plot.axis, min(4, width - 0.2), 2)
    canvas.height += 0.28 + canvas.block(Words(middle, canvas.height + 0.22, name, across="center"))
    return canvas


def draw_row(canvas: Canvas, line: PlotRow, scale: Scale, middle: float) -> None:
    canvas.write(Words(0.15, middle, label_of(line)))
    canvas.write(Words(FULL_WIDTH - 0.05, middle, line.figures, across="right"))
    for number, dot in enumerate(line.dots):
        canvas.mark(DOT, [(scale(dot), middle + DOTS_HEIGHT * (number * GOLDEN_RATIO % 1 - 0.5))])
    for number, (pen, value, low, high) in enumerate(line.marks):
        y = middle + BETWEEN_MARKS * (number - (len(line.marks) - 1) / 2)
        if low is not None and high is not None:
            canvas.line(Stroke(pen.colour), (scale(low), y), (scale(high), y))
        canvas.mark(pen, [(scale(value), y)])
