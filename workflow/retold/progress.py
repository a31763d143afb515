"""Progress for long stages: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
from typing import NoReturn

from tqdm import tqdm


def progress_bar(label: str, total: int) -> tqdm[NoReturn]:
    terminal = sys.stderr.isatty()
    return tqdm(
        desc=label,
        total=total,
        miniters=0,
        smoothing=0,
        mininterval=0.5 if terminal else 20,
        maxinterval=60,
        bar_format=None if terminal else "{desc}: {n}/{total} [{elapsed}{postfix}]\n",
        delay=2,
    )
