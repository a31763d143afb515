"""Progress for long stages: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from typing import NoReturn

from tqdm import tqdm


def progress_bar(label: str, total: int, unit: str | None = None) -> tqdm[NoReturn]:
    """A stage that names its `unit` gives its own time left, in the bar's postfix."""
    terminal = sys.stderr.isatty()
    count = f"{{n}}/{{total}}{f' {unit}' if unit else ''} [{{elapsed}}{{postfix}}]"
    on_terminal = None if unit is None else f"{{l_bar}}{{bar}}| {count}"
    return tqdm(
        desc=label,
        total=total,
        miniters=0,
        smoothing=0,
        mininterval=0.5 if terminal else 20,
        maxinterval=60,
        bar_format=on_terminal if terminal else f"{{desc}}: {count}\n",
        delay=2,
    )


class Notices:
    """Says why a run is waiting, at most once a minute."""

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def say(self, notice: str) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + 60
            with suppress(OSError):
                tqdm.write(notice, sys.stderr)
