"""Grids of panels that follow a mean and its SD from step to step."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from retold.report.figures.canvas import (
    AXIS_LINE,
    COLUMN,
    FULL_WIDTH,
    GRID_LINE,
    LETTER,
    PAGE_HEIGHT,
    Canvas,
    Scale,
    Stroke,
    Words,
    fitted,
    height_of,
)
from retold.report.figures.plots import GREY, Mark, Panel, Pen, Series, StepPlot, chunks
from retold.tables.columns import TableRow

PLOT_HEIGHT, LEFT, BELOW = 1.35, 0.52, 0.48
# With more steps than this, bars would merge, so the SD is a band.
STEPS_WITH_BARS = 12

Limits = tuple[float, float]
# Panels side by side, each with the limits of its axis.
PanelRow = Sequence[tuple[Panel, Limits]]


def step_pages(plot: StepPlot, mark: str) -> Iterator[tuple[Canvas, list[TableRow]]]:
    """Each page's drawing and its data. A row of more than three panels is folded."""
    rows = [
        part for row in plot.rows for part in chunks(with_limits(row), 2 if len(row) == 4 else 3)
    ]
    columns = max(map(len, rows), default=1)
    width = COLUMN if columns == 1 else FULL_WIDTH / columns
    pages: list[list[PanelRow]] = []
    depth = PAGE_HEIGHT
    for row in rows:
        height = head_height(row, width) + PLOT_HEIGHT + BELOW
        if depth + height > PAGE_HEIGHT:
            pages.append([])
            depth = 0
        pages[-1].append(row)
        depth += height
    for page in pages:
        yield draw(page, Canvas(width * columns, mark), width), data_of(page)


def data_of(rows: Sequence[PanelRow]) -> list[TableRow]:
    panels = (panel for row in rows for panel, _ in row)
    return [
        {"panel": letter, "title": panel.title, "subtitle": panel.subtitle, "measure": panel.axis}
        | point
        for letter, panel in zip(ascii_uppercase, panels, strict=False)
        for point in points_of(panel)
    ]


def points_of(panel: Panel) -> Iterator[TableRow]:
    for series in (*panel.series, *panel.traces):
        for point in series.points:
            row = {"series": series.label} | {it: point.get(it) for it in ("step", "mean", "sd")}
            named = {"level": panel.names[point["step"] - 1]} if panel.names else {}
            yield row | named | {it: point[it] for it in ("low", "high") if it in point}
    if level := panel.level:
        yield {"series": "level", "mean": level.value, "low": level.low, "high": level.high}


def with_limits(row: Sequence[Panel]) -> PanelRow:
    """Panels in a row that measure the same share their limits."""
    limits = {
        axis: limits_of([it for it in row if it.axis == axis]) for axis in {it.axis for it in row}
    }
    return [(panel, limits[panel.axis]) for panel in row]


def limits_of(panels: Sequence[Panel]) -> Limits:
    """As far as any bar reaches, and for a proportion at least from 0 to 1."""
    ends = [
        end
        for panel in panels
        for point in points_of(panel)
        if point["mean"] is not None
        for end in (bar_of(point) if "step" in point else [point["mean"]])
    ]
    ends += panels[0].span
    if panels[0].proportion or not ends:
        ends += [0, 1]
    margin = 0.04 * (max(ends) - min(ends)) or 1
    return min(ends) - margin, max(ends) + margin


def bar_of(point: TableRow) -> tuple[float, float, float]:
    """The lower end, the mean and the upper end."""
    mean, sd = point["mean"], point.get("sd") or 0
    if point.get("low") is None:
        return mean - sd, mean, mean + sd
    return point["low"], mean, point["high"]


def head_of(panel: Panel, width: float) -> tuple[str, str, list[tuple[Pen, str]]]:
    room = width - 0.32
    keys = [(it.pen, fitted(it.label, room - 0.14, 6)) for it in panel.series if panel.keyed]
    return fitted(panel.title, room * 0.87, 2), fitted(panel.subtitle, room, 3), keys


def head_height(row: PanelRow, width: float) -> float:
    heads = (head_of(panel, width) for panel, _ in row)
    texts = ((title, subtitle, *(label for _, label in keys)) for title, subtitle, keys in heads)
    return 0.08 + max(sum(map(height_of, head)) for head in texts)


def draw(rows: Sequence[PanelRow], canvas: Canvas, width: float) -> Canvas:
    letters, lettered = iter(ascii_uppercase), sum(map(len, rows)) > 1
    for row in rows:
        top = canvas.height + head_height(row, width)
        for column, (panel, limits) in enumerate(row):
            left, y = column * width, canvas.height
            title, subtitle, keys = head_of(panel, width)
            canvas.block(Words(left + 0.05, y, next(letters) * lettered, 10, bold=True))
            y += canvas.block(Words(left + 0.28, y, title, bold=True))
            y += canvas.block(Words(left + 0.28, y, subtitle, colour=GREY))
            for pen, label in keys:
                y += canvas.key(left + 0.28, y, pen, label)
            draw_panel(canvas, panel, Scale(*limits, top + PLOT_HEIGHT, top), left, width)
        canvas.height = top + PLOT_HEIGHT + BELOW
    return canvas


def draw_panel(canvas: Canvas, panel: Panel, up: Scale, left: float, width: float) -> None:
    steps = [point["step"] for series in panel.series for point in series.points] or [1]
    first, last, ticks = min(1, *steps), max(len(panel.names), *steps), up.ticks(6)
    indent = max(LEFT, 0.36 + LETTER * max(len(label) for _, label in ticks))
    across = Scale(first - 0.4, last + 0.4, left + indent, left + width - 0.1)
    middle = (across.start + across.end) / 2, (up.start + up.end) / 2
    room = across(2) - across(1)
    named = [(across(at), fitted(name, room)) for at, name in enumerate(panel.names, 1)]
    canvas.axis_below(named or across.ticks(7, least_step=1), across, up.start)
    canvas.line(AXIS_LINE, (across.start, up.start), (across.start, up.end))
    for y, label in ticks:
        canvas.line(GRID_LINE, (across.start, y), (across.end, y))
        canvas.write(Words(across.start - 0.05, y, label, across="right"))
    canvas.write(Words(middle[0], up.start + 0.27, panel.across, across="center"))
    name = fitted(panel.axis, PLOT_HEIGHT + 0.25, 2)
    canvas.write(Words(left + 0.15, middle[1], name, across="center", turned=True))
    for trace in panel.traces:
        path = [
            (across(it["step"]), up(it["mean"])) for it in trace.points if it["mean"] is not None
        ]
        # Wider lines are painted later, so one that is thinner than the grid would hide under it.
        canvas.line(Stroke(paler(trace.pen.colour), GRID_LINE.width + 0.05), *path)
    if panel.level:
        draw_level(canvas, panel.level, across, up)
    for number, series in enumerate(panel.series):
        # A small sideways shift keeps one series' bars from hiding another's.
        shift = (number - (len(panel.series) - 1) / 2) * min(0.07, 0.35 / len(panel.series))
        draw_series(canvas, series, across, up, None if last > STEPS_WITH_BARS else shift)
    if not any(point["mean"] is not None for series in panel.series for point in series.points):
        canvas.write(Words(*middle, "No data", colour=GREY, across="center"))


def paler(colour: str) -> str:
    return "#" + bytes(255 - (255 - part) * 2 // 5 for part in bytes.fromhex(colour[1:])).hex()


def draw_level(canvas: Canvas, level: Mark, across: Scale, up: Scale) -> None:
    left, right, y = across.start, across.end, up(level.value)
    canvas.line(Stroke(level.pen.colour, 0.8, dashed=True), (left, y), (right, y))
    if level.low is not None and level.high is not None:
        low, high = up(max(level.low, up.low)), up(min(level.high, up.high))
        corners = [(left, low), (right, low), (right, high), (left, high)]
        canvas.shades.append((level.pen.colour, corners))


def draw_series(
    canvas: Canvas, series: Series, across: Scale, up: Scale, shift: float | None
) -> None:
    """With no shift, the SD is a band."""
    points, pen = [it for it in series.points if it["mean"] is not None], series.pen
    lows, means, highs = (
        [(across(it["step"] + (shift or 0)), up(bar_of(it)[part])) for it in points]
        for part in range(3)
    )
    canvas.line(Stroke(pen.colour, 1.2, pen.hollow), *means)
    canvas.mark(pen, means[:: max(1, len(means) // 8)])
    if shift is not None:
        for ends in zip(lows, highs, strict=True):
            canvas.line(Stroke(pen.colour, 0.8), *ends)
    elif points:
        canvas.shades.append((pen.colour, [*lows, *reversed(highs)]))
