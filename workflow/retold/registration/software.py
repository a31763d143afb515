"""The code and libraries that a study's numbers rest on."""

import re
from importlib import metadata

from retold import __version__
from retold.calls.backend import backend_of
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.measures.measurer import libraries_of
from retold.registration.code import locked_digests
from retold.statistics.plan import r_home, r_libraries
from retold.study.records import Study

LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "snowballstemmer")
R_LIBRARIES = {"R": "base", "lme4": "lme4", "lmerTest": "lmerTest", "Matrix": "Matrix"}
NOT_INSTALLED = "not installed"


def library_versions(study: Study) -> dict[str, str]:
    names = [*LIBRARIES, *coder_of(study.coder).libraries]
    names += [name for model in study.models.values() for name in backend_of(model).libraries]
    names += [name for measure in study.measures.values() for name in libraries_of(measure)]
    versions = {"retold": __version__} | {name: _python_version(name) for name in names}
    if study.analysis.engine == "lme4":
        versions["pymer4"] = _python_version("pymer4")
        versions |= {name: _r_version(package) for name, package in R_LIBRARIES.items()}
    return versions


def software(study: Study) -> dict[str, str]:
    return library_versions(study) | locked_digests()


def _python_version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return NOT_INSTALLED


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
