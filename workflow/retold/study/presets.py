"""Starts a study's folder from a preset."""

import re
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.paths import BUNDLE, CONFIG, PROMPTS

PRESETS = {
    "quick": "config.yaml",
    "local": "local.yaml",
    "paper": "paper.yaml",
    "simulated": "simulated.yaml",
    "survey": "survey.yaml",
    "authorship": "authorship.yaml",
    "network": "network.yaml",
    "game": "game.yaml",
    "population": "population.yaml",
    "long": "long.yaml",
}
SNAKEFILE = """\
# Lets plain `snakemake --cores 4` run this study with the installed workflow.
from retold.paths import SNAKEFILE


include: str(SNAKEFILE)


rule default:
    default_target: True
    input:
        rules.all.input,
"""
GITIGNORE = """\
# Keep resources/responses/: those replies cannot be drawn again.
results/
/sheets/
.snakemake/
.journal.lock
.env
"""


def start_study(directory: Path, preset: str) -> None:
    config = BUNDLE / "config" / PRESETS[preset]
    named = re.findall(r"stories/[\w-]+|resources/surveys", config.read_text(encoding="utf-8"))
    folders = [BUNDLE / folder for folder in (*dict.fromkeys(named), PROMPTS)]
    files = [path for folder in folders for path in folder.glob("*")]
    files += [BUNDLE / "stories" / "README.md", BUNDLE / "resources" / "questions.jsonl"]
    copies = {path.relative_to(BUNDLE): path.read_bytes() for path in files}
    write_study(directory, copies | {CONFIG: config.read_bytes()})


def write_study(directory: Path, files: dict[Path, bytes]) -> None:
    copies = {directory / path: content for path, content in files.items()}
    if taken := sorted(path for path in copies if path.exists()):
        fix = "Choose a new folder; nothing was changed."
        raise RetoldError(
            Problem("Starting a study here would overwrite this file.", fix, taken[0])
        )
    for target, content in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    add_study_files(directory)


def add_study_files(directory: Path) -> None:
    reference = (BUNDLE / "config" / "README.md").read_text(encoding="utf-8")
    files = {"Snakefile": SNAKEFILE, ".gitignore": GITIGNORE, "config/README.md": reference}
    for name, text in files.items():
        if not (directory / name).exists():
            (directory / name).write_bytes(text.encode())
