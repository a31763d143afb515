"""Subcommands for blind coding by people."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from retold.cli.options import configfile_option, directory_option

if TYPE_CHECKING:
    import pandas as pd

MAX_LISTED = 200


def _sample_size(_: click.Context, __: click.Parameter, text: str | None) -> int | float | None:
    if text is None:
        return None
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise click.BadParameter("Give a number, such as 30, or a fraction, such as 0.2.") from None


def _responses(directory: Path) -> "pd.DataFrame":
    from retold.paths import TABLES
    from retold.tables.files import read_tables

    return read_tables(directory / TABLES, ["responses"])["responses"]


@click.group()
def sheets() -> None:
    """Blind coding by people."""


@sheets.command()
@directory_option
@configfile_option
@click.option("--coder", "coders", multiple=True, metavar="NAME", help="Once for each coder.")
@click.option(
    "--sample",
    callback=_sample_size,
    metavar="N|FRACTION",
    help="A random sample of the outputs, such as 30 or 0.2. [default: all]",
)
@click.option(
    "--format", "file_format", type=click.Choice(["xlsx", "csv"]), default="xlsx", show_default=True
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write. [default: sheets/ in the study]",
)
def export(
    directory: Path,
    config_files: tuple[Path, ...],
    coders: tuple[str, ...],
    sample: int | float | None,
    file_format: Literal["xlsx", "csv"],
    out: Path | None,
) -> None:
    """Write a shuffled, blind sheet for each coder."""
    from retold.sheets.export import export_sheets
    from retold.study.load import load_study

    study, responses = load_study(directory, config_files).study, _responses(directory)
    out = out or directory / "sheets"
    for path in export_sheets(study, responses, directory, coders, sample, file_format, out):
        click.echo(f"Wrote {path}")
    if file_format == "csv":
        click.echo("Give each coder the file of instructions beside their sheet, too.")
    click.echo("When they are filled in: retold sheets import FILE...")


@sheets.command("import")
@directory_option
@configfile_option
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE..."
)
@click.option("--coder", metavar="NAME", help="Who coded. [default: the name in the sheet]")
def import_(
    directory: Path, config_files: tuple[Path, ...], files: tuple[Path, ...], coder: str | None
) -> None:
    """Take coded sheets back. A blank is uncoded, and erases nothing."""
    from retold.sheets.returned import import_sheets
    from retold.study.load import load_study

    recorded = list(load_study(directory, config_files).study.recorded_coders)
    click.echo(import_sheets(directory, files, coder, taken=recorded))
    click.echo("To use these codes: retold run")


@sheets.command()
@directory_option
@configfile_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the undecided rows as a blind sheet (.xlsx or .csv), instead of listing them.",
)
def disagreements(directory: Path, config_files: tuple[Path, ...], out: Path | None) -> None:
    """List the rows on which people disagree, or write a sheet to decide them in.

    Importing that sheet adds the coder `adjudicated`: the agreed rows and the decided ones.
    """
    from retold.sheets.disagreements import export_disagreements, find_disagreements
    from retold.study.load import load_study

    study = load_study(directory, config_files).study
    found = find_disagreements(study, _responses(directory), directory)
    # The list names models and steps, which whoever decides should not see.
    for each in () if out else found[:MAX_LISTED]:
        click.echo(each)
    if not out and len(found) > MAX_LISTED:
        click.echo(f"These are the first {MAX_LISTED}. --out writes all that are undecided.")
    click.echo(f"Disagreements: {len(found):,}; decided: {sum(each.decided for each in found):,}.")
    if out and export_disagreements(study, found, directory, out):
        click.echo(f"Wrote {out}. When it is filled in: retold sheets import {out}")
