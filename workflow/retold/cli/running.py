"""Subcommands that check, cost and run a study."""

import os
from pathlib import Path

import click

from retold.cli.options import configfile_option, directory_option


@click.command()
@directory_option
@configfile_option
def check(directory: Path, config_files: tuple[Path, ...]) -> None:
    """Validate all inputs, report every problem at once, and warn of weak designs."""
    from retold.registration.departures import departures_said
    from retold.study.load import weaknesses
    from retold.workflow.admission import admit
    from retold.workflow.earlier_work import EarlierWork
    from retold.workflow.paid_twice import paid_twice
    from retold.workflow.readiness import (
        missing_on_this_machine,
        refuse_unfit_materials,
        refuse_unfit_models,
    )

    checked = admit(directory, config_files)
    refuse_unfit_models(checked)
    for problem in refuse_unfit_materials(checked.loaded, directory):
        click.echo(f"warning: {problem}", err=True)
    EarlierWork(directory).require_replies()
    twice = paid_twice(checked, directory)
    for problem in (*weaknesses(checked.loaded), *missing_on_this_machine(checked), *twice):
        click.echo(f"warning: {problem}", err=True)
    study = checked.study
    locked = " It matches its preregistration." if checked.registration else ""
    click.echo(
        f"{study.name} is valid. Experiments: {len(study.experiments)}; stories: "
        f"{len(study.stories)}; mixed models by {study.analysis.engine}.{locked}"
    )
    for line in departures_said(checked.registration):
        click.echo(line)


@click.command()
@directory_option
@configfile_option
def plan(directory: Path, config_files: tuple[Path, ...]) -> None:
    """Show the calls, tokens and cost still to spend. Spends nothing."""
    from retold.workflow.admission import admit
    from retold.workflow.forecast import describe_forecast
    from retold.workflow.paid_twice import paid_twice

    checked = admit(directory, config_files)
    click.echo(describe_forecast(checked, directory))
    for problem in paid_twice(checked, directory):
        click.echo(f"warning: {problem}", err=True)


@click.command(context_settings={"ignore_unknown_options": True})
@directory_option
@click.option(
    "--offline", is_flag=True, help="Call no model, and list the replies that are missing."
)
@click.option(
    "--draw-anew",
    is_flag=True,
    help="Pay again for replies that were drawn under another name or setting.",
)
@click.option(
    "--keep-replies", is_flag=True, help="Use the replies that were drawn under another name."
)
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="[STAGE] [-- SNAKEMAKE ARGS]"
)
def run(directory: Path, offline: bool, arguments: tuple[str, ...], **switches: bool) -> None:
    """Run the study up to STAGE: prompts, collect, tables or all (the default).

    `prompts` writes the first prompts and calls no model. `download_models` and
    `fetch_questions` fetch what a run would need from the network.

    Anything else goes to Snakemake with the study's own Snakefile, as in `retold run -- my_rule`
    or `retold run -- --profile slurm`.
    """
    from retold.errors import Problem, RetoldError, suggest
    from retold.workflow.launch import own_snakefile, snakemake_command

    stages = ("prompts", "collect", "tables", "all", "download_models", "fetch_questions")
    named = bool(arguments) and not arguments[0].startswith("-")
    target, extra = (arguments[0], arguments[1:]) if named else (None, arguments)
    if target and target not in stages and target.isidentifier():
        snakefile, fix = own_snakefile(directory), suggest(target, stages)
        slip = snakefile and fix.startswith("Did") and target.encode() not in snakefile.read_bytes()
        if slip or not snakefile:
            raise RetoldError(Problem(f"There is no stage or rule '{target}'.", fix))
    own = not set(arguments) <= set(stages)
    chosen = [key for key, given in switches.items() if given]
    command = snakemake_command(directory, target, offline, extra, own, chosen)
    # Snakemake takes this process's place, so it gets signals first hand.
    os.execv(command[0], command)
