"""Problems that a user can mend. They are shown as plain messages, never as tracebacks."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike

# The exit status of a run that waits for a batch. Mail servers use it for "try again later".
PENDING_STATUS = 75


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
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "Free some space, and run the same command: all stored replies are kept." if full else ""
    return RetoldError(Problem(f"{error.strerror or error}.", fix, error.filename))
