"""Subcommands that check, cost and run a study. They print what `retold.api` returns."""

import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retold.cli.options import configfile_option, directory_option
from retold.core.processes import hand_over
from retold.core.progress import dollars
from retold.errors import Problem, RetoldError

# Each command imports what it needs, so that `retold run` starts at once.
if TYPE_CHECKING:
    from retold.api import ModelPlan, PendingBatch, Range

TIERS = ("ordinary", "flex", "batch")
RESULTS_ARE = {"none": "not built yet", "outdated": "out of date", "current": "up to date"}


@click.command()
@directory_option
@configfile_option
@click.option(
    "--connect", is_flag=True, help="Also try each hosted model's key with one short, paid call."
)
def check(directory: Path, config_files: tuple[Path, ...], connect: bool) -> None:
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
    if connect:
        tried = api.connect(directory, config_files)
        for it in (it for it in tried if not it.problem):
            click.echo(f"'{it.model}' answered, as {it.answered_by}. Cost: {dollars(it.cost)}.")
        if not tried:
            click.echo("The study has no hosted model to try.")
        if problems := [it.problem for it in tried if it.problem]:
            raise RetoldError(*problems)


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
        cost = _span(it.cost, dollars)
        rows.append([it.model, f"{it.stored:,}", dollars(it.spent), *counts, cost])
    _table(rows)
    _prices([it for it in found.models if len(it.prices) > 1 and it.calls.high])
    click.echo(f"\nStill to spend: {_span(found.cost, dollars)}. Tokens and costs are estimates.")
    if waiting := sum(it.pending for it in found.models):
        click.echo(f"That includes {waiting:,} calls which are waiting in a batch.")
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
            f"of which {dollars(found.budget_used)} is used.\n{found.budget_note}".strip()
        )
    _warn(found.warnings)


@click.command()
@directory_option
def status(directory: Path) -> None:
    """Show what is stored, still to draw and spent, and what to do next. Spends nothing."""
    from retold import api

    found = api.status(directory)
    lines = {"Stored": f"{found.stored:,} replies", "Spent": dollars(found.spent)}
    if ahead := found.plan:
        if ahead.unused:
            lines["Stored"] += f", of which this study does not use {ahead.unused:,}"
        if simulated := ", ".join(it.model for it in ahead.models if it.simulated):
            lines["Simulated"] = simulated
        if ahead.budget is not None:
            lines["Budget"] = f"${ahead.budget:g}, of which {dollars(ahead.budget_used)} is used"
        to_draw = f"{_span(ahead.calls)} replies (estimated cost: {_span(ahead.cost, dollars)})"
        lines["To draw"] = to_draw if ahead.calls.high else "nothing"
    if found.pending:
        lines["Pending"] = f"\n{'':11}".join(map(_pending, found.pending))
    lines["Locked"] = "yes" if found.locked else "no"
    lines["Results"] = "a run is at work on them" if found.running else RESULTS_ARE[found.results]
    for name, value in lines.items():
        click.echo(f"{name + ':':<11}{value}")
    _warn(found.warnings)
    for problem in found.problems:
        click.echo(f"\nproblem: {problem}")
    if found.last_failure:
        click.echo(f"\nThe last run failed:\n{found.last_failure}")
    click.echo(f"\nNext: {found.next_step}")
    if found.next_command:
        elsewhere = "" if directory == Path() else f" --directory {shlex.quote(str(directory))}"
        click.echo(f"  {found.next_command}{elsewhere}")


@click.command()
@directory_option
@click.option(
    "--forget",
    is_flag=True,
    help="Give up on batches that cannot be fetched. Their calls will be paid for again.",
)
def cancel(directory: Path, forget: bool) -> None:
    """Cancel the pending batches, and keep the replies that they have."""
    from retold import api

    found = api.cancel(directory, forget=forget)
    if found.batches:
        click.echo(f"Batches ended: {found.batches}. Replies kept: {found.kept:,}.")
    if found.forgotten:
        click.echo(f"Batches given up: {found.forgotten}. A run will buy their calls again.")
    for it in found.pending:
        click.echo(f"Not stopped yet: {_pending(it)}")
    if found.problems and (found.pending or not found.forgotten):
        raise RetoldError(*found.problems)
    if found.pending:
        click.echo("A provider can take ten minutes to stop. Run `retold cancel` again then.")
    elif found.batches:
        click.echo("`retold run` sends the rest: at once, if you first remove `batch: true`.")
    elif not found.forgotten:
        click.echo("No batch is pending.")


@click.command(context_settings={"ignore_unknown_options": True})
@directory_option
@click.option("--wait", is_flag=True, help="Stay until every batch is answered, and finish.")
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
@click.option("--verbose", is_flag=True, help="Show Snakemake's own messages.")
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="[STAGE] [-- SNAKEMAKE ARGS]"
)
def run(directory: Path, arguments: tuple[str, ...], wait: bool, **switches: bool) -> None:
    """Run the study up to STAGE: prompts, collect, tables or all (the default).

    `prompts` writes the first prompts and calls no model. `download_models` and
    `fetch_questions` fetch what a run would need from the network.

    With a batch pending, it says when to come back, and exits with 75.

    Anything else goes to Snakemake with the study's own Snakefile, as in `retold run -- my_rule`
    or `retold run -- --profile slurm`.
    """
    from retold.workflow.launch import run_command

    command = run_command(directory, arguments, **switches)
    if wait:
        from retold.workflow.waiting import run_until_done

        raise click.exceptions.Exit(run_until_done(command, directory))
    hand_over(command)


def _table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _prices(models: "list[ModelPlan]") -> None:
    if not models:
        return
    rows = [["prices", *TIERS, "longest wait in batches"]]
    for it in models:
        costs = [
            f"{_span(it.prices[tier], dollars)}{' (set)' if tier == it.tier else ''}"
            if tier in it.prices
            else "not offered"
            for tier in TIERS
        ]
        days = f"{it.batch_days} day{'s' if it.batch_days > 1 else ''}" if it.batch_days else ""
        rows.append([it.model, *costs, days and f"{days} ({24 * it.batch_days} hours)"])
    click.echo()
    _table(rows)
    click.echo("To choose one, put `flex: true` or `batch: true` under the model in the config.")


def _pending(batch: "PendingBatch") -> str:
    from retold.workflow.batching import local_time

    return (
        f"{batch.calls:,} calls to '{batch.model}', costing at most {dollars(batch.reserved)}, in "
        f"the batch {batch.id or '(not yet confirmed)'}. Due by {local_time(batch.due)}; deleted "
        f"by the provider on {local_time(batch.kept_until)}"
    )


def _warn(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(f"warning: {problem}", err=True)


def _span(ends: "Range[Any] | None", shown: Callable[[Any], str] = "{:,}".format) -> str:
    if ends is None:
        return "unknown"
    return " to ".join(dict.fromkeys((shown(ends.low), shown(ends.high))))
