"""Every figure of a run, by the part of the report that shows it."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import msgspec

from retold.core.files import file_digest, write_atomically
from retold.report.figures import estimates
from retold.report.figures.canvas import Canvas
from retold.report.figures.intervals import interval_pages
from retold.report.figures.plots import DrawnPlot, IntervalPlot, Plot
from retold.report.figures.steps import step_pages
from retold.report.run import Run
from retold.report.units import unit_plots
from retold.tables.columns import TableRow

# No journal prints more of one figure. Further pages are only SVG, which is far the quickest.
PAGES_FOR_PRINT = 3


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    inches: float
    # By suffix.
    files: dict[str, bytes]
    data: list[TableRow]
    # An SVG of the same that fits a phone; empty if there is none.
    narrow: bytes = b""

    @property
    def svg(self) -> bytes:
        return self.files["svg"]


class Painter:
    """Keeps what it paints in a folder, if it has one, since an edit changes few figures."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.used: set[Path] = set()
        sources = (Path(__file__).with_name(name) for name in ("painting.py", "fonts.py"))
        self.code = [*map(file_digest, sources), version("matplotlib")]

    def files(self, canvas: Canvas, suffixes: Sequence[str]) -> dict[str, bytes]:
        if self.folder is None:
            return painted(canvas, suffixes)
        drawing = repr((self.code, suffixes, vars(canvas)))
        path = self.folder / hashlib.sha256(drawing.encode()).hexdigest()
        self.used.add(path)
        try:
            return msgspec.msgpack.decode(path.read_bytes(), type=dict[str, bytes])
        except (OSError, msgspec.DecodeError):
            files = painted(canvas, suffixes)
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, msgspec.msgpack.encode(files))
        return files

    def forget_unused(self) -> None:
        for path in set(self.folder.glob("*") if self.folder else ()) - self.used:
            path.unlink(missing_ok=True)


def painted(canvas: Canvas, suffixes: Sequence[str]) -> dict[str, bytes]:
    # Importing matplotlib takes longer than all the rest of a small report.
    from retold.report.figures.painting import paint

    return paint(canvas, suffixes)


def draw_figures(run: Run, painter: Painter) -> dict[str, list[Picture]]:
    parts: dict[str, Iterable[Plot]] = {
        "findings": estimates.findings(run),
        "forest": estimates.forest(run),
        "pooled": estimates.pooled(run),
        "replication": estimates.replication(run),
        "units": unit_plots(run),
    }
    for kind in run.kinds:
        parts |= kind.plots()
    return {
        part: [picture for plot in plots for picture in pictures(plot, run.simulated, painter)]
        for part, plots in parts.items()
    }


def pictures(plot: Plot, mark: str, painter: Painter) -> Iterator[Picture]:
    mark = "" if plot.real else mark
    pages: Iterable[tuple[Canvas, list[TableRow], Canvas | None]]
    if isinstance(plot, IntervalPlot):
        pages = interval_pages(plot, mark)
    else:
        wide = plot.pages(mark) if isinstance(plot, DrawnPlot) else step_pages(plot, mark)
        pages = ((canvas, data, None) for canvas, data in wide)
    for number, (canvas, data, narrow) in enumerate(pages, 1):
        name = plot.name if number == 1 else f"{plot.name}.{number}"
        title = plot.caption.partition(". ")[0].rstrip(".")
        caption = plot.caption if number == 1 else f"{title} (part {number})."
        marked = [row | {"simulated": mark} for row in data] if mark else data
        suffixes = ("png", "svg", "pdf") if number <= PAGES_FOR_PRINT else ("svg",)
        small = painter.files(narrow, ("svg",))["svg"] if narrow else b""
        yield Picture(name, caption, canvas.width, painter.files(canvas, suffixes), marked, small)
