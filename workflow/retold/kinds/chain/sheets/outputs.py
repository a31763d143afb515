"""Retellings as sheets hold them, and which of people's codes still apply to the study."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from retold.checking.folder import open_folder
from retold.checking.lapsed import LAPSED
from retold.checking.records import Cell, Mark, Marks, Output
from retold.core.files import digest
from retold.kinds.chain.sheets.questions import CONVEYS
from retold.study.records import AMBIGUOUS
from retold.tables.columns import AGENT_OUTPUT, CELL

# Tags, by story, proposition id and proposition text.
Tags = Mapping[tuple[str, str, str], Collection[str]]


def as_output(*row: Any) -> Output:
    """From a retelling's values under AGENT_OUTPUT, and its text."""
    experiment, model, condition, story, *numbers, text = row
    place = tuple(int(it) for it in numbers if pd.notna(it))
    return Output(experiment, model, condition, story, place, text)


def place_of(output: Output) -> tuple[str | int | None, ...]:
    """Its values under AGENT_OUTPUT."""
    return (*output.stratum, *output.place, None)[: len(AGENT_OUTPUT)]


def fingerprint(output: Output) -> str:
    """Stored keys name by this the outputs that could have been drawn: never change it."""
    named = zip(AGENT_OUTPUT, (*output.stratum, *output.place), strict=False)
    return digest(dict(named, text=output.text))[:16]


def codable_outputs(responses: pd.DataFrame) -> list[Output]:
    valid = responses["valid"].fillna(False).astype(bool) & (responses["role"] == "retelling")
    rows = responses[valid].filter([*AGENT_OUTPUT, "text"]).itertuples(index=False)
    return [as_output(*row) for row in rows]


def listed_tags(propositions: pd.DataFrame) -> Tags:
    listed = propositions[["story", "proposition", "text", "tags"]].fillna({"tags": ""})
    return {
        (story, name, text): joined.split("|")
        for story, name, text, joined in listed.itertuples(index=False)
    }


def tags_at(cell: Cell, tags: Tags) -> Collection[str] | None:
    return tags.get((cell.output.source, cell.statement_id, cell.statement))


def current_marks(
    coders: Mapping[str, Marks], outputs: Collection[Output], tags: Tags
) -> dict[str, Marks]:
    """The codes whose output and proposition still have the words that were coded."""
    current: dict[str, Marks] = {}
    for coder, marks in coders.items():
        current[coder] = {}
        for cell, mark in marks.items():
            now = tags_at(cell, tags)
            if now is not None and mark.present is not None and cell.output in outputs:
                resolution = mark.choice if AMBIGUOUS in now else None
                current[coder][cell] = Mark(mark.present, resolution, mark.note)
    return current


def resolution_of(cell: Cell, mark: Mark, tags: Tags) -> str | None:
    """As the tables give it: an ambiguous detail that is gone is `absent`."""
    gone = AMBIGUOUS in (tags_at(cell, tags) or ()) and not mark.present
    return "absent" if gone else mark.choice


def lacks_resolution(cell: Cell, mark: Mark, tags: Tags) -> bool:
    return AMBIGUOUS in (tags_at(cell, tags) or ()) and resolution_of(cell, mark, tags) is None


def lapsed_codes(
    directory: Path, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    """Rows of `exclusions`, for codes whose output or proposition has changed."""
    counts: Counter[tuple[str, ...]] = Counter()
    if coders := open_folder(directory).marks(CONVEYS.name):
        outputs, tags = set(codable_outputs(responses)), listed_tags(propositions)
        for coder, marks in coders.items():
            for cell, mark in marks.items():
                if mark.present is None:
                    continue
                if cell.output not in outputs:
                    changed = "the output"
                elif tags_at(cell, tags) is None:
                    changed = "the proposition"
                else:
                    continue
                reason = f"{changed} {LAPSED} {coder} coded it"
                counts[*cell.output.stratum, "code", reason] += 1
    rows = [(*place, count) for place, count in sorted(counts.items())]
    columns = [*CELL, "story", "unit", "reason", "count"]
    return pd.DataFrame(rows, columns=columns).astype({"count": "Int64"})
