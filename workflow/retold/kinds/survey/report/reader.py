"""The reader's unit in a survey is an item, with the conversations that each version got. Where
all items were asked in one conversation, it is that conversation."""

from functools import cached_property
from typing import ClassVar

import pandas as pd

from retold.kinds.survey.design import FIRST, SurveyExperiment, Wording
from retold.report.lookups import grouped
from retold.report.reader import Json, Reader, both_ends
from retold.study.templates import fill
from retold.tables.columns import TableRow

MOST_CONVERSATIONS = 12
USED = ("item", "repeat", "turn", "measure", "participant", "order", "value", "correct")


def wording_text(wording: Wording, design: SurveyExperiment) -> str:
    """With its options under the sheet's labels."""
    labels = design.labels_of(wording)
    options = [f"{label}. {it}" for label, it in zip(labels, wording.options, strict=False)]
    if "{options}" in wording.text and labels:
        return wording.text.replace("{options}", "\n".join(options) or " or ".join(labels))
    return "\n".join((wording.text, *options))


class AnswerReader(Reader):
    section, table, plural = "answers", "answers", "items"
    menus: ClassVar = ("Experiment", "Model and condition", "Item or conversation")
    most_turns, longest_reply = 10_000, 600
    experiments: dict[str, SurveyExperiment]

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        """Of each experiment's wordings, in order."""
        return {
            name: [both_ends(wording_text(it, design)) for it in design.wordings]
            for name, design in self.experiments.items()
        }

    def replies(self) -> pd.DataFrame:
        answers, parts = self.run.tables["answers"], []
        for name, design in self.experiments.items():
            if (own := answers[answers["experiment"] == name]).empty:
                continue
            own = self._by_reply(own, design)
            is_whole = own["order"].notna()
            for part in (self._in_order(own[is_whole]), self._like_ones_once(own[~is_whole])):
                sizes = part["wording"].map(dict(enumerate(map(len, self.texts[name]))))
                parts.append(part.assign(beside=sizes * ~part["place"].duplicated()))
        if not parts:
            return pd.DataFrame()
        shown = pd.concat([it for it in parts if len(it)], ignore_index=True)
        return shown.assign(characters=shown["text"].fillna("").str.len())

    def _by_reply(self, answers: pd.DataFrame, design: SurveyExperiment) -> pd.DataFrame:
        """A row for each reply, with all its values, and the number of its `wording`."""
        levels = [(it.item, *map(it.level, design.factors)) for it in design.wordings]
        named = pd.MultiIndex.from_frame(answers[["item", *design.factors]])
        rows = answers[[*self.by, *USED, "problem", "text", "key"]].assign(
            wording=pd.MultiIndex.from_tuples(levels).get_indexer(named),
            step=pd.Index(design.turns).get_indexer(pd.Index(answers["turn"])),
            warning=self.warnings(answers["key"]),
        )
        asking = [*self.by, "wording", "repeat", "participant", "order"]
        rows["thread"] = rows.groupby(asking, sort=False, dropna=False).ngroup()
        rows["place"] = rows.groupby([*self.by, "wording"], sort=False).ngroup()
        if not any(it.parts for it in design.turns.values()):
            return rows
        label = (rows["measure"].astype("str") + ": ").fillna("")
        rows = rows.assign(
            value=label + rows["value"], problem=label + rows["problem"].astype("str")
        )
        # A person's values each had a cell of their own.
        reply = ["thread", "step", "text"]
        for name in ("value", "problem"):
            joined = (
                (rows[name] + "; ").fillna("").groupby([rows[it] for it in reply], dropna=False)
            )
            rows[name] = joined.transform("sum").str.removesuffix("; ").replace("", None)
        return rows.drop_duplicates(reply)

    def _in_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        called = self.run.responses.dropna(subset="key")
        units = dict(zip(called["key"], called["unit"], strict=True)) if len(rows) else {}
        rows = rows.dropna(subset="key").assign(
            unit=lambda it: it["key"].map(units), times=1, asked=1
        )
        return rows.sort_values(["repeat", "order", "step"], kind="stable")

    def _like_ones_once(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each with its count. Those with an invalid or a flagged reply come first."""
        said = rows[["step", "value", "problem", "warning", "text"]]
        facts = rows[["thread", "place"]].assign(
            like=pd.util.hash_pandas_object(said, index=False),
            plain=rows["problem"].isna() & rows["warning"].isna(),
        )
        threads = facts.groupby("thread").agg({"place": "first", "like": "sum", "plain": "all"})
        threads["asked"] = threads.groupby("place")["like"].transform("size")
        threads["times"] = threads.groupby(["place", "like"])["like"].transform("size")
        order = threads.sort_values(["place", "plain", "times"], ascending=[True, True, False])
        shown = order.drop_duplicates(["place", "like"]).groupby("place").head(MOST_CONVERSATIONS)
        held = shown[["asked", "times"]].reset_index().merge(rows, on="thread")
        held = held.assign(number=held.groupby("thread", sort=False).ngroup(), unit=held["item"])
        return held.sort_values(["number", "step"], kind="stable")

    def unit(self, rows: list[TableRow]) -> Json:
        if rows[0]["order"]:
            return super().unit(rows)
        name = rows[0]["experiment"]
        versions = [
            {
                "name": (wording := self.experiments[name].wordings[at]).version
                * wording.is_version,
                "wording": at,
                "text": self.texts[name][at],
                "more": own[0]["asked"] - sum({it["thread"]: it["times"] for it in own}.values()),
            }
            for (at,), own in grouped(rows, "wording").items()
        ]
        return super().unit(rows) | {"versions": versions}

    def turn(self, row: TableRow) -> Json:
        design, at = self.experiments[row["experiment"]], row["wording"]
        wording, answer = design.wordings[at], row["value"]
        options = dict(zip(design.labels_of(wording), wording.options, strict=False))
        if answer in options and design.answers_item(row["turn"]):
            answer = f"{options[answer]}, option {answer} of the sheet"
        if row["correct"] is not None:
            answer += " (right)" if row["correct"] else " (wrong)"
        said = self.texts[row["experiment"]][at] if row["order"] else ""
        if row["turn"] != FIRST:
            said = both_ends(fill(design.then[row["step"] - 1].say, **dict(wording.fills)))
        own = {it: row[it] for it in ("wording", "thread", "times")}
        own |= {"answer": answer, "said": said, "turn": None, "participant": None}
        return super().turn(row) | own
