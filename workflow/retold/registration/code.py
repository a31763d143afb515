"""Which of retold's files a stage rests on, found by following the names in its source."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import filter as matching
from functools import cache

from retold.core import registry
from retold.core.files import digest
from retold.paths import PACKAGE

# Searching the text is far faster than parsing it, and finds the registry's strings too.
DOTTED = re.compile(r"retold((?:\.\w+)*)(?: import (\([^)]*\)|.*)|(\.\{))?")
READS_BESIDE = re.compile(r"\(__file__\)")
ASKS_KINDS = re.compile(r"retold\.study\.experiment import")
QUOTED = re.compile(r'"([\w./-]+)"')
# Starts whichever job it is told to, so following it would lead to them all.
LAUNCHER = "workflow/jobs/__main__.py"
# The one job that only words and draws what the others found.
PRESENTATION = "workflow/jobs/report.py"


@cache
def stage_digest(stage: str) -> str:
    """Changes with any code that the job of this name can reach."""
    return _digest_of(stage_files(stage))


def stage_files(stage: str) -> set[str]:
    """`stage` is the name of a shared job, or the module of one that a kind adds."""
    module = stage.removeprefix("retold.") if "." in stage else f"workflow.jobs.{stage}"
    job = f"{module.replace('.', '/')}.py"
    return _reached([job]) if job in _files() else locked_files()


def locked_files() -> set[str]:
    """All that can shape a number: every job but the report, and what hands them their work."""
    return _reached(_under("workflow") - {PRESENTATION})


@cache
def locked_digests() -> dict[str, str]:
    """One for each folder or module at the top of the package, so that a change has a name."""
    parts = defaultdict(list)
    for name in sorted(locked_files()):
        parts[name.partition("/")[0].removesuffix(".py")].append(name)
    return {f"retold.{part}": _digest_of(names)[:16] for part, names in parts.items()}


def code_digest() -> str:
    return digest(locked_digests())


def _digest_of(names: Iterable[str]) -> str:
    return digest({name: _file_digest(name) for name in names})


@cache
def _file_digest(name: str) -> str:
    return hashlib.sha256(_content(name).replace(b"\r\n", b"\n")).hexdigest()


@cache
def _content(name: str) -> bytes:
    return (PACKAGE / name).read_bytes()


def _reached(roots: Iterable[str]) -> set[str]:
    reached: set[str] = set()
    waiting = set(roots)
    while waiting:
        reached |= waiting
        followed = (name for name in waiting if name.endswith(".py") and name != LAUNCHER)
        waiting = {used for name in followed for used in _used_by(name)} - reached
    return reached


@cache
def _used_by(module: str) -> set[str]:
    source, folder = _content(module).decode(), module.rpartition("/")[0]
    used = _module(folder)
    for dotted, names, computed in DOTTED.findall(source):
        place = dotted[1:].replace(".", "/")
        used |= _module(place) | (_under(place) if computed else set())
        for name in re.findall(r"\w+", names):
            used |= _module(f"{place}/{name}".lstrip("/"))
    folders = []
    # The paths at the top of the package lead out of it, to folders with the names of its own.
    if folder and READS_BESIDE.search(source):
        folders.append(folder)
        used.update(matching(_files(), f"{module.removesuffix('py')}*"))
    if ASKS_KINDS.search(source):
        folders += _kind_folders()
    for name in set(QUOTED.findall(source)) if folders else ():
        for place in (f"{own}/{name}".lstrip("/") for own in folders):
            used |= _under(place) | ({place, f"{place}.py"} & _files())
    return used


@cache
def _kind_folders() -> list[str]:
    return ["/".join(line.split(".")[1:-1]) for line in registry.KINDS.values()]


def _module(place: str) -> set[str]:
    """Its file, and that of each package above it."""
    above = _module(place.rpartition("/")[0]) if place else set()
    return above | ({f"{place}.py", f"{place}/__init__.py".lstrip("/")} & _files())


def _under(folder: str) -> set[str]:
    names = _files() if folder in _folders() else ()
    return {name for name in names if name.startswith(f"{folder}/")}


@cache
def _folders() -> set[str]:
    return {name[: slash.start()] for name in _files() for slash in re.finditer("/", name)}


@cache
def _files() -> set[str]:
    """Without what Python, an editor or a file manager leaves there."""
    return {
        f"{folder}/{name}"[len(f"{PACKAGE}/") :].replace(os.sep, "/")
        for folder, _, names in os.walk(PACKAGE)
        for name in names
        if not name.startswith(".") and not name.endswith((".pyc", "~"))
    }
