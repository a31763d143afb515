"""The first screen: what was found and what to do next, with no statistics."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from retold.report import wording as w
from retold.report.findings import CONCLUSIONS, Finding, doubts, qualifiers
from retold.report.lookups import having
from retold.report.registered import planned, stated_rows
from retold.report.run import Run
from retold.report.sentences import in_brief
from retold.tables.columns import TableRow

MOST_NAMED = 4
AFTER_THE_TOUR = (
    "Run these experiments at full size: `retold init full --preset local`, and then "
    "`retold run --directory full`. That takes several times as long.",
    "For a study of your own, start from `retold template events.xlsx --example`.",
)
# A command's words, and its first option.
COMMAND = re.compile(r"`(retold(?: [a-z]+)+)( --[a-z-]+)?[^`]*`")


@dataclass(frozen=True)
class Glance:
    """The results of one hypothesis that end in the same words."""

    row: TableRow
    # Blank if the hypothesis has one result.
    where: str
    text: str
    doubts: list[str]


def summary(run: Run) -> str:
    stated = stated_rows(run)
    if not stated:
        return "No hypothesis was tested." if not run.primary else "Every test is exploratory."
    parts = [
        tallied(rows, name.lower())
        for conclusion, name in CONCLUSIONS.items()
        if (rows := having(stated, conclusion=conclusion))
    ]
    if len(stated) == 1 and not run.rows("registered"):
        return f"One hypothesis was tested: {parts[0].replace('1 ', '')}."
    which = f"hypotheses as {planned(run)}" if run.rows("registered") else "stated hypotheses"
    return f"{w.counted(len(stated), 'test')} of {which}: {w.listed(parts)}."


def tallied(rows: list[TableRow], name: str) -> str:
    """Such as "3 not supported (2 provisional)"."""
    provisional = sum("provisional" in qualifiers(row) for row in rows)
    return f"{len(rows)} {name}" + (f" ({provisional} provisional)" if provisional else "")


def glances(run: Run, finding: Finding) -> Iterator[Glance]:
    alike: dict[tuple[object, ...], list[TableRow]] = {}
    for result in finding.results:
        row = result.row
        words = (result.verdict, *result.qualifiers, row["scope"], row["equivalence"])
        alike.setdefault((*words, row["simulated"]), []).append(row)
    for rows in alike.values():
        where = w.listed((f"“{run.cell_label(row)}”" for row in rows), MOST_NAMED)
        if len(rows) == len(finding.results) > MOST_NAMED:
            where = f"all {len(rows)} conditions"
        reasons = list(dict.fromkeys(filter(None, map(doubts, rows))))
        yield Glance(rows[0], where if finding.crossed else "", in_brief(run, rows), reasons)


def as_in_steps(text: str, steps: Sequence[str]) -> str:
    """Where a note names a command that is among the next steps, it gives that very command.

    The statistics write their notes one test at a time, and cannot know what the study needs.
    """
    advised = [it for step in steps for it in COMMAND.finditer(step) if it[2]]

    def same(found: re.Match[str]) -> str:
        alike = (it[0] for it in advised if it[1] == found[1] and found[2] in (None, it[2]))
        return next(alike, found[0])

    return text if text in steps else COMMAND.sub(same, text)


def next_steps(run: Run) -> list[str]:
    """A command stands between backticks."""
    if run.context.tour:
        return list(AFTER_THE_TOUR)
    steps = []
    if run.simulated and all(it.simulated or it.recorded for it in run.study.models.values()):
        steps.append(
            "Try a real model, since simulated replies only show that the study works. Name one "
            "under `models` in `config/config.yaml`; `retold plan` then says what it would cost."
        )
    if doubtful := len(run.doubtful):
        steps.append(
            f"Read the {w.counted(doubtful, 'doubtful reply', 'doubtful replies')}, listed under "
            "“Exclusions”. To set one aside, put its key and your reason in "
            "`resources/exclusions.csv`, and then `retold run`."
        )
    steps += [step for kind in run.kinds for step in kind.next_steps()]
    if run.primary and not run.context.registration:
        steps.append(
            "Before you collect data that should confirm a hypothesis, preregister it with "
            "`retold lock`."
        )
    if len(run.responses):
        steps.append(
            "To write this up, start from `results/exports/results.docx`. The methods, the "
            "supplement and the reporting checklist are beside it."
        )
    return list(dict.fromkeys(steps))
