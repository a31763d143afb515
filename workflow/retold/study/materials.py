"""Reads what a config refers to: files, prompts and models. Problems are collected."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from retold.core import registry
from retold.errors import RetoldError, suggest
from retold.paths import BUNDLE, PROMPTS
from retold.reading.text import read_text
from retold.reading.yaml_file import KeyPath
from retold.study.config import Config
from retold.study.sources import Sources
from retold.study.templates import template_faults

T = TypeVar("T")


@dataclass
class Materials:
    config: Config
    sources: Sources
    # Recorded models whose transcripts a kind has read in a format of its own.
    replayed: set[str] = field(default_factory=set)
    # Models whose answers to a survey are coded. That kind reads their recorded coders.
    answers_coded: set[str] = field(default_factory=set)
    _shared: dict[type, Any] = field(default_factory=dict)

    def shared(self, record: type[T]) -> T:
        """This study's one instance of `record`, where a kind keeps what its experiments share."""
        return cast(T, self._shared.setdefault(record, record()))

    def attempt(self, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except RetoldError as error:
            self.config.problems.extend(error.problems)
            return None

    def file(self, given: str, at: KeyPath, read: Callable[[Path], T]) -> T | None:
        path = self.sources.file(given)
        if not path.is_file():
            fix = "Give a path from the study's folder, the one that holds config/."
            self.config.complain(at, f"There is no file '{given}'.", fix)
            return None
        return self.attempt(lambda: read(path))

    def transcripts(self, model: str, read: Callable[[Path], T]) -> T | None:
        """A recorded model's table, for a kind that keeps such rows in its own design."""
        self.replayed.add(model)
        given = self.config.data["models"][model]["transcripts"]
        return self.file(given, ("models", model, "transcripts"), read)

    def prompt(
        self, name: str, at: KeyPath, needs: Collection[str], allows: Collection[str] = ()
    ) -> str:
        """The config's prompt of this name, else the study's file, else the one shipped."""
        template = self._template(name, at)
        if template is None:
            return ""
        at = ("prompts", name) if self.config.was_given("prompts", name) else at
        for cause, fix in template_faults(f"The prompt '{name}'", template, needs, allows):
            self.config.complain(at, cause, fix)
        return template

    def knows_model(self, name: str, at: KeyPath) -> bool:
        models = self.config.data.get("models", {})
        if not self.config.was_given("models", name):
            self.config.complain(at, f"There is no model '{name}'.", suggest(name, models))
        return name in models

    def is_recorded(self, name: str) -> bool:
        return bool(registry.backend(self.config.data["models"][name]["backend"]).recorded)

    def callable_model(self, name: str, at: KeyPath) -> bool:
        if not self.knows_model(name, at):
            return False
        if self.is_recorded(name):
            cause = f"'{name}' is a set of recorded transcripts, so it cannot be called here."
            self.config.complain(at, cause, "Name another model.")
            return False
        return True

    def _template(self, name: str, at: KeyPath) -> str | None:
        own: dict[str, str] = self.config.data.get("prompts", {})
        if name in own:
            return own[name].strip()
        given = f"{PROMPTS.as_posix()}/{name}.txt"
        if self.sources.locate(given).is_file():
            return self.file(given, at, _read_prompt)
        if (BUNDLE / given).is_file():
            return _read_prompt(BUNDLE / given)
        folders = (BUNDLE / PROMPTS, self.sources.directory / PROMPTS)
        known = {*own, *(path.stem for folder in folders for path in folder.glob("*.txt"))}
        if not self.config.was_given("prompts", name):
            self.config.complain(at, f"There is no prompt '{name}'.", suggest(name, known))
        return None


def _read_prompt(path: Path) -> str:
    """Spaces at the ends of lines cannot be seen, so they must not make a new prompt."""
    return "\n".join(line.rstrip() for line in read_text(path).strip().split("\n"))
