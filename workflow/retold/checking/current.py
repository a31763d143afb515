"""Which of people's codes still apply to the study as it is now."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from retold.checking.records import Cell, Mark, Marks, Output
from retold.study.records import AMBIGUOUS
from retold.tables.columns import OUTPUT

if TYPE_CHECKING:
    import pandas as pd

# Tags, by story, proposition id and proposition text.
Tags = Mapping[tuple[str, str, str], Collection[str]]


def codable_outputs(responses: "pd.DataFrame") -> list[Output]:
    valid = responses["valid"].fillna(False).astype(bool) & (responses["role"] == "retelling")
    rows = responses.loc[valid, [*OUTPUT, "text"]].itertuples(index=False)
    return [
        Output(experiment, model, condition, story, int(chain), int(step), text)
        for experiment, model, condition, story, chain, step, text in rows
    ]


def listed_tags(propositions: "pd.DataFrame") -> Tags:
    listed = propositions[["story", "proposition", "text", "tags"]].fillna({"tags": ""})
    return {
        (story, name, text): joined.split("|")
        for story, name, text, joined in listed.itertuples(index=False)
    }


def tags_at(cell: Cell, tags: Tags) -> Collection[str] | None:
    return tags.get((cell.output.story, cell.proposition, cell.proposition_text))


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
                resolution = mark.resolution if AMBIGUOUS in now else None
                current[coder][cell] = Mark(mark.present, resolution, mark.note)
    return current


def resolution_of(cell: Cell, mark: Mark, tags: Tags) -> str | None:
    """As the tables give it: an ambiguous detail that is gone is `absent`."""
    gone = AMBIGUOUS in (tags_at(cell, tags) or ()) and not mark.present
    return "absent" if gone else mark.resolution


def lacks_resolution(cell: Cell, mark: Mark, tags: Tags) -> bool:
    return AMBIGUOUS in (tags_at(cell, tags) or ()) and resolution_of(cell, mark, tags) is None
