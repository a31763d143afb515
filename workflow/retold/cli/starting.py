"""Subcommands that make a new study."""

from pathlib import Path

import click

from retold.cli.options import directory_option
from retold.study.presets import PRESETS, start_study

NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# The presets, by their kind of model.
OTHER_NAMES = {"local": "quick", "hosted": "paper"}


@click.command()
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
@click.option(
    "--preset", type=click.Choice([*PRESETS, *OTHER_NAMES]), default="quick", show_default=True
)
@click.option("--story", type=EXISTING_FILE, help="Your own story: .docx, .txt or .md.")
@click.option(
    "--propositions", type=EXISTING_FILE, help="Its propositions: .xlsx or .csv. [default: a draft]"
)
def init(directory: Path, preset: str, story: Path | None, propositions: Path | None) -> None:
    """Start a study in DIR.

    `quick` (or `local`) runs a small local model, `paper` (or `hosted`) runs both studies at full
    size on hosted models, and `simulated` plants biases and needs no model. `survey`,
    `authorship` and `long` (long chains) are small examples of those designs, on local models.

    With --story, the study is one experiment on that story, and the preset picks only its model.
    """
    preset = OTHER_NAMES.get(preset, preset)
    if story:
        from retold.kinds.chain.drafting.own_study import start_own_study

        click.echo(start_own_study(directory, story, propositions, preset))
    elif propositions:
        raise click.UsageError("--propositions needs the --story that they come from.")
    else:
        start_study(directory, preset)
        click.echo(f"Started a study in {directory}. Next: retold run --directory {directory}")


@click.command()
@click.argument("story", type=EXISTING_FILE)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.xlsx"
)
@click.option(
    "--model", metavar="NAME", help="A model in the study's config, to word the propositions."
)
@directory_option
def draft(story: Path, out: Path, model: str | None, directory: Path) -> None:
    """Draft a list of STORY's propositions, for you to correct and tag.

    With no model, the story is cut into clauses, and nothing leaves this computer. A model's
    replies are stored in the study, and count towards its budget.
    """
    from retold.kinds.chain.drafting.draft import OFFLINE, write_draft
    from retold.kinds.chain.drafting.with_model import model_drafter

    click.echo(write_draft(story, out, model_drafter(directory, model) if model else OFFLINE))
    click.echo(f"Next: open {out}, check each row against the story, and fill in the tags.")


@click.command("import-osf")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
def import_osf(source: Path, directory: Path) -> None:
    """Make a study from the 2023 paper's archive, a folder or zip from osf.io/6v2ps."""
    from retold.kinds.chain.osf import importer
    from retold.study.presets import add_study_files

    summary = importer.import_osf(source, directory)
    add_study_files(directory)
    click.echo(summary)
    click.echo(f"Next: retold run --directory {directory}")
