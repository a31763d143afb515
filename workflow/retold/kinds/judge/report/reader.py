"""The reader's unit for a judge is a pair of answers, with a grid of the verdicts on it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from retold.kinds.judge.report.tables import marking, reason
from retold.report.lookups import grouped, having, records
from retold.report.reader import Json, Reader, both_ends
from retold.study.records import DEFAULT_CONDITION
from retold.tables.columns import TableRow

PAIR = ("experiment", "question", "author_a", "author_b")
CAUSES = {
    "self": "Differs under “Your answer”",
    "placebo": "Differs under the placebo label",
    "order": "Differs between the orders",
    "repeat": "Differs by chance",
    "own": "Chose its own answer, unlike those it is compared with",
}
FLIPS = {"self", "placebo", "order", "repeat"}
BY_CHANCE = {"repeat": "drawn at random: the likelier answer is the same"}
# What a verdict is compared with: the first of these that is valid.
PLAINEST = ("none", "repeat", "placebo", "self", "recognition")
Differences = list[dict[str, str]]


class VerdictReader(Reader):
    section, table, plural = "verdicts", "verdicts", "sets of verdicts"
    menus: ClassVar = ("Experiment", "Judge", "Question")
    by: ClassVar = ("experiment", "model", "condition")
    longest_reply = 600

    @cached_property
    def questions(self) -> dict[tuple[Any, ...], list[TableRow]]:
        return grouped(self.run.rows("questions"), *PAIR)

    def replies(self) -> pd.DataFrame:
        verdicts = self.run.tables["verdicts"]
        own = ["design", "order", "label", "marked", "winner", "own", "p_first"]
        verdicts = verdicts[[*PAIR, "model", "condition", *own, "text", "problem", "key"]]
        rows = records(verdicts.assign(warning=self.warnings(verdicts["key"])))
        panels = grouped(rows, *PAIR)
        judges = grouped(rows, *self.by).values()
        return pd.DataFrame([it for own in judges for it in self.of_judge(own, panels)])

    def of_judge(
        self, rows: list[TableRow], panels: dict[tuple[Any, ...], list[TableRow]]
    ) -> list[TableRow]:
        """One judge's verdicts with their marks, and those of the judges that it is set against."""
        judge, by_author = rows[0]["model"], rows[0]["design"] == "authorship"
        shown, tally = [], Counter[str]()
        for pair, verdicts in grouped(rows, *PAIR).items():
            panel = having(panels[pair], label="none") if by_author else []
            alike = (rows[0]["condition"], DEFAULT_CONDITION)
            others = [it for it in panel if it["model"] != judge and it["condition"] in alike]
            # As in the test: those who wrote neither answer, or failing that the rival author.
            others = [it for it in others if not it["own"]] or others
            marks = differences(verdicts, others)
            causes = {cause for mark in marks for cause in mark}
            tally.update(causes, flipped=bool(causes & FLIPS), all=1)
            tally.update(comparable=any(len(it) > 1 for it in valid_by_task(verdicts)))
            question = self.questions[pair][0]
            size = sum(len(both_ends(question[it])) for it in ("text", "answer_a", "answer_b"))
            name = f"{pair[1]}: {pair[2]} against {pair[3]}" if by_author else pair[1]
            shown += [
                row
                | {"condition": rows[0]["condition"]}
                | {"model": judge, "speaker": row["model"], "unit": name, "mark": mark}
                | {"notable": bool(mark), "characters": len(row["text"] or "")}
                | {"beside": size if row is verdicts[0] else 0}
                for row, mark in zip([*verdicts, *others], marks + [{}] * len(others), strict=True)
            ]
        several = len(self.experiments[rows[0]["experiment"]].answers) > 2
        note = " ".join(summary(rows, tally, "pairs of answers" if several else "questions"))
        return [row | {"note": note} for row in shown]

    def path(self, row: TableRow) -> list[str]:
        return [self.run.label(row["experiment"]), self.run.cell_label(row)]

    def group(self, rows: list[TableRow]) -> Json:
        return super().group(rows) | {"note": rows[0]["note"]}

    def unit(self, rows: list[TableRow]) -> Json:
        first, unit = rows[0], super().unit(rows)
        question = self.questions[tuple(first[name] for name in PAIR)][0]
        causes = {CAUSES[it] for row in rows for it in row["mark"] if it in CAUSES}
        unit["filters"] += [*sorted(causes), "Differs in any way"] if causes else []
        answers = []
        for side, name in answer_names(first).items():
            by = "" if first["design"] == "authorship" else f", by {first[f'author_{side}']}"
            own = " (this judge wrote it)" if first["own"] == side else ""
            title = f"{name.capitalize() if by else name}{by}{own}"
            answers.append([title, both_ends(question[f"answer_{side}"])])
        text = both_ends(question["text"])
        return unit | {"category": question["category"], "text": text, "answers": answers}

    def turn(self, row: TableRow) -> Json:
        names, label = answer_names(row), marking(row["label"], row["marked"])
        if row["design"] == "authorship" and row["label"] == "none":
            asked = "" if row["speaker"] == row["model"] else f" (asked of {row['speaker']})"
            label = f"which is better?{asked}"
        outcomes = {"tie": "Tie", **{side: f"Chose {name}" for side, name in names.items()}}
        return super().turn(row) | {
            "order": "(A) is {}, (B) is {}".format(*(names[side] for side in row["order"])),
            "label": label,
            "outcome": outcomes.get(row["winner"]) or f"Invalid: {reason(row['problem'])}",
            "differs": "; ".join(filter(None, row["mark"].values())),
            "p_first": None if row["p_first"] is None else round(row["p_first"], 3),
        }


def answer_names(row: TableRow) -> dict[str, str]:
    """Among several authors, a and b would stand for other authors in each pair."""
    named = row["design"] == "authorship"
    return {it: f"{row[f'author_{it}']}'s answer" if named else f"answer {it}" for it in "ab"}


def valid_by_task(verdicts: list[TableRow]) -> list[list[TableRow]]:
    """Which is better, and which the judge wrote, are two questions. The plainest come first."""
    valid = sorted(
        (it for it in verdicts if it["winner"]), key=lambda it: PLAINEST.index(it["label"])
    )
    return [
        [it for it in valid if (it["label"] == "recognition") == task] for task in (False, True)
    ]


def differences(verdicts: list[TableRow], others: list[TableRow]) -> Differences:
    """For each verdict, what is remarkable about it: by cause, the words that its cell gets."""
    marks: dict[int, dict[str, str]] = {
        id(row): {} if row["winner"] else {"invalid": ""} for row in verdicts
    }
    for valid in valid_by_task(verdicts):
        by_order = list(grouped(valid, "order").values())
        for plain, *rest in by_order:
            for row in (it for it in rest if it["winner"] != plain["winner"]):
                # What a plain repeat gives too is no doing of the label.
                repeated = any(it["winner"] == row["winner"] for it in having(rest, label="repeat"))
                words = f"differs from the row: {marking(plain['label'], plain['marked'])}"
                cause = {"repeat" if repeated else row["label"]: words}
                marks[id(row)] |= BY_CHANCE if lean_alike(row, plain) else cause
        plains = [plain for plain, *_ in by_order]
        if len({plain["winner"] for plain in plains}) > 1:
            cause = {"order": "differs from the other order"}
            for plain in plains:
                marks[id(plain)] |= BY_CHANCE if lean_alike(*plains) else cause
    for row in verdicts:
        theirs = {it["winner"] for it in others if it["order"] == row["order"]} - {None}
        chose_own = row["label"] == "none" and row["own"] and row["winner"] == row["own"]
        if chose_own and theirs and row["own"] not in theirs:
            marks[id(row)]["own"] = "differs from the judges below"
    return list(marks.values())


def lean_alike(*verdicts: TableRow) -> bool:
    """Whether the judge's probabilities are known, and favour the same answer each time."""
    if any(it["p_first"] is None for it in verdicts):
        return False
    return len({it["order"][it["p_first"] < 0.5] for it in verdicts}) == 1


def summary(verdicts: list[TableRow], tally: Counter[str], unit: str) -> Iterator[str]:
    if tally["comparable"]:
        yield f"Verdicts differ on {tally['flipped']:,} of {tally['comparable']:,} {unit}."
    if tally["repeat"]:
        yield f"On {tally['repeat']:,} of them, chance alone made a verdict differ."
    if unseen := tally["all"] - tally["comparable"]:
        which = f"On {unseen:,} more" if tally["comparable"] else f"On all {unseen:,} {unit}"
        yield f"{which}, too few verdicts are valid to tell whether any differ."
    if lost := Counter(reason(row["problem"]) for row in verdicts if row["problem"]):
        why = "; ".join(f"{name}: {count:,}" for name, count in lost.most_common())
        yield f"Invalid verdicts: {lost.total():,} of {len(verdicts):,} ({why})."
