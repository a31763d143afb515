"""People's check of the additions finder, on a blind sample of sentences."""

import random
from pathlib import Path

import pandas as pd

from retold.checking.blinding import Drawn
from retold.checking.export import Exported, Handout, export_items
from retold.checking.folder import next_number, open_folder
from retold.checking.records import Statement
from retold.checking.samples import decisions_on
from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.kinds.chain.sheets.outputs import as_output, place_of
from retold.kinds.chain.sheets.questions import SUPPORTED, stories_shown
from retold.study.records import Study
from retold.tables.columns import AGENT_OUTPUT


def export_additions(
    study: Study, tables: dict[str, pd.DataFrame], directory: Path, size: int, handout: Handout
) -> Exported:
    """In each experiment, half are drawn from the flagged sentences and half from the others."""
    sentences = tables["sentences"].rename(columns={"text": "statement"})
    if sentences.empty:
        cause = "No experiment has looked for additions."
        raise RetoldError(Problem(cause, "List `additions` under its `measures`, and run it."))
    sentences = sentences.merge(tables["responses"][[*AGENT_OUTPUT, "text"]], on=list(AGENT_OUTPUT))
    rng = random.Random(digest([study.seed, next_number(directory, "key")]))
    drawn = []
    for _, own in sentences.groupby(["experiment", sentences["addition"].isna()], observed=True):
        rows = (
            own[[*AGENT_OUTPUT, "text", "sentence", "statement"]].astype(object).to_numpy().tolist()
        )
        chosen = rng.sample(rows, min(len(rows), (size + 1) // 2))
        drawn += [
            Drawn(as_output(*output), Statement(str(number), text), len(chosen) / len(rows))
            for *output, number, text in chosen
        ]
    stories = stories_shown(study, with_resolutions=False)
    return export_items(study, directory, SUPPORTED, stories, drawn, handout)


def read_checks(directory: Path) -> pd.DataFrame:
    """An answer is about a sentence and its story, so it stands wherever that sentence does."""
    decisions = decisions_on(open_folder(directory), SUPPORTED.name)
    rows = [
        (
            *(*place_of(cell.output), int(cell.statement_id), cell.statement, coder),
            *(not mark.present, mark.note or None, chance),
        )
        for cell, coder, mark, chance in decisions
    ]
    about = [*AGENT_OUTPUT, "sentence", "text", "coder"]
    table = pd.DataFrame(rows, columns=[*about, "added", "note", "inclusion_probability"])
    return table.drop_duplicates(about, keep="last")
