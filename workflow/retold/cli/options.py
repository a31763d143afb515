"""Options that several subcommands share."""

from pathlib import Path

import click

directory_option = click.option(
    "--directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=Path(),
    metavar="DIR",
    help="The study's folder. [default: the current one]",
)
configfile_option = click.option(
    "--configfile",
    "config_files",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Another config file, as with Snakemake's option of that name.",
)
