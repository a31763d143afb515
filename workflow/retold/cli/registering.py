"""Subcommands for preregistration and replication."""

import sys
from pathlib import Path

import click

from retold.cli.options import directory_option
from retold.core.processes import hand_over

# 1 is an error, and 2 a command that was mistyped.
UNCONFIRMED = 3


@click.command()
@directory_option
@click.option(
    "--adopt-existing",
    is_flag=True,
    help="Use the replies already drawn as the study's data. The lock and the report say so.",
)
def lock(directory: Path, adopt_existing: bool) -> None:
    """Freeze the study, and write its preregistration."""
    from retold import api
    from retold.paths import PREREGISTRATION
    from retold.registration.departures import DEPOSIT
    from retold.statistics.power.statement import time_for

    locked = api.lock(directory, adopt_existing)
    for problem in locked.warnings:
        click.echo(f"warning: {problem}", err=True)
    click.echo(f"Locked, with the digest\n{locked.digest}")
    click.echo(f"{DEPOSIT}, before you run the study.")
    click.echo(f"Or deposit {directory / PREREGISTRATION} there, which holds the plan in words.")
    if unknown := ", ".join(locked.without_power):
        click.echo(f"The plan states no power for {unknown}: `retold power` had not simulated it.")
    if planned := locked.decisions:
        click.echo(f"People are to make {planned:,} decisions, {time_for(planned)}.")
    if locked.earlier:
        fate = "are adopted" if adopt_existing else "are kept as pilot data, and will not be used"
        click.echo(f"The {locked.earlier:,} replies drawn before the lock {fate}.")


@click.command()
@directory_option
@click.option("--reason", required=True, help="Why the study changed. It goes into the report.")
def amend(directory: Path, reason: str) -> None:
    """Record how the study now differs from its lock, so that it can run again."""
    from retold import api
    from retold.registration.departures import DEPOSIT, departures_said

    amendment = api.amend(directory, reason)
    when = "after data existed" if amendment.data_existed else "before any data"
    click.echo(f"Amended, {when}:")
    click.echo("".join(f"  {change}\n" for change in amendment.changes), nl=False)
    click.echo(f"The amendment has the digest\n{amendment.digest}\n{DEPOSIT}.")
    for line in departures_said(amendment.exploratory):
        click.echo(line)
    for problem in amendment.warnings:
        click.echo(f"warning: {problem}", err=True)


@click.command()
@directory_option
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT.zip")
def archive(directory: Path, out: Path) -> None:
    """Pack the study, with every reply, into one zip that a stranger can verify."""
    from retold import api
    from retold.study.config import read_config

    if credit := read_config(directory).data.get("third_party"):
        click.echo(f"warning: the archive will hold third-party material. {credit}", err=True)
        if sys.stdin.isatty():
            click.confirm("Pack it?", abort=True)
    click.echo(f"Packed {api.archive(directory, out):,} files into {out}.")


@click.command()
@directory_option
@click.argument(
    "source", type=click.Path(exists=True, path_type=Path), required=False, metavar="[ARCHIVE]"
)
def verify(directory: Path, source: Path | None) -> None:
    """Check a study or an archive: its digests, and its tables against the stored replies.

    Exits with 0 if all is verified, 1 if something is wrong, and 3 if some result could not be
    confirmed.
    """
    from retold.replication import verification

    click.echo(found := verification.verify(source or directory))
    if not found.is_verified:
        sys.exit(UNCONFIRMED)


@click.command()
@directory_option
@click.argument("target", type=click.Path(file_okay=False, path_type=Path), metavar="NEW_DIR")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME=MODEL",
    help="Put a newer model behind a name in the config. For a local one, give MODEL@COMMIT.",
)
@click.option(
    "--backend",
    metavar="BACKEND",
    help="Add each --model as a new one with this backend, beside the study's recorded outputs.",
)
@click.option("--base-url", metavar="URL", help="The server of the models that --backend adds.")
@click.option(
    "--run/--no-run",
    "start",
    default=True,
    help="--no-run stops after locking, for a deposit or a plan.",
)
def rerun(
    directory: Path,
    target: Path,
    models: tuple[str, ...],
    backend: str | None,
    base_url: str | None,
    start: bool,
) -> None:
    """Replicate a locked study afresh in NEW_DIR, and report both runs side by side.

    A study of recorded outputs, such as the imported 2023 one, needs no lock and no run:
    `retold rerun NEW_DIR --model gpt=MODEL --backend openai` runs its stimuli on that model.
    """
    from retold.replication.rerun import start_replication
    from retold.workflow.admission import admit
    from retold.workflow.launch import run_command

    swaps = {name: model for name, _, model in (given.partition("=") for given in models)}
    if not all(swaps.values()):
        raise click.BadParameter("Give it as NAME=MODEL.", param_hint="--model")
    if (backend and not swaps) or (base_url and not backend):
        raise click.UsageError("--base-url needs --backend, and --backend needs --model.")
    added = {"backend": backend} | ({"base_url": base_url} if base_url else {}) if backend else {}
    written = start_replication(admit(directory, tolerate_software=True), target, swaps, added)
    click.echo(f"The replication in {target} is locked, with digest {written.digest}")
    if start:
        hand_over(run_command(target, ["all"]))
