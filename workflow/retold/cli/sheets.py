"""Subcommands for blind coding by people."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import click

from retold.cli.options import configfile_option, directory_option
from retold.errors import Problem, RetoldError

MAX_LISTED = 200
NEXT_STEP = {
    "xlsx": "When they are filled in: retold sheets import FILE...",
    "csv": "Give each coder the file of instructions beside their sheet, too.\n"
    "When they are filled in: retold sheets import FILE...",
    "html": "Each coder opens their page in a browser, and sends back the CSV file that it saves.\n"
    "Then: retold sheets import FILE...",
}


def _sample_size(_: click.Context, __: click.Parameter, text: str | None) -> int | float | None:
    if text is None:
        return None
    with suppress(ValueError):
        if (text.isdecimal() and int(text)) or 0 < float(text) <= 1:
            return int(text) if text.isdecimal() else float(text)
    raise click.BadParameter("Give a number, such as 30, or a fraction, such as 0.2.")


@click.group()
def sheets() -> None:
    """Blind coding by people."""


@sheets.command()
@directory_option
@configfile_option
@click.option("--coder", "coders", multiple=True, metavar="NAME", help="Once for each coder.")
@click.option(
    "--replies",
    type=click.IntRange(min=1),
    metavar="N",
    help="So many replies of any kind, drawn at random, such as 100. People say what each "
    "answers, or whether it is usable. Further coders get a fifth of them.",
)
@click.option(
    "--experiment",
    "experiments",
    multiple=True,
    metavar="NAME",
    help="Draw replies or open answers from this experiment. May be given again. [default: all]",
)
@click.option(
    "--decisions",
    type=click.IntRange(min=1),
    metavar="N",
    help="So many of the coder's decisions, such as 150. In chains, pairs of an output and a "
    "proposition, drawn where they matter most. In surveys, open answers and those that the rules "
    "could not read. Further coders get a fifth of them.",
)
@click.option(
    "--additions",
    type=click.IntRange(min=2),
    metavar="N",
    help="So many sentences of each experiment, such as 100, to check the additions finder by.",
)
@click.option(
    "--sample",
    callback=_sample_size,
    metavar="N|FRACTION",
    help="A random sample of whole outputs, such as 30 or 0.2. [default: all]",
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["xlsx", "csv", "html"]),
    default="xlsx",
    show_default=True,
    help="html is a page to code in, with no install or network.",
)
@click.option(
    "--codebook",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Your own rules for the coders, as .docx, .md or .txt. [default: the last export's]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write. [default: sheets/ in the study]",
)
def export(file_format: Literal["xlsx", "csv", "html"], **options: Any) -> None:
    """Write a shuffled, blind sheet for each coder."""
    from retold import api

    if sum(options[it] is not None for it in ("replies", "decisions", "additions", "sample")) > 1:
        raise click.UsageError("Give only one of --replies, --decisions, --additions or --sample.")
    click.echo(api.export_sheets(file_format=file_format, **options))
    click.echo(NEXT_STEP[file_format])


@sheets.command("import")
@directory_option
@configfile_option
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE..."
)
@click.option("--coder", metavar="NAME", help="Who coded. [default: the name in the sheet]")
def import_(
    directory: Path, config_files: tuple[Path, ...], files: tuple[Path, ...], coder: str | None
) -> None:
    """Take coded sheets back. A blank is uncoded, and erases nothing."""
    from retold import api

    imported = api.import_sheets(directory, files, coder, config_files)
    for line in (*imported.sheets, *(f"warning: {it}" for it in imported.warnings)):
        click.echo(line)
    click.echo("To use these codes: retold run")


@sheets.command()
@directory_option
@configfile_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the undecided rows as a blind sheet (.html, .xlsx or .csv), and list none.",
)
def disagreements(directory: Path, config_files: tuple[Path, ...], out: Path | None) -> None:
    """List the rows on which people disagree, or write a sheet to decide them in.

    Importing that sheet adds the coder `adjudicated`: the agreed rows and the decided ones.
    """
    from retold import api
    from retold.checking import replies
    from retold.checking.disagreements import coded_twice
    from retold.checking.export import Exported
    from retold.checking.folder import open_folder
    from retold.kinds.chain.sheets import output_export as codes
    from retold.study.load import load_study

    study = load_study(directory, config_files).study
    responses = api.load_table("responses", directory)
    folder = open_folder(directory)
    if not any(coded_twice(folder.marks(it.question)) for it in folder.keys.values()):
        cause = "No row has been coded by two people."
        raise RetoldError(Problem(cause, "Import both of their sheets: `retold sheets import`."))
    found = [
        *(
            (codes.where(it.cell), it)
            for it in codes.find_disagreements(study, responses, directory)
        ),
        *((replies.where(it.cell), it) for it in replies.find_disagreements(directory)),
    ]
    # The list names models and steps, which whoever decides should not see.
    for place, each in () if out else found[:MAX_LISTED]:
        click.echo(f"{place}: {'; '.join(each.marks)}{' (decided)' if each.decided else ''}")
    if not out and len(found) > MAX_LISTED:
        click.echo(f"These are the first {MAX_LISTED}. --out writes all that are undecided.")
    undecided = sum(not each.decided for _, each in found)
    click.echo(f"Disagreements: {len(found):,}; decided: {len(found) - undecided:,}.")
    # A sheet asks one question, so those on propositions come first.
    for export_undecided in (codes.export_disagreements, replies.export_disagreements):
        if out and (count := export_undecided(study, responses, directory, out)):
            click.echo(Exported({out: count}, (NEXT_STEP[out.suffix.lower()[1:]],)))
            if count < undecided:
                click.echo("Once it is imported, run this again for the rest.")
            break
