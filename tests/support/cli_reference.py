"""Prints docs/commands.md from the commands' own help."""

import click

from retold.cli.main import main


def sections(command, context):
    if not isinstance(command, click.Group):
        yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
        return
    for name, child in command.commands.items():
        yield from sections(child, click.Context(child, parent=context, info_name=name))


def cli_reference():
    opening = "# Commands\n\nIn a clone, put `./run` before each. A failure exits non-zero.\n"
    context = click.Context(main, info_name="retold", terminal_width=96)
    return "\n".join([opening, *sections(main, context)])


if __name__ == "__main__":
    print(cli_reference(), end="")
