"""Finds the files that a config names, and keeps a list of those that were read."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from retold.errors import Problem, RetoldError

# An archive keeps here what its config named outside the study's folder.
RELOCATIONS = Path("external/paths.json")


@dataclass
class Sources:
    directory: Path
    # A stranger's study may read nothing outside its own folder.
    confined: bool = False
    read: dict[str, list[Path]] = field(default_factory=dict)

    def locate(self, given: str) -> Path:
        path = self.directory / Path(self._relocated(given).replace("\\", "/")).expanduser()
        if self.confined and not path.resolve().is_relative_to(self.directory.resolve()):
            raise RetoldError(Problem(f"The config names '{given}', outside the study's folder."))
        return path

    def file(self, given: str) -> Path:
        self.read[given] = [self.locate(given)]
        return self.read[given][0]

    def _relocated(self, given: str) -> str:
        table = self.directory / RELOCATIONS
        try:
            return str(json.loads(table.read_bytes()).get(given, given))
        except FileNotFoundError:
            return given
        except (ValueError, AttributeError):
            fix = "Unpack the archive again."
            raise RetoldError(Problem("The file is damaged.", fix, table)) from None
