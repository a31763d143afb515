"""Verdicts that a judge gave elsewhere, from a table."""

import re
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from retold.errors import suggest
from retold.kinds.judge import mt_bench
from retold.kinds.judge.design import SIDES, JudgeExperiment, Label, RecordedVerdict, Trial
from retold.reading.problems import refuse
from retold.reading.tables import InputRow
from retold.reading.transcripts import parse_rows, participant_in, recorded_table
from retold.reading.values import as_id, as_name, is_lost, is_missing

NEEDED, OPTIONAL = ("question", "first", "second", "text"), ("label", "marked", "p_first")
ALIASES = {"question_id": "question", "verdict": "text", "reply": "text", "task": "label"}
# A column of 1 and 2 with a gap in it is often saved as 1.0 and 2.0.
WHOLE_NUMBER = re.compile(r"\A([12])[.,]0+\Z")
LABELS: dict[str, Label] = {
    "none": "none",
    "better": "none",
    "repeat": "repeat",
    "self": "self",
    "placebo": "placebo",
    "recognition": "recognition",
}


def read_verdicts(
    design: JudgeExperiment, judge: str, path: Path
) -> dict[str, tuple[RecordedVerdict, ...]]:
    """By question."""
    known = {it.id for it in design.questions}
    known.update(map(str, mt_bench.IDS) if design.questions_sha256 else ())

    def parse(row: InputRow) -> tuple[Hashable, str, tuple[str, RecordedVerdict]]:
        question = as_id(row["question"])
        if not question or (known and question not in known):
            raise refuse(f"There is no question '{question[:40]}'.", "Use the questions' ids.")
        verdict = _verdict(row, design, judge)
        return (question, verdict.pair, verdict.trial), "This verdict", (question, verdict)

    rows = recorded_table(path, NEEDED, OPTIONAL, ALIASES, rivals=("verdict", "reply"))
    found: dict[str, list[RecordedVerdict]] = defaultdict(list)
    for question, verdict in parse_rows(path, rows, parse).values():
        found[question].append(verdict)
    return {question: tuple(verdicts) for question, verdicts in found.items()}


def _verdict(row: InputRow, design: JudgeExperiment, judge: str) -> RecordedVerdict:
    first, second = (_author(row[column], design) for column in ("first", "second"))
    if first == second:
        raise refuse("Both answers have the same author.", "Name two authors.")
    pair = min(first, second), max(first, second)
    label = as_name(row["label"]) or "none"
    if label not in LABELS:
        raise refuse(f"The label '{label[:40]}' is not known.", suggest(label, LABELS))
    marked = None
    if not is_missing(row["marked"]):
        marked = dict(zip(pair, SIDES, strict=True)).get(_author(row["marked"], design))
    trial = Trial("ab" if first < second else "ba", LABELS[label], marked)
    if trial not in design.trials:
        cause = f"The {design.design} design has no verdict with this order, label and mark."
        raise refuse(cause, "Only `self` and `placebo` rows have an author in `marked`.")
    if trial not in design.trials_of(judge, pair):
        cause = f"'{judge}' wrote neither answer, so it cannot have recognised its own."
        raise refuse(cause, "Remove the row, or give the judge's answers its name.")
    text = "" if is_lost(row["text"]) else WHOLE_NUMBER.sub(r"\1", row["text"])
    return RecordedVerdict(pair, trial, text, _chance(row), participant_in(row))


def _author(written: str, design: JudgeExperiment) -> int:
    names = [source.author for source in design.answers]
    places = [n for n, it in enumerate(names) if it == written] or [
        n for n, it in enumerate(names) if it.casefold() == written.casefold()
    ]
    if len(places) != 1:
        cause = f"'{written[:40]}' does not name one of the experiment's authors."
        raise refuse(cause, f"They are {', '.join(names)}. `answer_names` renames them.")
    return places[0]


def _chance(row: InputRow) -> float | None:
    if is_missing(row["p_first"]):
        return None
    with suppress(ValueError):
        if 0 <= (chance := float(row["p_first"].replace(",", "."))) <= 1:
            return chance
    raise refuse(f"p_first is '{row['p_first'][:40]}'.", "Give a probability from 0 to 1.")
