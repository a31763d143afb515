"""Hands a blind sample to people, and takes their codes back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from retold.errors import Problem, RetoldError
from retold.paths import SHEETS, TABLES
from retold.study.load import load_study
from retold.study.records import Study

if TYPE_CHECKING:
    from retold.checking.export import Exported


@dataclass(frozen=True)
class Imported:
    # What was new in each file, in words.
    sheets: tuple[str, ...]
    warnings: tuple[str, ...]


def export_sheets(
    directory: str | Path = ".",
    coders: Sequence[str] = (),
    file_format: Literal["xlsx", "csv", "html"] = "xlsx",
    decisions: int | None = None,
    replies: int | None = None,
    additions: int | None = None,
    sample: int | float | None = None,
    experiments: Sequence[str] = (),
    codebook: Path | None = None,
    out: Path | None = None,
    config_files: Sequence[Path] = (),
) -> "Exported":
    """Writes a sheet for each coder. The arguments are the options of `retold sheets export`."""
    from retold.checking.export import Handout
    from retold.checking.replies import beyond_the_rules, export_replies
    from retold.kinds.chain.sheets.additions import export_additions
    from retold.kinds.chain.sheets.output_export import export_sheets
    from retold.kinds.chain.sheets.pair_export import TABLES_NEEDED, export_decisions
    from retold.kinds.survey.design import SurveyExperiment
    from retold.tables.files import read_tables

    folder = Path(directory)
    if sum(it is not None for it in (replies, decisions, additions, sample)) > 1:
        raise RetoldError(Problem("Several samples are asked for.", "Give the size of one."))
    study = load_study(folder, config_files).study
    surveys = [name for name, it in study.experiments.items() if isinstance(it, SurveyExperiment)]
    if experiments and not replies and set(experiments) & (study.experiments.keys() - surveys):
        raise RetoldError(Problem("Except for a survey, --experiment goes with --replies."))
    handout = Handout(coders, file_format, out or folder / SHEETS, codebook)
    open_answers = not replies and (experiments or (surveys and not (study.stories or additions)))
    if decisions and not open_answers:
        tables = read_tables(folder / TABLES, TABLES_NEEDED)
        return export_decisions(study, tables, folder, decisions, handout)
    if additions and not open_answers:
        tables = read_tables(folder / TABLES, ["sentences", "responses"])
        return export_additions(study, tables, folder, additions, handout)
    responses = read_tables(folder / TABLES, ["responses"])["responses"]
    if replies:
        return export_replies(study, responses, folder, replies, handout, experiments)
    if open_answers:
        names, size = experiments or surveys, decisions or sample or 1.0
        left = beyond_the_rules(responses[responses["experiment"].isin(names)]).sum()
        count = size if isinstance(size, int) else ceil(size * left)
        return export_replies(study, responses, folder, count, handout, names, True)
    return export_sheets(study, responses, folder, sample, handout)


def sample_name(study: Study, experiment: str) -> str:
    """What to export as `experiments` to check its codes. Blank if no name is needed."""
    from retold.kinds.survey.design import SurveyExperiment

    # With no name, the sample would be of the chains' codes.
    beside_chains = study.stories and isinstance(study.experiments[experiment], SurveyExperiment)
    return experiment if beside_chains else ""


def import_sheets(
    directory: str | Path,
    files: Sequence[str | Path],
    coder: str | None = None,
    config_files: Sequence[Path] = (),
) -> Imported:
    """Stores every file's codes or, if there is any problem, none. The next run uses them."""
    from retold.checking import returned
    from retold.checking.lapsed import lapsed_warnings
    from retold.kinds.chain.sheets.outputs import lapsed_codes
    from retold.tables.files import read_tables

    folder, lapsed = Path(directory), []
    recorded = list(load_study(folder, config_files).study.recorded_coders)
    summary = returned.import_sheets(folder, [*map(Path, files)], coder, taken=recorded)
    # Without the tables, the next run gives the warning.
    with suppress(RetoldError):
        tables = read_tables(folder / TABLES, ["responses", "propositions"])
        lapsed = lapsed_warnings(lapsed_codes(folder, **tables))
    return Imported(tuple(map(str, summary.sheets)), tuple(lapsed))
