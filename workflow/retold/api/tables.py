"""A study's results, as its last run left them. docs/outputs.md describes each table."""

from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from retold.errors import Problem, RetoldError, suggest
from retold.paths import REPORT, RESULTS, TABLES
from retold.tables.catalogue import ESTIMATED, OBSERVED, RETIRED

# pandas takes half a second to import, which checking a study need not wait for.
if TYPE_CHECKING:
    import pandas as pd

TABLE_NAMES = (*OBSERVED, *ESTIMATED)


@dataclass(frozen=True)
class Finding:
    """The row that decides one test. The fields are columns of `effects`, and None if blank."""

    experiment: str
    contrast: str
    model: str
    condition: str
    conclusion: str
    estimate: float | None
    ci_low: float | None
    ci_high: float | None
    scale: str | None
    p: float | None
    p_holm: float | None
    exploratory: bool
    simulated: bool | None
    caution: str | None
    would_settle: str | None
    note: str | None


@dataclass(frozen=True)
class Results:
    findings: tuple[Finding, ...]
    # The registered result of each test that a change after the data made exploratory.
    registered: tuple[Finding, ...]
    # Each table's CSV file, by name.
    tables: dict[str, Path]
    # These are there once a run has gone beyond the stage `tables`.
    report: Path | None
    figures: tuple[Path, ...]
    exports: tuple[Path, ...]


def results(directory: str | PathLike[str] = ".") -> Results:
    """Each test's conclusion, and where the files are. `status` says whether they are current."""
    folder, names = Path(directory), _stored(directory)
    return Results(
        _findings(load_table("effects", folder)),
        _findings(load_table("registered", folder)) if "registered" in names else (),
        {name: folder / TABLES / f"{name}.csv" for name in names},
        folder / REPORT if (folder / REPORT).is_file() else None,
        tuple(sorted((folder / RESULTS / "figures").glob("[!.]*"))),
        tuple(sorted((folder / RESULTS / "exports").glob("[!.]*"))),
    )


def load_table(name: str, directory: str | PathLike[str] = ".") -> "pd.DataFrame":
    """One table of the study in `directory`, such as "effects" or "codes"."""
    from retold.tables.files import read_tables

    if name not in TABLE_NAMES:
        gone = "It was removed: CHANGELOG.md says what replaces it."
        fix = gone if name in RETIRED else suggest(name, TABLE_NAMES)
        raise RetoldError(Problem(f"There is no table '{name}'.", fix))
    if name not in (names := _stored(directory)):
        if "effects" not in names:
            raise _not_built(directory, name)
        fix = f"A study gets only the tables that its design fills: {', '.join(names)}."
        raise RetoldError(Problem(f"This study has no table '{name}'.", fix))
    return read_tables(Path(directory) / TABLES, [name])[name]


def load_results(directory: str | PathLike[str] = ".") -> dict[str, "pd.DataFrame"]:
    """Every table that the study in `directory` has, by name."""
    if "effects" not in (names := _stored(directory)):
        raise _not_built(directory, "effects")
    return {name: load_table(name, directory) for name in names}


def _stored(directory: str | PathLike[str]) -> list[str]:
    from retold.tables.files import stored_names

    return stored_names(Path(directory) / TABLES)


def _not_built(directory: str | PathLike[str], name: str) -> RetoldError:
    path = Path(directory) / TABLES / f"{name}.parquet"
    return RetoldError(Problem("This table is not built yet.", "Run `retold run tables`.", path))


def _findings(effects: "pd.DataFrame") -> tuple[Finding, ...]:
    rows = effects[effects["primary"]].reindex(columns=[it.name for it in fields(Finding)])
    return tuple(Finding(*row) for row in rows.astype(object).where(rows.notna(), None).to_numpy())
