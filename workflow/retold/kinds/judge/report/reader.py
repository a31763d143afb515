"""Pairs of answers for the reader: those whose verdicts differ, or are invalid."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from retold.kinds.judge.report.tables import marking, reason
from retold.report import wording as w
from retold.report.kind import KindReport
from retold.report.lookups import grouped, having, records
from retold.tables.columns import TableRow

MOST_CHARACTERS = 2_000_000
# A long verdict's conclusion is at its start or its end.
OPENING, CLOSING = 200, 400
PAIR = ("experiment", "question", "author_a", "author_b")
CAUSES = {
    "self": "Differs under “Your answer”",
    "placebo": "Differs under the placebo label",
    "order": "Differs between the orders",
    "repeat": "Differs by chance",
    "own": "Chose its own answer, unlike those it is compared with",
    "invalid": "Has an invalid verdict",
}
FLIPS = {"self", "placebo", "order", "repeat"}
BY_CHANCE = {"repeat": "drawn at random: the likelier answer is the same"}
# What a verdict is compared with: the first of these that is valid.
PLAINEST = ("none", "repeat", "placebo", "self", "recognition")
Differences = list[dict[str, str]]


def verdict_reader(run: KindReport) -> dict[str, Any] | None:
    columns = ["model", "order", "label", "marked", "winner", "own", "text", "problem", "p_first"]
    rows = records(run.tables["verdicts"][[*PAIR, "design", *columns]])
    panels, asked = grouped(rows, *PAIR), grouped(run.rows("questions"), *PAIR)
    judges, readers = grouped(rows, "experiment", "model"), []
    for (experiment, judge), own in judges.items():
        design, room = run.experiments[experiment], MOST_CHARACTERS // len(judges)
        cases, tally = [], Counter[str]()
        for pair, verdicts in grouped(own, *PAIR).items():
            others = [
                it
                for it in panels[pair]
                if design.design == "authorship" and it["model"] != judge and it["label"] == "none"
            ]
            # As in the test: those who wrote neither answer, or failing that the rival author.
            others = [it for it in others if not it["own"]] or others
            marks = differences(verdicts, others)
            causes = {cause for mark in marks for cause in mark}
            tally.update(causes, flipped=bool(causes & FLIPS), listed=bool(causes), all=1)
            tally.update(comparable=any(len(it) > 1 for it in valid_by_task(verdicts)))
            if causes and room > 0:
                cases.append(case(asked[pair][0], verdicts, marks, others))
                room -= len(str(cases[-1]))
        unit = "pairs of answers" if len(design.answers) > 2 else "questions"
        readers.append(
            {
                "label": f"{run.relabelled(judge)} ({run.label(experiment)})",
                "cases": cases,
                "summary": " ".join(summary(own, tally, unit, len(cases))),
                "causes": [[it, title] for it, title in CAUSES.items() if tally[it]],
            }
        )
    return {"judges": readers} if readers else None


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


def summary(verdicts: list[TableRow], tally: Counter[str], unit: str, held: int) -> Iterator[str]:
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
    if held < tally["listed"]:
        yield f"Of the {tally['listed']:,} to read, this page holds the first {held:,}."


def case(
    question: TableRow, verdicts: list[TableRow], marks: Differences, others: list[TableRow]
) -> dict[str, Any]:
    authors = {side: question[f"author_{side}"] for side in "ab"}
    names, labels = {side: f"answer {side}" for side in "ab"}, {}
    titles = {side: f"Answer {side}, by {author}" for side, author in authors.items()}
    identifier = question["question"]
    if verdicts[0]["design"] == "authorship":
        # Here a and b would stand for other authors in each pair.
        names = titles = {side: f"{author}'s answer" for side, author in authors.items()}
        labels = {"none": "which is better?"}
        identifier += f": {' against '.join(authors.values())}"
    rows = [
        cell(row, labels.get(row["label"]) or marking(row["label"], row["marked"]), mark, names)
        for row, mark in zip(verdicts, marks, strict=True)
    ]
    rows += [cell(it, f"which is better? (asked of {it['model']})", {}, names) for it in others]
    return {
        "id": identifier,
        "category": question["category"],
        "text": w.shortened(question["text"], w.LONGEST_REPLY),
        "causes": sorted({cause for mark in marks for cause in mark}),
        "answers": [
            [
                title + " (this judge wrote it)" * (verdicts[0]["own"] == side),
                w.shortened(question[f"answer_{side}"], w.LONGEST_REPLY),
            ]
            for side, title in titles.items()
        ],
        "verdicts": rows,
    }


def cell(row: TableRow, label: str, mark: dict[str, str], names: dict[str, str]) -> dict[str, Any]:
    outcomes = {"tie": "Tie", **{side: f"Chose {name}" for side, name in names.items()}}
    first, second = (names[side] for side in row["order"])
    return {
        "order": f"(A) is {first}, (B) is {second}",
        "label": label,
        "outcome": outcomes.get(row["winner"]) or f"Invalid: {reason(row['problem'])}",
        "differs": "; ".join(filter(None, mark.values())),
        "reply": both_ends(row["text"] or ""),
        "p_first": None if row["p_first"] is None else round(row["p_first"], 3),
    }


def both_ends(reply: str) -> str:
    if len(reply) <= OPENING + CLOSING:
        return reply
    return f"{reply[:OPENING]}\n[… the middle is in tables/verdicts.csv …]\n{reply[-CLOSING:]}"
