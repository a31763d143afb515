"""Subcommands that check, cost and run a study. They print what `retold.api` returns."""

import os
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retold.cli.options import configfile_option, directory_option
from retold.errors import Problem

# Each command imports what it needs, so that `retold run` starts at once.
if TYPE_CHECKING:
    from retold.api import Range

RESULTS_ARE = {"none": "not built yet", "outdated": "out of date", "current": "up to date"}


@click.command()
@directory_option
@configfile_option
def check(directory: Path, config_files: tuple[Path, ...]) -> None:
    """Validate all inputs, report every problem at once, and warn of weak designs."""
    from retold import api
    from retold.registration.departures import departures_said

    found = api.check(directory, config_files)
    _warn(found.warnings)
    locked = " It matches its preregistration." if found.locked else ""
    click.echo(
        f"{found.name} is valid. Experiments: {len(found.experiments)}; stories: "
        f"{len(found.stories)}; mixed models by {found.engine}.{locked}"
    )
    for line in departures_said(found.exploratory):
        click.echo(line)


@click.command()
@directory_option
@configfile_option
def plan(directory: Path, config_files: tuple[Path, ...]) -> None:
    """Show the calls, tokens and cost still to spend. Spends nothing."""
    from retold import api

    found = api.plan(directory, config_files)
    rows = [["model", "stored", "spent", "calls to make", "tokens in", "tokens out", "cost"]]
    for it in found.models:
        counts = map(_span, (it.calls, it.tokens_in, it.tokens_out))
        cost = _span(it.cost, _dollars)
        rows.append([it.model, f"{it.stored:,}", _dollars(it.spent), *counts, cost])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    click.echo(f"\nStill to spend: {_span(found.cost, _dollars)}. Tokens and costs are estimates.")
    if found.cost is None:
        click.echo("Where a price is unknown, set models.NAME.price in the config.")
    if found.unused:
        click.echo(
            f"Stored replies that this study does not use: {found.unused:,}. They are a pilot's, "
            "or were drawn under other names, texts or settings."
        )
    if found.budget is not None:
        click.echo(
            f"A run stops before the study's total passes its budget of ${found.budget:g}, "
            f"of which {_dollars(found.budget_used)} is used.\n{found.budget_note}".strip()
        )
    _warn(found.warnings)


@click.command()
@directory_option
def status(directory: Path) -> None:
    """Show what is stored, still to draw and spent, and what to do next. Spends nothing."""
    from retold import api

    found = api.status(directory)
    lines = {"Stored": f"{found.stored:,} replies", "Spent": _dollars(found.spent)}
    if ahead := found.plan:
        if ahead.unused:
            lines["Stored"] += f", of which this study does not use {ahead.unused:,}"
        if simulated := ", ".join(it.model for it in ahead.models if it.simulated):
            lines["Simulated"] = simulated
        if ahead.budget is not None:
            lines["Budget"] = f"${ahead.budget:g}, of which {_dollars(ahead.budget_used)} is used"
        to_draw = f"{_span(ahead.calls)} replies (estimated cost: {_span(ahead.cost, _dollars)})"
        lines["To draw"] = to_draw if ahead.calls.high else "nothing"
    lines["Locked"] = "yes" if found.locked else "no"
    lines["Results"] = "a run is at work on them" if found.running else RESULTS_ARE[found.results]
    for name, value in lines.items():
        click.echo(f"{name + ':':<11}{value}")
    for problem in found.problems:
        click.echo(f"\nproblem: {problem}")
    if found.last_failure:
        click.echo(f"\nThe last run failed:\n{found.last_failure}")
    click.echo(f"\nNext: {found.next_step}")
    if found.next_command:
        elsewhere = "" if directory == Path() else f" --directory {shlex.quote(str(directory))}"
        click.echo(f"  {found.next_command}{elsewhere}")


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
def run(directory: Path, arguments: tuple[str, ...], **switches: bool) -> None:
    """Run the study up to STAGE: prompts, collect, tables or all (the default).

    `prompts` writes the first prompts and calls no model. `download_models` and
    `fetch_questions` fetch what a run would need from the network.

    Anything else goes to Snakemake with the study's own Snakefile, as in `retold run -- my_rule`
    or `retold run -- --profile slurm`.
    """
    from retold.workflow.launch import run_command

    command = run_command(directory, arguments, **switches)
    # Snakemake takes this process's place, so it gets signals first hand. `api.run` starts the
    # same command as a child.
    os.execv(command[0], command)


def _warn(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(f"warning: {problem}", err=True)


def _span(ends: "Range[Any] | None", shown: Callable[[Any], str] = "{:,}".format) -> str:
    if ends is None:
        return "unknown"
    return " to ".join(dict.fromkeys((shown(ends.low), shown(ends.high))))


def _dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:.2g}" if 0 < amount < 0.01 else f"${amount:,.2f}"
