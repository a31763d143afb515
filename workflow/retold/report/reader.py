"""What the page's transcript reader holds: each unit's turns, for any kind of experiment.

`templates/reader.js` shows it. A kind extends `Reader` only to add something of its own.
"""

import json
from collections.abc import Iterable
from typing import Any, ClassVar

import pandas as pd

from retold.report import wording as w
from retold.report.lookups import RunTables, grouped, records
from retold.statistics.frames import Cell
from retold.study.records import DEFAULT_CONDITION
from retold.tables.columns import TableRow
from retold.tables.files import in_parts

# What keeps the page small: about so many characters of replies, and as many of what was sent.
MOST_CHARACTERS, LONGEST_TEXT = 3_000_000, 20_000
# Where not all units fit, so many with an invalid reply are held for each one without.
NOTABLE_FOR_EACH_PLAIN = 3
Json = dict[str, Any]


def both_ends(text: str, longest: int = LONGEST_TEXT) -> str:
    """Cuts the middle from a long text, since its conclusion is at its start or its end."""
    if len(text) <= longest:
        return text
    opening = longest // 3
    return f"{text[:opening]}\n[… the middle is in results/tables …]\n{text[opening - longest :]}"


class Reader:
    """Menus lead to a group, such as one cell of an experiment, and then to one of its units."""

    # The id of its section, which names its template and its view in the script.
    section: ClassVar[str] = "replies"
    # The titles of the menus: one for each label of `path`, and one for the unit.
    menus: ClassVar[tuple[str, ...]] = ("Experiment", "Model and condition", "Unit")
    plural: ClassVar[str] = "units"
    # The columns that tell one group from another.
    by: ClassVar[tuple[str, ...]] = Cell._fields
    # Where the user finds what the page does not hold.
    table: ClassVar[str] = "responses"
    # The most units of a group, turns of a unit, and characters of a reply.
    most_units, most_turns, longest_reply = 2000, 200, LONGEST_TEXT
    # About what a turn adds to the page, beside its text.
    turn_size = 150

    def __init__(self, run: RunTables, experiments: dict[str, Any]) -> None:
        self.run, self.experiments = run, experiments

    def replies(self) -> pd.DataFrame:
        """A row for each turn, in order. It has the columns `by`, and `unit`, `key`, `problem`,
        `warning` and `characters`. A column `notable` may mark further rows as worth reading,
        and a column `beside` may count characters that the kind shows beside them."""
        responses = self.run.responses
        own = responses[responses["experiment"].isin(self.experiments)]
        unit = own.groupby([*self.by, "unit"], sort=False, dropna=False).ngroup()
        return own.assign(order=unit).sort_values(["order", "turn"], kind="stable")

    def warnings(self, keys: pd.Series) -> pd.Series:
        """The column `warning`, for `replies` that come from a kind's own table."""
        flagged = self.run.responses.dropna(subset=["key", "warning"])
        return keys.map(dict(zip(flagged["key"], flagged["warning"], strict=True)))

    def rows(self, held: pd.DataFrame) -> list[TableRow]:
        """The replies that the page holds, with their texts."""
        return records(held if "text" in held else self.run.with_texts(held))

    def path(self, row: TableRow) -> list[str]:
        return [self.run.label(row["experiment"]), self.run.cell_label(row)]

    def order(self, row: TableRow) -> tuple[int, ...]:
        """Groups are listed as the config lists them."""
        name, cell = row["experiment"], (row["model"], row.get("condition", DEFAULT_CONDITION))
        cells = [(it.model, it.name) for it in self.experiments[name].cells()]
        return [*self.experiments].index(name), [*cells, cell].index(cell)

    def group(self, rows: list[TableRow]) -> Json:
        """A `note` stands under the menus."""
        return {"path": self.path(rows[0])}

    def unit(self, rows: list[TableRow]) -> Json:
        """`filters` are the entries of the menu "Show" under which it is listed."""
        found = {"With an invalid reply": "problem", "With a flagged reply": "warning"}
        return {
            "name": str(rows[0]["unit"]),
            "filters": [title for title, it in found.items() if any(row[it] for row in rows)],
            "turns": [
                {name: it for name, it in self.turn(row).items() if it not in (None, "", [])}
                for row in rows
            ],
            "more": rows[0]["turns"] - len(rows),
        }

    def turn(self, row: TableRow) -> Json:
        shown = ("turn", "speaker", "participant", "answer", "problem", "warning")
        return {name: row.get(name) for name in (*shown, "parents", "sent")} | {
            "text": both_ends(row["text"] or "", self.longest_reply),
            "options": row.get("options") and w.options(row["options"]),
            # The key sets a reply aside.
            "key": row["warning"] and row["key"],
        }

    def contents(self) -> Json | None:
        """None if there is no reply."""
        replies = self.replies()
        if replies.empty:
            return None
        held, total = self._sample(replies)
        rows = self.rows(held)
        self._number_parents(rows)
        sent = self._conversations(sorted(rows, key=lambda row: row["rank"]))
        groups = [
            self.group(own) | {"units": [self.unit(it) for it in grouped(own, "unit").values()]}
            for own in sorted(grouped(rows, *self.by).values(), key=lambda it: self.order(it[0]))
        ]
        shown = sum(len(group["units"]) for group in groups)
        return {"menus": self.menus, "groups": groups, "shown": shown, "total": total} | sent

    def _sample(self, replies: pd.DataFrame) -> tuple[pd.DataFrame, int]:
        """The same number of units from each group, as many as fit; and how many units there are.

        Each gets its `rank` in its group: first those with a flagged reply, and then a mix of
        plain units and notable ones, so that neither sort can crowd out the other.
        """
        invalid = replies["problem"].notna()
        facts = pd.DataFrame(
            {
                "group": replies.groupby([*self.by], sort=False).ngroup(),
                "flagged": replies["warning"].notna(),
                "notable": invalid | replies.get("notable", False),
                "size": replies["characters"].clip(upper=self.longest_reply) + self.turn_size,
            }
        )
        unit = replies.groupby([*self.by, "unit"], sort=False, dropna=False).ngroup()
        early = unit.groupby(unit).cumcount() < self.most_turns
        kept = early | (invalid & (invalid.groupby(unit).cumsum() <= self.most_turns))
        facts["size"] = facts["size"] * kept + replies.get("beside", 0)
        units = facts.groupby(unit).agg(
            {"group": "first", "flagged": "any", "notable": "any", "size": "sum"}
        )
        number = units.groupby(["group", "notable"]).cumcount() + 1
        place = number.where(units["notable"], number * NOTABLE_FOR_EACH_PLAIN) * ~units["flagged"]
        rank = place.groupby(units["group"]).rank(method="first")
        fitting = int((units["size"].groupby(rank).sum().cumsum() <= MOST_CHARACTERS).sum())
        replies = replies.assign(rank=unit.map(rank), turns=unit.map(unit.value_counts()))
        return replies[kept & (replies["rank"] <= min(self.most_units, max(1, fitting)))], len(
            units
        )

    def _number_parents(self, rows: list[TableRow]) -> None:
        """Each row's `parents` become the numbers of their turns."""
        for row in rows:
            row["parents"] = (row.get("parents") or "").split()
        responses = self.run.responses
        parents = responses[responses["key"].isin({key for row in rows for key in row["parents"]})]
        numbers = dict(zip(parents["key"].tolist(), parents["turn"].tolist(), strict=True))
        for row in rows:
            row["parents"] = [numbers.get(key, key[:8]) for key in row["parents"]]

    def _conversations(self, rows: Iterable[TableRow]) -> Json:
        """Gives each row the number of what it was `sent`, while there is room.

        Prompts repeat a template and earlier replies, so each line is held only once.
        """
        rows = [row for row in rows if row["key"]]
        wanted = {row["key"] for row in rows}
        by_key: dict[str, str] = {}
        for part in in_parts(self.run.tables, "prompts", ["key", "conversation"]):
            own = part[part["key"].isin(wanted)].dropna()
            by_key |= dict(zip(own["key"], own["conversation"], strict=True))
        lines: dict[str, int] = {}
        numbers: dict[str, int] = {}
        conversations, room = [], MOST_CHARACTERS
        for row in rows:
            sent = by_key.get(row["key"], "")
            if sent and sent not in numbers and room > 0:
                numbers[sent], messages = len(numbers), []
                for message in json.loads(sent):
                    own_lines = both_ends(message["content"]).split("\n")
                    room -= sum(len(it) for it in own_lines if it not in lines)
                    held = [lines.setdefault(it, len(lines)) for it in own_lines]
                    messages.append([message["role"], held])
                conversations.append(messages)
                room -= len(str(messages))
            row["sent"] = numbers.get(sent, -1) if sent else None
        return {"lines": list(lines), "conversations": conversations}
