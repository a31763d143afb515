"""The files that make up a study, by their names in a copy of it."""

import posixpath
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath

from retold.checking.folder import sheet_files
from retold.core.files import readable_json
from retold.migrations.conclusions import EARLIER_RELEASES
from retold.paths import (
    AMENDMENTS,
    BUNDLE,
    CONFIG,
    FIRST_RUN_EFFECTS,
    JOURNAL,
    LOCK,
    MT_BENCH_QUESTIONS,
    PREREGISTRATION,
    PROMPTS,
    SCORES,
)
from retold.study.exclusions import EXCLUSION_FILES
from retold.study.sources import RELOCATIONS, Sources

Contents = dict[str, Path | bytes]


def input_files(sources: Sources, stories_only: bool = False) -> Contents:
    """The config and all that it names. What lay outside the folder goes under external/.

    With `stories_only`, so does all but stories/, and no file can pose as a program's settings.
    """
    directory = sources.directory
    # With its own copy of each prompt, a study does not change when the shipped ones do.
    contents: Contents = named_files(BUNDLE, PROMPTS)
    contents |= named_files(directory, CONFIG, MT_BENCH_QUESTIONS)
    relocations = {}
    for number, (given, files) in enumerate(sorted(sources.read.items()), 1):
        located = sources.locate(given)
        place = PurePosixPath(posixpath.normpath(given.replace("\\", "/")))
        rooted = PureWindowsPath(given).anchor or given.startswith("~")
        inside = not rooted and ".." not in place.parts
        stays = place.parts[:1] == ("stories",) or given in EXCLUSION_FILES
        if not inside or (stories_only and not stays):
            place = PurePosixPath(RELOCATIONS.parent, str(number), located.name)
            relocations[given] = str(place)
        contents |= {str(place / it.relative_to(located).as_posix()): it for it in files}
    if relocations:
        contents[RELOCATIONS.as_posix()] = readable_json(relocations)
    return contents


def evidence_files(directory: Path) -> Contents:
    """What a rebuild needs beside the inputs and the replies."""
    sheets: Contents = {
        path.relative_to(directory).as_posix(): path for path in sheet_files(directory)
    }
    records = LOCK, PREREGISTRATION, AMENDMENTS, JOURNAL
    return sheets | named_files(directory, *records, SCORES, FIRST_RUN_EFFECTS, EARLIER_RELEASES)


def named_files(directory: Path, *places: Path) -> Contents:
    """Those of these files that exist, and the files in these folders, without hidden ones."""
    found = [
        file
        for place in places
        for file in (directory / place, *(directory / place).rglob("[!.]*"))
    ]
    return {file.relative_to(directory).as_posix(): file for file in found if file.is_file()}


def content_of(source: Path | bytes) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def write_contents(contents: Mapping[str, Path | bytes], folder: Path) -> None:
    for name, source in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content_of(source))
