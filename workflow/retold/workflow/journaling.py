"""Keeps a locked study's journal while the workflow runs."""

import atexit
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from retold.errors import RetoldError
from retold.registration.journal import foreign_scores, note, read_journal
from retold.registration.lock_file import read_ledger

# A run that is killed outright leaves at most this many seconds unnoted, until the next one.
PERIOD = 60


def set_aside_foreign_scores(directory: Path) -> None:
    """Scores follow from the replies, so those that no run wrote are simply computed again."""
    if names := foreign_scores(directory, read_journal(directory)):
        for path in (directory / name for name in names):
            path.replace(path.with_name(f".{path.name}.set-aside"))
        print(
            f"warning: The journal does not know {len(names):,} of the files of scores, such as "
            f"{names[0]}. They were edited, copied in, or left by a run that was killed. They are "
            "set aside, and computed again.",
            file=sys.stderr,
        )


def keep_journal(directory: Path) -> None:
    """Now, now and then, and when Snakemake ends, whether or not it succeeds."""
    directory = directory.resolve()

    def update() -> None:
        # A job reports a full disk or a damaged reply, and the next run notes what this missed.
        with suppress(OSError, RetoldError):
            if ledger := read_ledger(directory):
                note(directory, ledger, scores=True)

    def repeat() -> None:
        while True:
            time.sleep(PERIOD)
            update()

    update()
    atexit.register(update)
    threading.Thread(target=repeat, daemon=True).start()
