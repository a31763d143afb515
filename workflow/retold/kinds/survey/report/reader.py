"""The reader's unit in a survey is an item: each version's text beside the replies that it got."""

from functools import cached_property
from typing import ClassVar

import pandas as pd

from retold.report.lookups import grouped
from retold.report.reader import Json, Reader, both_ends
from retold.tables.columns import TableRow

MOST_REPLIES = 12


class AnswerReader(Reader):
    section, table, plural = "answers", "answers", "items"
    menus: ClassVar = ("Experiment", "Model and condition", "Item")
    most_turns, longest_reply = 10_000, 600

    @cached_property
    def texts(self) -> dict[tuple[str, ...], str]:
        return {
            (name, it.item, it.version): both_ends("\n".join((it.text, *it.options)))
            for name, design in self.experiments.items()
            for it in design.wordings
        }

    def replies(self) -> pd.DataFrame:
        """Like replies are shown once, with their count. Invalid and flagged ones come first."""
        answers, version = self.run.tables["answers"], [*self.by, "item", "version"]
        answers = answers[answers["experiment"].isin(self.experiments)]
        answers = answers.assign(warning=self.warnings(answers["key"]), times=1)
        answers["asked"] = answers.groupby(version)["times"].transform("sum")
        answers["place"] = answers.groupby(version, sort=False).ngroup()
        like = ["place", "value", "problem", "warning", "text"]
        answers["times"] = answers.groupby(like, dropna=False)["times"].transform("sum")
        answers["plain"] = answers["problem"].isna() & answers["warning"].isna()
        order = answers.sort_values(["place", "plain", "times"], ascending=[True, True, False])
        shown = order.drop_duplicates(like).groupby("place").head(MOST_REPLIES)
        places = zip(shown["experiment"], shown["item"], shown["version"], strict=True)
        return shown.assign(
            unit=shown["item"],
            answer=shown["value"],
            characters=shown["text"].fillna("").str.len(),
            beside=~shown["place"].duplicated() * [len(self.texts[it]) for it in places],
        )

    def unit(self, rows: list[TableRow]) -> Json:
        versions = [
            {
                "name": place[-1],
                "text": self.texts[place],
                "more": own[0]["asked"] - sum(row["times"] for row in own),
            }
            for place, own in grouped(rows, "experiment", "item", "version").items()
        ]
        return super().unit(rows) | {"versions": versions}

    def turn(self, row: TableRow) -> Json:
        own = {"version": row["version"], "times": row["times"], "participant": None}
        return super().turn(row) | own
