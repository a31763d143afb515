"""The subcommand that simulates a design's power."""

from pathlib import Path

import click

from retold.cli.options import configfile_option, directory_option


@click.command()
@directory_option
@configfile_option
@click.option("--experiment", metavar="NAME", help="Simulate only this one.")
@click.option(
    "--effect",
    type=float,
    help="The true effect, as a difference of proportions. [default: "
    "smallest_effect, the pilot's, or 0.15]",
)
@click.option(
    "--pilot",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A study that has been run, or its results folder, to take the simulation's numbers from.",
)
@click.option(
    "--runs",
    type=click.IntRange(1, 1_000_000),
    help="Simulated data sets for each design. [default: 100 to 2,000, by the study's size]",
)
def power(
    directory: Path,
    config_files: tuple[Path, ...],
    experiment: str | None,
    effect: float | None,
    pilot: Path | None,
    runs: int | None,
) -> None:
    """Simulate the design's power, and say whether to add chains, propositions or questions.

    It also says how many decisions by people the study needs, and how long they take.
    Calls no model. Writes a table, a plot and the advice to results/power/.
    """
    from retold import api

    found = api.power(directory, config_files, experiment, effect, pilot, runs)
    click.echo(found.advice)
    click.echo(f"The table, the plot and this advice are in {found.folder}.")
    click.echo("`retold lock` states this power in the preregistration, unless the design changes.")
