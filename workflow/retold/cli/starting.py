"""Subcommands that make a new study."""

from pathlib import Path

import click

from retold.cli.options import directory_option
from retold.study.presets import PRESETS, start_study

NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# The presets, by their kind of model.
OTHER_NAMES = {"local": "quick", "hosted": "paper"}


@click.command()
@click.argument("directory", type=NEW_FOLDER, metavar="DIR")
@click.argument("more_stories", nargs=-1, type=EXISTING_FILE, metavar="[STORY]...")
@click.option(
    "--preset", type=click.Choice([*PRESETS, *OTHER_NAMES]), default="quick", show_default=True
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

    `quick` (or `local`) runs a small local model, `paper` (or `hosted`) runs both studies at full
    size on hosted models, and `simulated` plants biases and needs no model. `survey`,
    `authorship`, `long` (long chains) and the other presets are small examples of those designs.

    With --events or --story, the study is one experiment on your own material, and the preset
    picks only its model. `retold template` writes a sheet of events to fill in.
    """
    preset = OTHER_NAMES.get(preset, preset)
    if events and stories:
        raise click.UsageError("Give --events or --story, and not both.")
    if more_stories and not stories:
        raise click.UsageError("Put --story or --events before the name of a file.")
    if tables and not stories:
        raise click.UsageError("--propositions needs the --story that they come from.")
    if events or stories:
        from retold.kinds.chain.drafting.own_study import start_from_events, start_from_stories

        click.echo(
            start_from_events(directory, events, preset)
            if events
            else start_from_stories(directory, [*stories, *more_stories], tables, preset)
        )
    else:
        start_study(directory, preset)
        click.echo(f"Started a study in {directory}. Next: retold run --directory {directory}")


@click.command()
@click.argument("out", type=NEW_FILE, metavar="FILE.xlsx")
@click.option("--example", is_flag=True, help="Fill it with twelve stories of bad and good news.")
def template(out: Path, example: bool) -> None:
    """Write a sheet of events to fill in, for `retold init --events`."""
    from retold.kinds.chain.drafting.event_sheets import write_template

    rows = write_template(out, example)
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
    from retold.kinds.chain.drafting.draft import OFFLINE, write_draft
    from retold.kinds.chain.drafting.event_sheets import draft_wordings
    from retold.kinds.chain.drafting.with_model import model_drafter, model_writer
    from retold.kinds.chain.events import is_sheet

    writer = model_writer(directory, model) if model else None
    if not is_sheet(source.name):
        click.echo(write_draft(source, out, model_drafter(writer) if writer else OFFLINE))
        click.echo(f"Next: open {out}, check each row against the story, and fill in the tags.")
    elif writer:
        click.echo(draft_wordings(source, out, writer))
    else:
        raise click.UsageError("Only a model can draft wordings. Name one with --model.")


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
