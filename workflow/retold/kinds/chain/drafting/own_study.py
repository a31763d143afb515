"""Starts a study of one experiment, from the user's own stories or sheet of events."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from retold.core.machine import setting_command
from retold.errors import Problem, RetoldError
from retold.kinds.chain.drafting.draft import draft_story
from retold.kinds.chain.events import is_sheet, read_events
from retold.kinds.chain.stories import read_story_files, read_story_text
from retold.paths import BUNDLE, CONFIG, PROMPTS
from retold.reading.notation import is_notation
from retold.reading.yaml_edits import inline
from retold.reading.yaml_file import read_yaml
from retold.study.load import load_study
from retold.study.presets import PRESETS, write_study

if TYPE_CHECKING:
    from retold.kinds.chain.power.sizing import Sizing

EXAMPLE_TAGS = ("negative", "positive")
MODEL_KEYS = ("backend", "model", "revision", "temperature", "max_tokens", "dtype")
LOCAL = "A small model that runs on this computer. It is downloaded once, and needs no key."
ABOUT_MODEL = {
    "quick": LOCAL,
    "local": LOCAL,
    "paper": f"A paid model. Give it your key first: {setting_command('OPENAI_API_KEY', '...')}",
    "simulated": "No model runs: the retellings are simulated, and say nothing about real models.",
}
CONTRAST = """\
      {name}:
        focal: [{focal}] # the content that you expect to be kept more
        reference: [{reference}] # the content that you compare it with
"""
PLANNED = """
analysis:
  # How often a person says whether a retelling conveys an event, to check the coder. If you add
  # a model or a prompt, delete this line and the one above: `retold power` then plans afresh.
  decisions: {}
"""


@dataclass(frozen=True)
class Started:
    directory: Path
    # What was made, and what was taken for granted.
    notes: tuple[str, ...]
    warnings: tuple[Problem, ...]
    # Each is a sentence or a command.
    next_steps: tuple[str, ...]
    # For a sheet of events: the design that was chosen, and its simulated power.
    sizing: "Sizing | None" = None

    def __str__(self) -> str:
        steps = [f"  {number}. {step}" for number, step in enumerate(self.next_steps, 1)]
        warnings = [f"warning: {it}" for it in self.warnings]
        started = f"Started a study in {self.directory}."
        return "\n".join([started, *self.notes, *warnings, "Next:", *steps])


def start_from_events(directory: Path, sheet: Path, preset: str = "quick") -> Started:
    """Copies the sheet into the study, and chooses the chains and people's decisions for it.

    Everything is read before anything is written.
    """
    from retold.kinds.chain.power.sizing import size_study

    _check_preset(preset)
    check_table(sheet)
    events, copy = read_events(sheet), Path("stories", f"events{sheet.suffix.lower()}")
    versions, (focal, *others) = events.stories(), events.tags
    files, contrasts = {copy: sheet.read_bytes()}, [(focal, it) for it in others]
    with TemporaryDirectory() as folder:
        config = _config(directory, [copy], contrasts, preset)
        write_study(Path(folder), files | {CONFIG: config})
        sizing = size_study(load_study(Path(folder)).study)
    config = _config(directory, [copy], contrasts, preset, sizing.chains)
    write_study(directory, files | {CONFIG: config + PLANNED.format(sizing.decisions).encode()})
    compared = sum(not it.is_filler for it in events.events)
    notes = (
        f"Stories: {len(versions)}, in {len(events.tags)} versions each. Events to compare: "
        f"{compared}; fillers: {len(events.events) - compared}.",
        f"From now on, edit {directory / copy}: the stories are built from it at every run.",
        f"The config predicts that '{focal}' is kept more than "
        f"{' and '.join(map(repr, others))}. If you expect the opposite, swap them there.",
        *sizing.said,
    )
    commands = [f"retold {it} --directory {directory}" for it in ("power", "lock", "run")]
    if not sizing.is_enough:
        commands = [f"Add events to {directory / copy}, or run this as a pilot.", *commands[::2]]
    return Started(directory, notes, tuple(events.doubts()), tuple(commands), sizing)


def start_from_stories(
    directory: Path, stories: Sequence[Path], tables: Sequence[Path] = (), preset: str = "quick"
) -> Started:
    """`tables` are the stories' propositions, in the same order. Without them, each gets a draft.

    Everything is read before anything is written.
    """
    _check_preset(preset)
    if tables and len(tables) != len(stories):
        cause = f"Stories: {len(stories)}; lists of propositions: {len(tables)}."
        raise RetoldError(Problem(cause, "Give a list for each story, in the same order, or none."))
    files: dict[Path, bytes] = {}
    folders: list[Path] = []
    notes, lists, tags = [], [], Counter[str]()
    for number, story in enumerate(stories):
        table = tables[number] if tables else None
        added = story_in_study(directory, story, table)
        if added.folder in folders:
            cause = f"Two stories would be called '{added.folder.name}'."
            raise RetoldError(Problem(cause, "Rename one of the files.", story))
        folders.append(added.folder)
        files |= added.files
        tags.update(added.tags)
        if added.note:
            notes.append(f"{story.name}: {added.note}" if stories[1:] else added.note)
        if added.table and (not table or len(tags) < 2):
            lists.append(f"Open {directory / added.table}, check each row, and fill in the tags.")
    common = [tag for tag, _ in tags.most_common(2)]
    one, other = EXAMPLE_TAGS if len(common) < 2 or tags.keys() >= set(EXAMPLE_TAGS) else common
    write_study(directory, files | {CONFIG: _config(directory, folders, [(one, other)], preset)})
    steps = (
        *lists,
        f"In {directory / CONFIG}, name the tags to compare. For now it predicts that "
        f"'{one}' is kept more than '{other}'.",
        f"retold check --directory {directory}",
    )
    return Started(directory, tuple(notes), (), steps)


class NewStory(NamedTuple):
    """Its paths start from the study's folder. `note` tells of a draft, if one was made."""

    folder: Path
    files: dict[Path, bytes]
    table: Path | None
    tags: list[str]
    note: str


def story_in_study(directory: Path, story: Path, table: Path | None) -> NewStory:
    """The files of a story's folder, with drafted propositions if it has none. Writes nothing."""
    folder, files, tags, note = Path("stories", _as_name(story.stem)), {}, [], ""
    if (directory / folder).exists():
        fix = "Choose a new folder; nothing was changed."
        raise RetoldError(Problem("The study has this story already.", fix, directory / folder))
    listed = folder / f"propositions{table.suffix.lower() if table else '.xlsx'}"
    if table:
        check_table(table)
        files[listed] = table.read_bytes()
    if table or is_notation(read_story_text(story)):
        read = read_story_files(folder.name, story, table)
        tags = [tag for it in read.propositions for tag in it.tags]
    else:
        files[listed], note = draft_story(story)
    files[folder / f"story{story.suffix.lower()}"] = story.read_bytes()
    return NewStory(folder, files, listed if listed in files else None, tags, note)


def _check_preset(preset: str) -> None:
    if preset not in ABOUT_MODEL:
        cause = f"The preset '{preset}' is a whole example, and takes no story."
        raise RetoldError(Problem(cause, f"Choose one of {', '.join(ABOUT_MODEL)}."))


def check_table(table: Path) -> None:
    if not is_sheet(table.name):
        cause = "This kind of table cannot be read."
        raise RetoldError(Problem(cause, "Save it as .xlsx or .csv.", table))


def study_and_model(directory: Path, preset: str) -> dict[str, str]:
    """What fills the top of a new config: its name, its budget and the preset's model."""
    _check_preset(preset)
    # The tour's model is too small for a study of one's own.
    source = PRESETS["local" if preset == "quick" else preset]
    models = read_yaml(BUNDLE / "config" / source).data["models"]
    name, model = next(iter(models.items()))
    if preset == "simulated":
        name, model = "simulated", {"backend": "simulated"}
    settings = [f"    {key}: {model[key]}" for key in MODEL_KEYS if key in model]
    budget = "budget: 5 # US dollars, over all runs of this study\n" if preset == "paper" else ""
    return {
        "study": inline(_as_name(directory.resolve().name)),
        "budget": budget,
        "about_model": ABOUT_MODEL[preset],
        "model": name,
        "settings": "\n".join(settings).lstrip(),
    }


def _config(
    directory: Path,
    stories: Sequence[Path],
    contrasts: Sequence[tuple[str, str]],
    preset: str,
    chains: int = 5,
) -> bytes:
    hypotheses = (
        CONTRAST.format(
            name=inline(_as_name(f"{one}_vs_{other}")),
            focal=inline(one),
            reference=inline(other),
        )
        for one, other in contrasts
    )
    text = Template((BUNDLE / "config/own.yaml").read_text(encoding="utf-8")).substitute(
        study_and_model(directory, preset),
        prompt=(BUNDLE / PROMPTS / "summarize.txt").read_text(encoding="utf-8").strip(),
        coder="lexical" if preset == "simulated" else "offline",
        stories=", ".join(it.as_posix() for it in stories),
        chains=chains,
        contrasts="".join(hypotheses).strip(),
    )
    return text.encode()


def _as_name(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:60] or "study"
