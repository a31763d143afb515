"""Who read each answer, what people read in their sample, and how often each code was given."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from retold.checking.records import NO_ANSWER
from retold.checking.replies import USABLE
from retold.collecting.rows import Response
from retold.kinds.survey.codebook.design import RULES
from retold.kinds.survey.codebook.readings import is_readable, task_finder
from retold.kinds.survey.design import SurveyExperiment
from retold.statistics.frames import flags, records, split
from retold.tables.columns import CELL, TableRow

# A person's reading of an open answer that fits no code. It is an answer, and counts for none.
NO_CODE = "(no code fits)"


class Readers:
    def __init__(self, experiments: Mapping[str, SurveyExperiment], checks: pd.DataFrame) -> None:
        """`checks` is the table `reply_checks`."""
        self._task_for = task_finder(experiments)
        standing = [it for it in records(checks) if it["stands"] and it["asked"] != USABLE]
        self._checks = {tuple(it[name] for name in (*CELL, "unit", "turn")): it for it in standing}

    def columns(self, reply: Response) -> dict[str, Any]:
        """For the row of a reply with a lone value. Its weight needs the whole table."""
        if not reply.options or not is_readable(reply, is_open=not reply.problem):
            return {}
        own = {"read_by": reply.details.get("read_by", RULES)}
        place = reply.experiment, reply.model, reply.condition, reply.unit, reply.turn
        if not (check := self._checks.get(place)):
            return own
        task = self._task_for(reply)
        person = NO_CODE if task.answer.form == "codebook" else NO_ANSWER
        if pd.notna(check["person"]):
            person = task.columns(check["person"])["value"]
        return own | {"person_value": person, "person_sample": check["sample"]}


def code_counts(
    experiments: Mapping[str, SurveyExperiment], answers: pd.DataFrame
) -> Iterator[TableRow]:
    coded = answers["experiment"].isin([name for name, it in experiments.items() if it.open_turns])
    for place, own in split(answers[coded & answers["read_by"].notna()], *CELL, "turn"):
        design, checked, weight = (
            experiments[place[0]],
            own["person_value"].notna(),
            own["person_weight"],
        )
        for code in design.turns[place[-1]].labels if place[-1] in design.open_turns else ():
            coder, person = flags(own["value"] == code), flags(own["person_value"] == code)
            count = (coder + weight * (1.0 * person - coder)).sum(skipna=False)
            yield dict(zip((*CELL, "turn"), place, strict=True)) | {
                "code": code,
                "replies": len(own),
                "by_coder": coder.sum(),
                "checked": checked.sum(),
                "checked_by_coder": (coder & checked).sum(),
                "checked_by_people": person.sum(),
                "checked_by_both": (coder & person).sum(),
                "corrected": np.clip(count, 0, len(own)),
                "simulated": own["simulated"].any(),
            }
