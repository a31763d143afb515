"""What the statistics need to know of a study. Every workflow parse imports this: keep it light."""

import logging
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from msgspec import Struct

from retold.core import registry
from retold.errors import Problem, RetoldError
from retold.study.analysis import Analysis
from retold.study.records import Experiment

Engine = Literal["lme4", "statsmodels"]

# pymer4 imports all of these as it loads.
PYTHON_PACKAGES = ("pymer4", "rpy2", "polars", "great_tables", "formulae", "joblib", "sklearn")
# pymer4 names many more, but lme4.py loads a package only when it is called.
R_PACKAGES = ("lme4", "lmerTest")
USE_OWN_R = (
    "Install retold with the extra lme4, and run install.packages('lmerTest') in R, as the "
    "manual's page on installing shows. Or set analysis.engine to statsmodels."
)


class AnalysisPlan(Struct, frozen=True):
    seed: int
    analysis: Analysis = Analysis()
    experiments: dict[str, Experiment] = {}
    automatic_coder: str = registry.DEFAULT_CODER
    # By experiment, registered tests that are no longer made. Holm's adjustment still counts them.
    tests_lost: dict[str, int] = {}
    # The cells, by experiment, model and condition, that give one prompt the same reply each time.
    copying: tuple[tuple[str, str, str], ...] = ()


def resolve_engine(requested: str) -> Engine:
    """The engine that fits the mixed models. `auto` is lme4 wherever that is installed."""
    if requested == "statsmodels":
        return "statsmodels"
    missing = [name for name in PYTHON_PACKAGES if find_spec(name) is None] or missing_from_r()
    if not missing:
        return "lme4"
    if requested == "auto":
        return "statsmodels"
    raise RetoldError(
        Problem(
            f"The lme4 engine was asked for, but these are not installed: {', '.join(missing)}.",
            USE_OWN_R,
        )
    )


def missing_from_r() -> list[str]:
    home = r_home()
    if home is None:
        return ["R"]
    if fails_to_load(home):
        return ["an rpy2 that can load this R"]
    missing = absent_packages([home / "library"])
    # Only R knows its other libraries, so it is started only when its own lacks something.
    return absent_packages(r_libraries(home)) if missing else []


def fails_to_load(home: Path) -> bool:
    """An R installed apart from this Python may be too old, or clash with its libraries."""
    if home.resolve().is_relative_to(Path(sys.prefix).resolve()):
        return False
    return not output_of(sys.executable, "-P", "-c", "import numpy, rpy2.rinterface; print('ok')")


def r_home() -> Path | None:
    """The R that rpy2 would load: by R_HOME, by the PATH, or from Windows' registry."""
    from rpy2.situation import get_r_home

    # It would report a missing R as an error.
    logging.getLogger("rpy2.situation").setLevel(logging.CRITICAL)
    home = get_r_home()
    return Path(home) if home and Path(home).is_dir() else None


def r_libraries(home: Path) -> list[Path]:
    listing = output_of(str(home / "bin" / "Rscript"), "-e", "writeLines(.libPaths())")
    return [home / "library", *map(Path, listing.splitlines())]


def absent_packages(libraries: list[Path]) -> list[str]:
    return [
        f"{name} (in R)"
        for name in R_PACKAGES
        if not any((library / name / "DESCRIPTION").is_file() for library in libraries)
    ]


def output_of(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
