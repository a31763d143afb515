"""Sheets of whole outputs: a sample to code, or the rows on which people disagree."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pandas as pd
from msgspec import to_builtins
from msgspec.structs import replace

from retold.checking.blinding import make_key
from retold.checking.disagreements import Disagreement, disagreements_among, write_for_adjudicator
from retold.checking.export import Exported, Handout, write_sheets
from retold.checking.folder import open_folder
from retold.checking.layout import CodingSheet, Sources, lay_out
from retold.checking.records import Cell, Key, Mark, Marks, Output, Statement
from retold.errors import Problem, RetoldError
from retold.kinds.chain.sheets.output_sampling import FEWEST_OUTPUTS, draw_sample, enough_outputs
from retold.kinds.chain.sheets.outputs import codable_outputs, current_marks
from retold.kinds.chain.sheets.questions import CONVEYS, stories_shown
from retold.study.records import AMBIGUOUS, Study

UNPLANNED = (
    "Where the earlier sample was enough for a check, its result stands and the new one is "
    "exploratory, unless `analysis.decisions` planned for more."
)


def export_sheets(
    study: Study,
    responses: pd.DataFrame,
    directory: Path,
    sample: int | float | None,
    handout: Handout,
) -> Exported:
    """A sheet for each coder, of the same outputs, less the rows that they have coded before."""
    outputs = outputs_to_code(study, responses)
    chosen, draws = draw_sample(outputs, sample, study.seed)
    key = replace(_key(study, directory, chosen), sampling={"draws": to_builtins(draws)})
    coded, stories = open_folder(directory).marks(CONVEYS.name), stories_shown(study)

    def sheet_for(key: Key, coder: str) -> CodingSheet:
        wanted = partial(_if_uncoded, coded.get(coder, {}), stories)
        return lay_out(CONVEYS, stories, key, coder, wanted)

    written = write_sheets(study, directory, key, handout, sheet_for)
    earlier = {cell.output for marks in coded.values() for cell in marks}
    remarks = (UNPLANNED,) if earlier & {*outputs} and not earlier >= {*chosen} else ()
    if all(draw.size >= min(FEWEST_OUTPUTS, len(draw.population)) for draw in draws):
        return Exported(written, remarks)
    needed = enough_outputs(list(Counter(output.stratum for output in outputs).values()))
    warning = (
        f"warning: This sample is too small to check a result. That takes {FEWEST_OUTPUTS} outputs "
        f"of each story, model and condition: --sample {needed}. --decisions 150 is far less work."
    )
    return Exported(written, (*remarks, warning))


def outputs_to_code(study: Study, responses: pd.DataFrame) -> list[Output]:
    outputs = [
        output
        for output in codable_outputs(responses)
        if output.source in study.stories and study.stories[output.source].propositions
    ]
    if not outputs:
        cause = "There is no valid retelling to code."
        fix = "Run a chain experiment first, or check replies of any kind with --replies 100."
        raise RetoldError(Problem(cause, fix))
    return outputs


def statements_of(study: Study, stories: Iterable[str]) -> dict[str, tuple[Statement, ...]]:
    """Each story's propositions, without their tags."""
    return {
        name: tuple(Statement(it.id, it.text, it.gloss) for it in study.stories[name].propositions)
        for name in sorted(set(stories))
    }


def find_disagreements(
    study: Study, responses: pd.DataFrame, directory: Path, blind: bool = False
) -> list[Disagreement]:
    """Only an ambiguous detail's resolution counts. With `blind` all do, to hide which they are."""
    tags = {
        (name, each.id, each.text): (AMBIGUOUS,) if blind else each.tags
        for name, story in study.stories.items()
        for each in story.propositions
    }
    marks = open_folder(directory).marks(CONVEYS.name)
    coders = current_marks(marks, set(codable_outputs(responses)), tags)
    return disagreements_among(coders, _in_words)


def export_disagreements(study: Study, responses: pd.DataFrame, directory: Path, out: Path) -> int:
    """Writes the undecided ones, if there are any, as a blind sheet. Returns its rows' number."""
    if all(each.decided for each in find_disagreements(study, responses, directory)):
        return 0
    found = find_disagreements(study, responses, directory, blind=True)
    undecided = [each for each in found if not each.decided]
    key = _key(study, directory, sorted({each.cell.output for each in undecided}))
    write_for_adjudicator(directory, CONVEYS, stories_shown(study), key, undecided, out)
    return len(undecided)


def where(cell: Cell) -> str:
    numbers = map("{} {}".format, ("chain", "step", "agent"), cell.output.place)
    return ", ".join([*cell.output.stratum, *numbers, f"proposition {cell.statement_id}"])


def _key(study: Study, directory: Path, outputs: list[Output]) -> Key:
    statements = statements_of(study, (it.source for it in outputs))
    return make_key(study, directory, CONVEYS, whole=outputs, statements=statements)


def _if_uncoded(marks: Marks, stories: Sources, cell: Cell) -> str | None:
    mark = marks.get(cell, Mark())
    unresolved = stories[cell.output.source].asks_follow_up and mark.present and not mark.choice
    return "" if mark.present is None or unresolved else None


def _in_words(_: Cell, mark: Mark) -> str:
    resolution = "neither" if mark.choice == "ambiguous" else mark.choice
    return ("present" if mark.present else "absent") + (f", {resolution}" if resolution else "")
