"""Subcommands for blind coding by people."""

from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from retold.cli.options import configfile_option, directory_option
from retold.errors import Problem, RetoldError

if TYPE_CHECKING:
    import pandas as pd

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


def _tables(directory: Path, *names: str) -> dict[str, "pd.DataFrame"]:
    from retold.paths import TABLES
    from retold.tables.files import read_tables

    return read_tables(directory / TABLES, names)


def _responses(directory: Path) -> "pd.DataFrame":
    return _tables(directory, "responses")["responses"]


def _warn_of_lapsed_codes(directory: Path) -> None:
    from retold.checking.lapsed import lapsed_warnings
    from retold.kinds.chain.sheets.outputs import lapsed_codes

    # Without the tables, the next run gives the warning.
    with suppress(RetoldError):
        tables = _tables(directory, "responses", "propositions")
        for warning in lapsed_warnings(lapsed_codes(directory, **tables)):
            click.echo(f"warning: {warning}")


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
def export(
    directory: Path,
    config_files: tuple[Path, ...],
    coders: tuple[str, ...],
    replies: int | None,
    experiments: tuple[str, ...],
    decisions: int | None,
    additions: int | None,
    sample: int | float | None,
    file_format: Literal["xlsx", "csv", "html"],
    codebook: Path | None,
    out: Path | None,
) -> None:
    """Write a shuffled, blind sheet for each coder."""
    from retold.checking.export import Handout
    from retold.checking.replies import beyond_the_rules, export_replies
    from retold.kinds.chain.sheets.additions import export_additions
    from retold.kinds.chain.sheets.output_export import export_sheets
    from retold.kinds.chain.sheets.pair_export import TABLES_NEEDED, export_decisions
    from retold.kinds.survey.design import SurveyExperiment
    from retold.study.load import load_study

    if sum(it is not None for it in (replies, decisions, additions, sample)) > 1:
        raise click.UsageError("Give only one of --replies, --decisions, --additions or --sample.")
    study = load_study(directory, config_files).study
    surveys = [name for name, it in study.experiments.items() if isinstance(it, SurveyExperiment)]
    if experiments and not replies and set(experiments) & (study.experiments.keys() - surveys):
        raise click.UsageError("Except for a survey, --experiment goes with --replies.")
    handout = Handout(coders, file_format, out or directory / "sheets", codebook)
    if replies:
        responses = _responses(directory)
        click.echo(export_replies(study, responses, directory, replies, handout, experiments))
    elif experiments or (surveys and not (study.stories or additions)):
        responses, names = _responses(directory), experiments or surveys
        left = beyond_the_rules(responses[responses["experiment"].isin(names)]).sum()
        size = decisions or sample or 1.0
        count = size if isinstance(size, int) else ceil(size * left)
        click.echo(export_replies(study, responses, directory, count, handout, names, True))
    elif decisions:
        tables = _tables(directory, *TABLES_NEEDED)
        click.echo(export_decisions(study, tables, directory, decisions, handout))
    elif additions:
        tables = _tables(directory, "sentences", "responses")
        click.echo(export_additions(study, tables, directory, additions, handout))
    else:
        click.echo(export_sheets(study, _responses(directory), directory, sample, handout))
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
    from retold.checking.returned import import_sheets
    from retold.study.load import load_study

    recorded = list(load_study(directory, config_files).study.recorded_coders)
    click.echo(import_sheets(directory, files, coder, taken=recorded))
    _warn_of_lapsed_codes(directory)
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
    from retold.checking import replies
    from retold.checking.disagreements import coded_twice
    from retold.checking.export import Exported
    from retold.checking.folder import open_folder
    from retold.kinds.chain.sheets import output_export as codes
    from retold.study.load import load_study

    study, responses = load_study(directory, config_files).study, _responses(directory)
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
