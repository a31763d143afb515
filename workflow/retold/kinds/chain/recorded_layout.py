"""How another lab's table of chains names its columns, its stories and its chains."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from retold.errors import Problem, RetoldError, suggest
from retold.reading.problems import refuse
from retold.reading.tables import InputRow
from retold.reading.transcripts import recorded_table
from retold.reading.values import as_id, as_name, is_missing, parse_whole_number

# Of two names for one column, the earlier is taken.
OTHER_NAMES = {
    "story": "story_id story_name story_title story_no story_number stimulus title",
    "chain": "chain_id chain_no chain_nr chain_number chain_name lineage population",
    "step": "chain_step generation gen generation_no generation_number step_no step_number "
    "chain_position position iteration",
    "text": "reproduction retelling recall transcript output response reply answer",
    "agent": "agent_id node",
    "proposition": "proposition_id",
}
NUMBER = re.compile(r"\d{1,9}")


@dataclass
class Layout:
    """Shared by a recorded model's transcripts, codes and counts, so that they number alike."""

    # The config's `columns`: the transcripts' header for each of retold's own.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The stories of the experiments that use the model. With just one, no column need name it.
    stories: set[str] = field(default_factory=set)
    # By column, story and id, the number of each chain or agent whose id is not its number.
    numbers: dict[str, dict[tuple[str, str], int]] = field(default_factory=dict)

    def read(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> list[InputRow]:
        """The rows, with their columns under retold's names."""
        if unknown := sorted(self.columns.keys() - {*OTHER_NAMES, "participant"}):
            cause = f"The model's `columns` names '{unknown[0]}', which is no column of a chain."
            raise RetoldError(Problem(cause, suggest(unknown[0], OTHER_NAMES), path))
        names = (*required, *optional, "participant")
        renamed = {name: self.columns[name] for name in names if name in self.columns}
        usual = [name for name in names if name not in renamed and name not in renamed.values()]
        aliases = {it: name for name in usual for it in OTHER_NAMES.get(name, "").split()}
        rows = recorded_table(
            path,
            [*(name for name in required if name not in renamed), *renamed.values()],
            [name for name in optional if name in usual],
            aliases,
            as_shown=(renamed.get("text", "text"),),
        )
        headers = {name: name for name in usual if name in rows[0].cells} | renamed
        return [replace(row, cells={name: row[it] for name, it in headers.items()}) for row in rows]

    def with_story(self, rows: list[InputRow], path: Path) -> list[InputRow]:
        if "story" in rows[0].cells:
            return rows
        if len(self.stories) != 1:
            fix = "Add it, or give its header in the model's `columns`, as in {story: topic}."
            raise RetoldError(Problem("The column 'story' is missing.", fix, path))
        return [replace(row, cells=row.cells | {"story": min(self.stories)}) for row in rows]

    def learn_ids(self, column: str, rows: Iterable[InputRow]) -> None:
        """Names are numbered in sorted order within their story, and a count from 0 moves up by 1.

        A few names among numbers are taken for slips, and refused later.
        """
        given = [row for row in rows if not is_missing(row[column])]
        ids = {(as_name(row["story"]), as_id(row[column])) for row in given}
        counts = {key: int(key[1]) for key in ids if NUMBER.fullmatch(key[1])}
        if 2 * len(counts) < len(ids):
            named, taken = {}, defaultdict[str, int](int)
            for story, name in sorted(ids, key=lambda it: _natural_order(it[1])):
                taken[story] += 1
                named[story, name] = taken[story]
            self.numbers.setdefault(column, named)
        elif 0 in counts.values():
            self.numbers.setdefault(column, {key: number + 1 for key, number in counts.items()})
        else:
            self.numbers.setdefault(column, {})

    def number(self, column: str, row: InputRow) -> int:
        story, name = as_name(row["story"]), as_id(row[column])
        if not (known := self.numbers.get(column)) or is_missing(name):
            return parse_whole_number(row[column], column, minimum=1)
        if (story, name) not in known:
            cause = f"The story '{row['story']}' has no {column} {name[:40]!r}."
            raise refuse(cause, suggest(name, [it for own, it in known if own == story]))
        return known[story, name]


def _natural_order(name: str) -> tuple[str, str]:
    """c2 comes before c10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
