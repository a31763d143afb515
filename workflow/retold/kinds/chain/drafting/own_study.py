"""Starts a study of one experiment from the user's own story."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from string import Template

from retold.errors import Problem, RetoldError
from retold.kinds.chain.drafting.draft import draft_story
from retold.kinds.chain.stories import read_story_files, read_story_text
from retold.paths import BUNDLE, CONFIG, PROMPTS
from retold.reading.notation import is_notation
from retold.reading.tables import TABLE_SUFFIXES
from retold.reading.yaml_file import read_yaml
from retold.study.presets import PRESETS, write_study
from retold.study.records import Proposition

EXAMPLE_TAGS = ("negative", "positive")
MODEL_KEYS = ("backend", "model", "revision", "temperature", "max_tokens", "dtype")
ABOUT_MODEL = {
    "quick": "A small model that runs on this computer. It is downloaded once, and needs no key.",
    "paper": "A paid model. Give it your key first: export OPENAI_API_KEY=...",
    "simulated": "No model runs: the retellings are simulated, and say nothing about real models.",
}


def start_own_study(directory: Path, story: Path, table: Path | None, preset: str) -> str:
    """Everything is read before anything is written. Returns what to tell the user."""
    if preset not in ABOUT_MODEL:
        cause = f"The preset '{preset}' is a whole example, and takes no story."
        raise RetoldError(Problem(cause, f"With --story, choose one of {', '.join(ABOUT_MODEL)}."))
    name = _as_name(story.stem)
    folder = Path("stories") / name
    if table and table.suffix.lower() not in TABLE_SUFFIXES:
        raise RetoldError(
            Problem("This kind of table cannot be read.", "Save it as .xlsx or .csv.", table)
        )
    if (directory / folder).exists():
        fix = "Choose a new folder; nothing was changed."
        raise RetoldError(Problem("The study has this story already.", fix, directory / folder))
    said, files = [f"Started a study in {directory}."], {}
    propositions: Sequence[Proposition] = ()
    listed = folder / f"propositions{table.suffix.lower() if table else '.xlsx'}"
    if table or is_notation(read_story_text(story)):
        propositions = read_story_files(name, story, table).propositions
        files = {listed: table.read_bytes()} if table else {}
    else:
        files[listed], summary = draft_story(story)
        said.append(summary)
    tags = Counter(tag for proposition in propositions for tag in proposition.tags)
    common = [tag for tag, _ in tags.most_common(2)]
    sides = EXAMPLE_TAGS if len(common) < 2 or tags.keys() >= set(EXAMPLE_TAGS) else common
    files[folder / f"story{story.suffix.lower()}"] = story.read_bytes()
    files[CONFIG] = _config(_as_name(directory.resolve().name), folder, sides, preset).encode()
    write_study(directory, files)

    steps = [
        f"In {directory / CONFIG}, name the tags to compare. For now it predicts that "
        f"'{sides[0]}' is kept more than '{sides[1]}'.",
        f"retold check --directory {directory}",
    ]
    if len(common) < 2 and listed in files:
        steps.insert(0, f"Open {directory / listed}, check each row, and fill in the tags.")
    return "\n".join([*said, "Next:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1))])


def _config(study: str, folder: Path, sides: Sequence[str], preset: str) -> str:
    models = read_yaml(BUNDLE / "config" / PRESETS[preset]).data["models"]
    name, model = next(iter(models.items()))
    if preset == "simulated":
        name, model = "simulated", {"backend": "simulated"}
    settings = [f"    {key}: {model[key]}" for key in MODEL_KEYS if key in model]
    return Template((BUNDLE / "config/own.yaml").read_text(encoding="utf-8")).substitute(
        study=_scalar(study),
        budget="budget: 5 # US dollars, over all runs of this study\n" * (preset == "paper"),
        about_model=ABOUT_MODEL[preset],
        model=name,
        settings="\n".join(settings).lstrip(),
        prompt=(BUNDLE / PROMPTS / "summarize.txt").read_text(encoding="utf-8").strip(),
        coder="lexical" if preset == "simulated" else "offline",
        story=folder.as_posix(),
        contrast=_scalar(_as_name(f"{sides[0]}_vs_{sides[1]}")),
        focal=_scalar(sides[0]),
        reference=_scalar(sides[1]),
    )


def _as_name(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:60] or "study"


def _scalar(text: str) -> str:
    """In quotes wherever YAML could read it as something else."""
    plain = re.fullmatch(r"[^\W\d_][\w-]*", text) and text not in ("true", "false", "null")
    return text if plain else json.dumps(text, ensure_ascii=False)
