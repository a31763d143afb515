"""Gathering every problem in an input before any is reported."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from retold.errors import Problem, RetoldError

MAX_PROBLEMS_SHOWN = 50


def raise_any(problems: Sequence[Problem]) -> None:
    shown = list(problems[:MAX_PROBLEMS_SHOWN])
    if more := len(problems) - len(shown):
        cause = f"There are {more:,} more problems."
        shown.append(Problem(cause, "Mend those above first.", problems[-1].file))
    if shown:
        raise RetoldError(*shown)


@contextmanager
def noting(
    problems: list[Problem], path: Path | None = None, line: int | None = None
) -> Iterator[None]:
    """Adds the block's problems to the list, and gives this place to those that have none."""
    try:
        yield
    except RetoldError as error:
        problems.extend(
            problem if problem.file else replace(problem, file=path, line=line)
            for problem in error.problems
        )


def refuse(cause: str, fix: str) -> RetoldError:
    """A problem whose place `noting` will fill in."""
    return RetoldError(Problem(cause, fix))


def check_new(key: Hashable, first_lines: dict[Hashable, int], line: int, what: str) -> None:
    if (first := first_lines.setdefault(key, line)) != line:
        raise refuse(f"{what} is already on line {first}.", "Keep one, or tell them apart.")
