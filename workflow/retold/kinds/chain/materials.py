"""The parts of a study that only chains use: its stories, its coder, and codes made elsewhere."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from retold.core import registry
from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.recorded_tables import read_codes, read_counts
from retold.kinds.chain.stories import read_story, story_files
from retold.reading.numbers import doubtful_numbers
from retold.reading.values import as_name
from retold.reading.yaml_file import KeyPath
from retold.study.analysis import BUILT_IN_COVARIATES, Analysis
from retold.study.config import Config
from retold.study.materials import Materials
from retold.study.records import RESERVED_CODERS, Coder, RecordedCoder, Story, Study
from retold.study.schema import violations

T = TypeVar("T")


@dataclass
class StoriesRead:
    """By name: each folder that an experiment lists, and its story if it could be read."""

    folders: dict[str, Path] = field(default_factory=dict)
    stories: dict[str, Story] = field(default_factory=dict)


def complete(study: Study, materials: Materials) -> Study:
    """Adds the stories that the experiments named, the coder and the recorded coders."""
    data, stories = materials.config.data, materials.shared(StoriesRead).stories
    _check_covariates(materials.config, study.analysis, stories.values())
    coder = data.get("coder")
    return replace(
        study,
        stories={name: _with_covariates(it, study.analysis) for name, it in stories.items()},
        coder=registry.coder(coder["kind"]).resolve(coder, materials) if coder else Coder(),
        recorded_coders={
            name: _recorded_coder(name, entry, materials)
            for name, entry in data.get("recorded_coders", {}).items()
        },
    )


def load_story(materials: Materials, given: str, at: KeyPath, may_be_bare: bool) -> Story | None:
    """The story in the folder `given`. One that `may_be_bare` needs no list of propositions."""
    folder, known = materials.sources.locate(given), materials.shared(StoriesRead)
    if not folder.is_dir():
        siblings = [path.name for path in folder.parent.glob("*") if path.is_dir()]
        fix = suggest(folder.name, siblings) if siblings else ""
        materials.config.complain(at, f"There is no story folder '{given}'.", fix)
        return None
    if folder.name not in known.folders:
        known.folders[folder.name] = folder
        if story := materials.attempt(lambda: _checked_story(folder, may_be_bare)):
            known.stories[story.name] = story
            materials.sources.read[given] = story_files(folder)
    if known.folders[folder.name].resolve() != folder.resolve():
        cause = f"Two story folders are called '{folder.name}'."
        materials.config.complain(at, cause, "Rename one: the name identifies the story.")
    return known.stories.get(folder.name)


def load_recorded(
    materials: Materials,
    given: str,
    at: KeyPath,
    read: Callable[[Path, dict[str, Story], set[str]], tuple[T, ...]],
) -> tuple[T, ...]:
    """A table that was made elsewhere, with a row for each output of the stories."""
    known = materials.shared(StoriesRead)
    # A story that failed to load would make every one of its rows look wrong.
    if len(known.stories) < len(known.folders):
        return ()
    unused = set()
    for folder in (materials.sources.directory / "stories").glob("[!.]*/"):
        if folder.name not in known.folders:
            unused.add(folder.name)
            # A copy of the study needs the folder too, or its rows would be errors there.
            materials.sources.read[f"stories/{folder.name}"] = sorted(folder.glob("story.*"))
    return materials.file(given, at, lambda path: read(path, known.stories, unused)) or ()


def _checked_story(folder: Path, may_be_bare: bool) -> Story:
    story = read_story(folder, may_be_bare)
    problems = []
    for path, cause, fix in violations(msgspec.json.decode(msgspec.json.encode(story)), "story"):
        place = f"Proposition '{story.propositions[int(path[1])].id}': " if len(path) > 1 else ""
        problems.append(Problem(place + cause, fix, folder))
    if problems:
        raise RetoldError(*problems)
    return story


def _check_covariates(config: Config, analysis: Analysis, stories: Collection[Story]) -> None:
    """The stories must still have all their columns."""
    known = {name for story in stories for it in story.propositions for name in it.covariates}
    known |= set(BUILT_IN_COVARIATES)
    for index, name in enumerate(analysis.covariates):
        if name not in known:
            cause = f"No story's propositions have a value in a column named '{name}'."
            config.complain(("analysis", "covariates", index), cause, suggest(name, known))
        for story in stories:
            cells = {it.id: it.covariates.get(name, "") for it in story.propositions}
            for place, doubt in doubtful_numbers(cells):
                cause = f"In '{story.name}', the {name} of proposition {place} {doubt}."
                fix = "Leave a missing value blank, and write 1200 or 1.2 with no other marks."
                config.complain(("analysis", "covariates", index), cause, fix)


def _with_covariates(story: Story, analysis: Analysis) -> Story:
    """A column of notes is no part of the study, and editing it must not break a lock."""
    named = {as_name(name) for name in analysis.covariates}
    kept = [
        replace(it, covariates={name: v for name, v in it.covariates.items() if name in named})
        for it in story.propositions
    ]
    return replace(story, propositions=tuple(kept))


def _recorded_coder(name: str, entry: dict[str, Any], materials: Materials) -> RecordedCoder:
    at = ("recorded_coders", name)
    if name in RESERVED_CODERS:
        materials.config.complain(at, f"'{name}' is one of retold's own coders.", "Rename it.")
    if ("codes" in entry) == ("counts" in entry):
        cause = f"The coder '{name}' needs either `codes` or `counts`."
        materials.config.complain(at, cause, "Give the path of one table.")
    model = entry["model"]
    # Codes given by chain and step would silently outlive a reply that is drawn again.
    if materials.knows_model(model, at) and not materials.is_recorded(model):
        cause = (
            f"Recorded codes need recorded transcripts, and '{model}' is a model that is called."
        )
        materials.config.complain(at, cause, "Code its outputs with `retold sheets export`.")
    codes = load_recorded(materials, entry["codes"], at, read_codes) if "codes" in entry else ()
    counts = load_recorded(materials, entry["counts"], at, read_counts) if "counts" in entry else ()
    return RecordedCoder(model, entry.get("human", True), codes, counts)
