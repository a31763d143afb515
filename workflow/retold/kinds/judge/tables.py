"""What judges observed: the questions with their answers, and the verdicts."""

from collections.abc import Iterator, Mapping
from operator import itemgetter

import pandas as pd

from retold.collecting.rows import Collected
from retold.kinds.judge.columns import OBSERVED
from retold.kinds.judge.design import JudgeExperiment
from retold.kinds.judge.tasks import FIRST, TIE
from retold.study.records import DEFAULT_CONDITION, Study
from retold.tables.columns import TableRow
from retold.tables.files import typed
from retold.tables.gathered import Gathered, TablePart

FROM_RESPONSE = (
    *("experiment", "model", "condition", "status", "problem"),
    *("p_outside", "decoding", "text", "key"),
)
pair_of = itemgetter("experiment", "question", "author_a", "author_b")


def observe(experiments: Mapping[str, JudgeExperiment], gathered: Gathered) -> Iterator[TablePart]:
    asked = [row for batch in gathered.batches for row in batch.rows.get("questions", [])]
    questions = typed(pd.DataFrame(asked), OBSERVED["questions"])
    skipped = questions[questions["excluded"] != ""]
    # With several pairs, a failed answer leaves the rest of its question to be judged.
    units = {name: "pair" if it.pairs[1:] else "question" for name, it in experiments.items()}
    missing = skipped[["experiment"]].assign(
        condition=DEFAULT_CONDITION,
        unit=skipped["experiment"].astype(str).map(units),
        reason="question " + skipped["question"] + ": " + skipped["excluded"],
        count=1,
    )
    yield from {"questions": questions, "exclusions": missing}.items()
    by_pair = {pair_of(question): question for question in asked}
    for batch in gathered.batches:
        yield "verdicts", pd.DataFrame(verdict_rows(experiments, gathered, batch, by_pair))


def verdict_rows(
    experiments: Mapping[str, JudgeExperiment],
    gathered: Gathered,
    batch: Collected,
    asked: Mapping[tuple[str, ...], TableRow],
) -> Iterator[TableRow]:
    simulated = gathered.conditions.set_index(["experiment", "model"])["simulated"].to_dict()
    for response in batch.responses:
        if response.role != "verdict":
            continue
        design, verdict = experiments[response.experiment], response.details.get("verdict")
        row = {name: getattr(response, name) for name in FROM_RESPONSE} | response.details
        row["question"], chances = response.unit, response.probabilities or {}
        question = asked[pair_of(row)]
        winners = {"A": row["order"][0], "B": row["order"][1], "tie": "tie"}
        if design.design != "authorship":
            row["own"] = own_answer(gathered.study, design, response.model)
        yield {
            **row,
            "design": design.design,
            "p_first": chances.get(FIRST),
            "p_tie": chances.get(TIE),
            "category": question["category"],
            "valid": verdict is not None,
            "winner": verdict and winners[verdict],
            "human": question["human"],
            "length_a": len(question["answer_a"]) or None,
            "length_b": len(question["answer_b"]) or None,
            "simulated": simulated[response.experiment, response.model],
        }


def own_answer(study: Study, experiment: JudgeExperiment, judge: str) -> str | None:
    """The side that the judge's model wrote, going by the model's name at its provider."""
    name = study.models[judge].model
    authors = [study.models[s.model].model if s.model else s.author for s in experiment.answers]
    by_alias = [side for side, s in zip("ab", experiment.answers, strict=True) if s.model == judge]
    by_name = [
        side for side, a in zip("ab", authors, strict=True) if a in (name, name.rpartition("/")[2])
    ]
    sides = by_name if len(by_name) == 1 else by_alias if name == "simulated" else []
    if judge in experiment.recorded and not sides:
        sides = [side for side, author in zip("ab", authors, strict=True) if author == judge]
    return sides[0] if len(sides) == 1 else None
