"""Subcommands that make a new study."""

from importlib.util import find_spec
from pathlib import Path

import click

from retold.cli.options import directory_option
from retold.errors import Problem, RetoldError
from retold.study.presets import PRESETS

NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("open")
@click.argument("directory", type=NEW_FOLDER, default=Path(), metavar="[DIR]")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8737, or any free one]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def open_(directory: Path, port: int | None, no_browser: bool) -> None:
    """Do a study in the browser, from its materials to its manuscript.

    DIR is a study, a new folder for one, or a folder that holds several.
    """
    if not find_spec("flask"):
        fix = "Install retold with its extra `app`: in its folder, `pip install '.[app]'`."
        raise RetoldError(Problem("The page needs Flask, which is not installed.", fix))
    from retold.app.server import serve

    serve(directory, port, not no_browser)


@click.command()
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
@click.argument("more_stories", nargs=-1, type=EXISTING_FILE, metavar="[STORY]...")
@click.option(
    "--preset", type=click.Choice([*PRESETS, "hosted"]), default="quick", show_default=True
)
@click.option(
    "--events",
    type=EXISTING_FILE,
    help="A sheet with a row for each event: story, event, and a wording for each tag.",
)
@click.option(
    "--story",
    "stories",
    multiple=True,
    type=EXISTING_FILE,
    help="Your own story: .docx, .txt or .md. Further ones may follow it.",
)
@click.option(
    "--propositions",
    "tables",
    multiple=True,
    type=EXISTING_FILE,
    help="Its propositions: .xlsx or .csv. Once for each story. [default: a draft]",
)
def init(
    directory: Path,
    more_stories: tuple[Path, ...],
    preset: str,
    events: Path | None,
    stories: tuple[Path, ...],
    tables: tuple[Path, ...],
) -> None:
    """Start a study in DIR.

    `quick` is a short tour on a tiny local model. `local` runs the same experiments at full size on
    small local models, and `paper` (or `hosted`) on hosted ones. `simulated` plants biases and
    needs no model. The others are small examples: `survey`, `authorship` (judges), `long` (long
    chains), `network` (agents who retell their neighbours' texts), `game` (a repeated dilemma) and
    `population` (a naming game).

    With --events or --story, the study is one experiment on your own material, and the preset
    picks only its model. `retold template` writes a sheet of events to fill in.
    """
    from retold import api

    if events and stories:
        raise click.UsageError("Give --events or --story, and not both.")
    if more_stories and not stories:
        raise click.UsageError("Put --story or --events before the name of a file.")
    if tables and not stories:
        raise click.UsageError("--propositions needs the --story that they come from.")
    started = api.init(directory, preset, events, [*stories, *more_stories], tables)
    if events or stories:
        click.echo(started)
    else:
        click.echo(f"Started a study in {directory}. Next: retold run --directory {directory}")


@click.command()
@click.argument("out", type=NEW_FILE, metavar="FILE.xlsx")
@click.option("--example", is_flag=True, help="Fill it with twelve stories of bad and good news.")
def template(out: Path, example: bool) -> None:
    """Write a sheet of events to fill in, for `retold init --events`."""
    from retold import api

    rows = api.template(out, example)
    click.echo(f"Wrote {out}, with {rows} rows of examples. Its second sheet explains the columns.")
    click.echo(f"Once it holds your events: retold init my-study --events {out}")


@click.command()
@click.argument("source", type=EXISTING_FILE, metavar="FILE")
@click.option("--out", required=True, type=NEW_FILE, metavar="FILE.xlsx")
@click.option("--model", metavar="NAME", help="A model in the study's config, to do the wording.")
@directory_option
def draft(source: Path, out: Path, model: str | None, directory: Path) -> None:
    """Draft a story's propositions, or the blank wordings in a sheet of events.

    With no model, a story is cut into clauses, and nothing leaves this computer. A sheet needs a
    model. A model's replies are stored in the study, and count towards its budget.
    """
    from retold import api

    click.echo(api.draft(source, out, model, directory))


@click.command("import-osf")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
def import_osf(source: Path, directory: Path) -> None:
    """Make a study from the 2023 paper's archive, a folder or zip from osf.io/6v2ps."""
    from retold.kinds.chain.osf import importer
    from retold.study.presets import add_study_files

    summary = importer.import_osf(source, directory)
    add_study_files(directory)
    click.echo(summary)
    click.echo(f"Next: retold run --directory {directory}")
