"""Finds, before any call is paid for, what would keep a run from writing in a study's folder."""

import errno
import os
import sys
from pathlib import Path

from retold.errors import SHORTER_PATH, Problem, RetoldError, from_os_error
from retold.paths import RESULTS, RUN_STATE

# The longest name of a reply within a study, and a little more.
ROOM_FOR_NAMES = 110


def require_usable_path(directory: Path) -> None:
    """Unless long paths are turned on, Windows allows 259 characters. Trying one settles that."""
    folder = directory.absolute()
    if folder.drive.startswith("\\\\"):
        cause = "Windows cannot start a study's jobs in a folder whose path begins with \\\\."
        fix = "Map the network folder to a drive letter, and open the study from there."
        raise RetoldError(Problem(cause, fix, folder))
    trial = folder / f"{RUN_STATE}/{os.getpid()}".ljust(ROOM_FOR_NAMES, "-")
    trial.parent.mkdir(parents=True, exist_ok=True)
    try:
        trial.touch()
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
            raise
        cause = "The path of this folder leaves no room for the names of the replies in it."
        raise RetoldError(Problem(cause, SHORTER_PATH, folder)) from None
    trial.unlink()


def require_closed_results(directory: Path) -> None:
    """Ends the run if a result cannot be replaced, as while Excel has it open on Windows."""
    for path in (it for files in ("*.*", "*/*.*") for it in (directory / RESULTS).glob(files)):
        try:
            if path.is_file() and os.access(path, os.W_OK) and not path.name.startswith("~$"):
                path.open("r+b").close()
        except PermissionError as error:
            # Called from Snakemake's `onstart`, which would show an exception as a traceback.
            sys.exit(str(from_os_error(error)))
