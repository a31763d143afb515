"""Finds each story's files in the archive, however deep they lie."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from retold.core.files import file_digest
from retold.errors import Problem, RetoldError
from retold.kinds.chain.osf.catalogue import Material, letters

MAX_FILES = 20_000
DOWNLOAD = "Download the whole archive from osf.io/6v2ps, and give its zip or folder."


@dataclass(frozen=True)
class Files:
    root: Path
    paths: list[Path]

    def outputs(self, material: Material) -> Path | None:
        return _only(self._of(material, ".docx"))

    def text(self, material: Material) -> Path | None:
        return _only(self._of(material, ".txt"))

    def sheet(self, material: Material, second: bool) -> Path | None:
        return _only([path for path in self._of(material, ".xlsx") if _is_second(path) == second])

    def counts(self, material: Material, second: bool, resolutions: bool) -> Path | None:
        return _only(
            [
                path
                for path in self._of(material, ".csv")
                if path.stem.lower().startswith("study")
                and _is_second(path) == second
                and ("ambig" in path.stem.lower()) == resolutions
            ]
        )

    def documents(self) -> list[Path]:
        return [path for path in self.paths if path.suffix.lower() == ".pdf"]

    def _of(self, material: Material, suffix: str) -> list[Path]:
        return [
            path
            for path in self.paths
            if path.suffix.lower() == suffix and re.search(material.files, letters(path.stem))
        ]


def discover(root: Path) -> Files:
    paths = list(islice(root.rglob("*"), MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise RetoldError(Problem(f"This holds more than {MAX_FILES:,} files.", DOWNLOAD, root))
    visible = [
        path
        for path in sorted(paths)
        if path.is_file()
        and not any(
            part.startswith((".", "~", "__MACOSX")) for part in path.relative_to(root).parts
        )
    ]
    return Files(root, visible)


def _is_second(path: Path) -> bool:
    """The second coder was a research assistant, whose files are marked RA."""
    marked = "ra" in re.split(r"[\W_]+", path.stem.lower())
    return marked or "secondcoder" in letters(path.parent.name)


def _only(paths: list[Path]) -> Path | None:
    if len(paths) > 1 and len({file_digest(path) for path in paths}) > 1:
        cause = f"This file and {paths[1]} differ, but are named for the same part of the study."
        raise RetoldError(Problem(cause, "Remove the one that is not the authors'.", paths[0]))
    return paths[0] if paths else None
