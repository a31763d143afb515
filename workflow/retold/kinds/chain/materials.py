"""The parts of a study that only chains use: its stories, its coder, and codes made elsewhere."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from retold.core import registry
from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.events import is_sheet, read_events
from retold.kinds.chain.network.design import NO_STORY
from retold.kinds.chain.recorded_layout import Layout
from retold.kinds.chain.recorded_tables import read_codes, read_counts, sources_in
from retold.kinds.chain.stories import MISSING_TEXT, read_story, story_files
from retold.reading.numbers import doubtful_numbers
from retold.reading.values import as_name
from retold.reading.yaml_file import KeyPath
from retold.study.analysis import BUILT_IN_COVARIATES, Analysis
from retold.study.conditions import as_list
from retold.study.config import Config
from retold.study.materials import Materials
from retold.study.records import (
    RESERVED_CODERS,
    Coder,
    RecordedCode,
    RecordedCoder,
    RecordedCount,
    Story,
    Study,
)
from retold.study.schema import violations

T = TypeVar("T")


@dataclass
class StoriesRead:
    """By name: where each listed story comes from, and the story if it could be read."""

    folders: dict[str, Path] = field(default_factory=dict)
    stories: dict[str, Story] = field(default_factory=dict)
    # False once a story could not be read.
    is_whole: bool = True
    # By the name of each model.
    layouts: dict[str, Layout] = field(default_factory=dict)


class ListedStories(NamedTuple):
    stories: list[Story]
    # For each version of a story, the name of its first.
    families: dict[str, str]
    all_read: bool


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
            if entry["model"] not in materials.answers_coded
        },
    )


def load_stories(
    materials: Materials, entry: dict[str, Any], at: KeyPath, may_be_bare: bool
) -> ListedStories:
    """An experiment's stories. Those that `may_be_bare` need no list of propositions.

    Each is a folder, a sheet of events, or a story of its recorded models' transcripts. With no
    `stories`, it has all of those, unless its agents start from a prompt alone.
    """
    config, known = materials.config, materials.shared(StoriesRead)
    models = config.data.get("models", {})
    used = [name for it in entry.get("models", models) for name in as_list(it) if name in models]
    tables = {name: models[name]["transcripts"] for name in used if "transcripts" in models[name]}
    sources = cache(partial(_recorded_sources, materials, tables, str(at[-1])))
    if "first_prompt" in entry and "stories" not in entry:
        for name in used:
            _layout(materials, name).stories.add(NO_STORY)
        blank = _added(materials, Story(NO_STORY, "", ()), materials.sources.directory, at)
        return ListedStories([blank], {}, True)
    if "stories" not in entry and not tables:
        config.complain(at, "'stories' is missing.", "List the folders, or a sheet of events.")
    problems, at = len(config.problems), (*at, "stories")
    groups: list[list[Story]] = []
    for index, item in enumerate(entry.get("stories") or [f"stories/{it}" for it in sources()]):
        if is_sheet(item):
            groups += _from_sheet(materials, item, (*at, index))
            continue
        read = (_story(materials, it, (*at, index), may_be_bare, sources) for it in as_list(item))
        groups.append(versions := [story for story in read if story])
        known.is_whole &= len(versions) == len(as_list(item))
        if len({frozenset(p.id for p in story.propositions) for story in versions}) > 1:
            cause = "These versions of a story do not have the same proposition ids."
            config.complain((*at, index), cause, "Give an event one id in all of them.")
    stories = [story for versions in groups for story in versions]
    if len({story.name for story in stories}) < len(stories):
        config.complain(at, "A story is listed twice.", "List each once.")
    for name in used:
        _layout(materials, name).stories |= {story.name for story in stories}
    families = {it.name: own[0].name for own in groups if len(own) > 1 for it in own}
    return ListedStories(stories, families, known.is_whole and len(config.problems) == problems)


def load_recorded(
    materials: Materials,
    model: str,
    given: str,
    at: KeyPath,
    read: Callable[[Path, dict[str, Story], set[str], Layout], tuple[T, ...]],
) -> tuple[T, ...]:
    """A table that was made elsewhere, with a row for each of the model's outputs."""
    known, layout = materials.shared(StoriesRead), _layout(materials, model)
    # A story that failed to load would make every one of its rows look wrong.
    if not known.is_whole:
        return ()
    unused = set()
    for folder in (materials.sources.directory / "stories").glob("[!.]*/"):
        if folder.name not in known.folders:
            unused.add(folder.name)
            # A copy of the study needs the folder too, or its rows would be errors there.
            materials.sources.read[f"stories/{folder.name}"] = sorted(folder.glob("story.*"))
    return materials.file(given, at, lambda path: read(path, known.stories, unused, layout)) or ()


def _layout(materials: Materials, model: str) -> Layout:
    columns = materials.config.data.get("models", {}).get(model, {}).get("columns", {})
    return materials.shared(StoriesRead).layouts.setdefault(model, Layout(columns))


def _recorded_sources(materials: Materials, tables: dict[str, str], unnamed: str) -> dict[str, str]:
    """The stories in these models' transcripts, by name."""
    found: dict[str, str] = {}
    for model, given in tables.items():
        read = partial(sources_in, layout=_layout(materials, model), unnamed=unnamed)
        own = materials.file(given, ("models", model, "transcripts"), read) or {}
        found |= {name: found.get(name) or text for name, text in own.items()}
    return found


def _story(
    materials: Materials,
    given: str,
    at: KeyPath,
    may_be_bare: bool,
    sources: Callable[[], dict[str, str]],
) -> Story | None:
    """From the folder `given`, or if there is none, the recorded source of that name."""
    folder, known = materials.sources.locate(given), materials.shared(StoriesRead)
    if not folder.is_dir():
        if (name := given.removeprefix("stories/")) in sources():
            story = Story(name, sources()[name] or MISSING_TEXT, ())
            return _added(materials, story, materials.sources.locate(f"stories/{name}"), at)
        siblings = [path.name for path in folder.parent.glob("*") if path.is_dir()]
        fix = suggest(folder.name, [*siblings, *sources()]) if siblings or sources() else ""
        materials.config.complain(at, f"There is no story folder '{given}'.", fix)
        return None
    if folder.name not in known.folders:
        known.folders[folder.name] = folder
        if read := materials.attempt(lambda: _checked_story(folder, may_be_bare)):
            known.stories[read.name] = read
            materials.sources.read[given] = story_files(folder)
    if known.folders[folder.name].resolve() != folder.resolve():
        cause = f"Two story folders are called '{folder.name}'."
        materials.config.complain(at, cause, "Rename one: the name identifies the story.")
    return known.stories.get(folder.name)


def _from_sheet(materials: Materials, given: str, at: KeyPath) -> list[list[Story]]:
    """Each story's versions."""
    built = materials.file(given, at, lambda path: read_events(path).stories()) or []
    materials.shared(StoriesRead).is_whole &= bool(built)
    path = materials.sources.locate(given)
    return [[_added(materials, it, path, at) for it in versions] for versions in built]


def _added(materials: Materials, story: Story, origin: Path, at: KeyPath) -> Story:
    known = materials.shared(StoriesRead)
    known.folders.setdefault(story.name, origin)
    if known.stories.setdefault(story.name, story) != story:
        cause = f"Two different stories are called '{story.name}'."
        materials.config.complain(at, cause, "Rename one: the name identifies the story.")
    return story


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
    if "column" in entry:
        materials.config.complain(at, "`column` is for a survey's codes.", "Remove it.")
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
    codes: tuple[RecordedCode, ...] = ()
    counts: tuple[RecordedCount, ...] = ()
    if "codes" in entry:
        codes = load_recorded(materials, model, entry["codes"], at, read_codes)
    if "counts" in entry:
        counts = load_recorded(materials, model, entry["counts"], at, read_counts)
    return RecordedCoder(model, entry.get("human", True), codes, counts)
