"""Shows a run's progress: one line that is redrawn, or in a log a plain line now and then."""

import sys

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from retold.workflow.run_progress import Progress

SECONDS_BETWEEN_LINES = 30


class Terminal:
    def __init__(self) -> None:
        # Paths, names and replies are plain text, whatever brackets they hold.
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        # A job can print over a single line, and cannot disturb it.
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._redraws = sys.stderr.isatty() and self._console.is_interactive
        self._next_line: float = SECONDS_BETWEEN_LINES

    def show(self, progress: Progress) -> None:
        if self._redraws:
            if not self._live.is_started:
                self._live.start()
                # A run that is killed could not bring the cursor back.
                self._console.show_cursor()
            self._live.update(self._line(progress), refresh=True)
        elif progress.seconds >= self._next_line:
            self._next_line = progress.seconds + max(SECONDS_BETWEEN_LINES, progress.seconds / 5)
            self.say(f"{progress.stage}: {progress.details()}.")

    def say(self, message: str, wrap: bool = True) -> None:
        """With `wrap`, a terminal's lines break between words."""
        if self._redraws:
            self._console.print(message, soft_wrap=not wrap)
        else:
            print(message, file=sys.stderr, flush=True)

    def close(self) -> None:
        self._live.stop()

    def _line(self, progress: Progress) -> Table:
        stage, details = Text(progress.stage, no_wrap=True), Text(progress.details(), no_wrap=True)
        room = self._console.width - len(stage) - len(details) - 3
        line = Table.grid(padding=(0, 1))
        line.add_row(stage, ProgressBar(1, progress.share, max(1, min(30, room))), details)
        return line
