"""Problems that a user can mend. They are shown as plain messages, never as tracebacks."""

import errno
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

# The exit status of a run that waits for a batch. Mail servers use it for "try again later".
PENDING_STATUS = 75
WINDOWS_PATH_LIMIT = 259
SHORTER_PATH = "Move the study to a folder with a shorter path, or turn on Windows' long paths."


@dataclass(frozen=True)
class Problem:
    cause: str
    fix: str = ""
    file: str | PathLike[str] | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = "" if self.file is None else f"{self.file}{f':{self.line}' if self.line else ''}: "
        return f"{place}{self.cause} {self.fix}".rstrip()


class RetoldError(Exception):
    """One or more problems, each with its place, cause and fix."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"error: {problem}" for problem in self.problems)


def suggest(word: str, known: Iterable[str]) -> str:
    """A fix for a name that is not known: the nearest one, or the whole list."""
    names = sorted(known)
    if close := get_close_matches(word.lower(), names, n=1, cutoff=0.6):
        return f"Did you mean '{close[0]}'?"
    return f"Use one of: {', '.join(names)}." if names else "None is defined."


def from_os_error(error: OSError) -> RetoldError:
    # Of a rename, the second name is the one that the user knows.
    file, fix = error.filename2 or error.filename, ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        fix = "Free some space, and run the same command: all stored replies are kept."
    elif sys.platform == "win32" and isinstance(error, PermissionError):
        fix = "If it is open in Excel, Word or another program, close it and run the same command."
    elif sys.platform == "win32" and len(str(Path(file or "").absolute())) > WINDOWS_PATH_LIMIT:
        fix = SHORTER_PATH
    return RetoldError(Problem(f"{(error.strerror or str(error)).rstrip('.')}.", fix, file))
