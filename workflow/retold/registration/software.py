"""The code and libraries that a study's numbers rest on."""

import re

from retold import __version__
from retold.calls.backend import backend_of
from retold.core import registry
from retold.core.machine import NOT_INSTALLED, library_version
from retold.registration.code import locked_digests
from retold.statistics.plan import r_home, r_libraries
from retold.study.experiment import stage_of
from retold.study.records import Study

LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "snowballstemmer")
R_LIBRARIES = {"R": "base", "lme4": "lme4", "lmerTest": "lmerTest", "Matrix": "Matrix"}


def library_versions(study: Study) -> dict[str, str]:
    # Of every kind, and not only the study's: stored locks list the coder's libraries regardless.
    stages = dict.fromkeys(stage_of(registry.kind(name), "jobs") for name in registry.KINDS)
    names = [*LIBRARIES, *(name for it in stages if it for name in it.needs(study).libraries)]
    names += [name for model in study.models.values() for name in backend_of(model).libraries]
    versions = {"retold": __version__} | {name: library_version(name) for name in names}
    if study.analysis.engine == "lme4":
        versions["pymer4"] = library_version("pymer4")
        versions |= {name: _r_version(package) for name, package in R_LIBRARIES.items()}
    return versions


def software(study: Study) -> dict[str, str]:
    return library_versions(study) | locked_digests()


def _r_version(package: str) -> str:
    home = r_home()
    if home is None:
        return NOT_INSTALLED
    own = (home / "library" / package).is_dir()
    for library in [home / "library"] if own else r_libraries(home):
        description = library / package / "DESCRIPTION"
        if description.is_file() and (
            found := re.search(rb"^Version: *(\S+)", description.read_bytes(), re.MULTILINE)
        ):
            return found[1].decode()
    return NOT_INSTALLED
