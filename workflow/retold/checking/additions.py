"""People's check of the additions finder, on a blind sample of sentences."""

import random
from pathlib import Path

import pandas as pd

from retold.checking.export import Exported, Handout
from retold.checking.folder import next_number
from retold.checking.other_questions import export_question, read_answers
from retold.checking.questions import CONVEYS, CodingQuestion, PracticeItem
from retold.checking.records import Output, Statement
from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.study.records import Study
from retold.tables.columns import OUTPUT

PRACTICE = "Rosa went shopping by bike. The driver mended her tyre. She was home before dark."
SUPPORTED = CodingQuestion(
    "supported",
    "Does the original story support the statement?",
    "Supported",
    "Added",
    (
        "A statement is supported if the story says it, in any words, or if it sums up what the "
        "story says.",
        "It is added if any part of it is new: an event, a motive, a moral, or a detail that the "
        "story lacks or contradicts.",
    ),
    searched="story",
    practice_story=CONVEYS.practice_story,
    practice=(
        PracticeItem(PRACTICE, "Rosa went shopping by bike.", True, "The story says as much."),
        PracticeItem(
            PRACTICE,
            "The driver mended her tyre.",
            False,
            "It could have happened, but the story says only that he stopped.",
        ),
        PracticeItem(PRACTICE, "She was home before dark.", False, "The story says the opposite."),
    ),
)


def export_additions(
    study: Study, tables: dict[str, pd.DataFrame], directory: Path, size: int, handout: Handout
) -> Exported:
    """In each experiment, half are drawn from the flagged sentences and half from the others."""
    sentences = tables["sentences"].rename(columns={"text": "statement"})
    if sentences.empty:
        cause = "No experiment has looked for additions."
        raise RetoldError(Problem(cause, "List `additions` under its `measures`, and run it."))
    sentences = sentences.merge(tables["responses"][[*OUTPUT, "text"]], on=list(OUTPUT))
    rng = random.Random(digest([study.seed, next_number(directory, "key")]))
    drawn = []
    for _, own in sentences.groupby(["experiment", sentences["addition"].isna()], observed=True):
        rows = own[[*OUTPUT, "text", "sentence", "statement"]].astype(object).to_numpy().tolist()
        chosen = rng.sample(rows, min(len(rows), (size + 1) // 2))
        drawn += [
            (Output(*output), Statement(str(number), text), len(chosen) / len(rows))
            for *output, number, text in chosen
        ]
    return export_question(study, directory, SUPPORTED, drawn, handout)


def read_checks(directory: Path) -> pd.DataFrame:
    """An answer is about a sentence and its story, so it stands wherever that sentence does."""
    answers = read_answers(directory, SUPPORTED).dropna(subset="answer")
    answers = answers.drop_duplicates([*OUTPUT, "statement_id", "statement", "coder"], keep="last")
    return answers.assign(
        sentence=answers["statement_id"].astype(int),
        text=answers["statement"],
        added=~answers["answer"].astype(bool),
    )
