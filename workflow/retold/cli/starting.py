"""Subcommands that make a new study."""

from pathlib import Path

import click

from retold.study.presets import PRESETS

NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
@click.option("--preset", type=click.Choice(list(PRESETS)), default="quick", show_default=True)
def init(directory: Path, preset: str) -> None:
    """Start a study in DIR.

    `quick` runs a small local model, `paper` runs both studies at full size on hosted models,
    and `simulated` plants biases and needs no model.
    """
    from retold.study.presets import start_study

    start_study(directory, preset)
    click.echo(f"Started a study in {directory}. Next: retold run --directory {directory}")


@click.command("import-osf")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
def import_osf(source: Path, directory: Path) -> None:
    """Make a study from the 2023 paper's archive, a folder or zip from osf.io/6v2ps."""
    from retold.osf import importer
    from retold.study.presets import add_study_files

    summary = importer.import_osf(source, directory)
    add_study_files(directory)
    click.echo(summary)
    click.echo(f"Next: retold run --directory {directory}")
