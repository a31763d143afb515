"""Puts the subcommands together, and turns each problem into a plain message."""

import sys
from io import TextIOWrapper
from typing import Any

import click

from retold import __version__
from retold.cli import coding, power, registering, running, sheets, starting
from retold.errors import RetoldError, from_os_error


class PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):
            # A terminal that cannot show a character must not fail a command that has succeeded.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except RetoldError as error:
            click.echo(error, err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(from_os_error(error), err=True)
        raise click.exceptions.Exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=PlainErrors, name="retold")
@click.version_option(__version__)
def main() -> None:
    """Preregistered behavioural experiments on language models."""


for command in (
    starting.open_,
    starting.init,
    starting.template,
    starting.draft,
    starting.import_osf,
    running.check,
    running.plan,
    running.run,
    running.status,
    running.cancel,
    coding.code,
    coding.score_coder,
    sheets.sheets,
    power.power,
    registering.lock,
    registering.amend,
    registering.archive,
    registering.verify,
    registering.rerun,
):
    main.add_command(command)
