"""Subcommands that use a coder outside a run."""

from pathlib import Path

import click

from retold.cli.options import directory_option

coder_option = click.option(
    "--coder",
    metavar="NAME",
    help="offline, lexical, or a model in the study's config. [default: the study's, else offline]",
)


@click.command()
@directory_option
@coder_option
@click.argument(
    "pairs", type=click.Path(exists=True, dir_okay=False, path_type=Path), metavar="PAIRS.csv"
)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="OUT.csv"
)
def code(directory: Path, coder: str | None, pairs: Path, out: Path) -> None:
    """Code a table of `text,proposition` rows, adding `present`, `probability` and more.

    An optional `story` column gives the coder the original text as context.
    """
    from retold.kinds.chain.coder_commands.choice import choose_coder
    from retold.kinds.chain.coder_commands.pairs import code_pairs

    count = code_pairs(pairs, out, choose_coder(directory, coder))
    click.echo(f"Coded {count:,} pairs into {out}.")


@click.command("score-coder")
@directory_option
@coder_option
@click.option(
    "--story", "stories", multiple=True, metavar="NAME", help="Only this story. [default: all]"
)
@click.option("--step", type=click.IntRange(min=1), help="Only this step. [default: all]")
def score_coder(
    directory: Path, coder: str | None, stories: tuple[str, ...], step: int | None
) -> None:
    """Score a coder against the people in a study with recorded codes, such as the imported one."""
    from retold.kinds.chain.coder_commands.choice import choose_coder
    from retold.kinds.chain.coder_commands.scoring import describe_scores, score_against_people
    from retold.study.load import load_study

    study, chosen = load_study(directory).study, choose_coder(directory, coder)
    click.echo(describe_scores(score_against_people(study, chosen, stories, step), chosen))
