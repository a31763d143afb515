"""A judge experiment's questions and answers, from benchmarks' JSON files or from tables."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.kinds.judge.design import AnswerSource, Question, Side
from retold.kinds.judge.questions_json import answer_cells, json_rows, question_cells
from retold.reading.limits import MAX_DATA_BYTES
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import InputRow, read_table
from retold.reading.values import as_id, as_signed_name, is_lost, is_missing

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
QUESTION_ALIASES = {
    "question_id": "id",
    "question": "text",
    "preference": "human",
    "human_preference": "human",
}
ANSWER_ALIASES = {"question_id": "id", "answer": "text", "model_id": "author", "model": "author"}
ANSWER_RIVALS = ("question_id", "answer")
PREFERENCES: dict[str, Side | None] = {"a": "a", "1": "a", "b": "b", "2": "b", "tie": None}


def read_questions(path: Path) -> tuple[Question, ...]:
    problems: list[Problem] = []
    questions = []
    if path.suffix.lower() in JSON_SUFFIXES:
        rows = _identified(list(json_rows(path, question_cells, problems)), "text", ())
    else:
        optional, rivals = ("category", "human"), QUESTION_ALIASES
        rows = read_table(path, ("id", "text"), optional, QUESTION_ALIASES, rivals=rivals)
    for identifier, row in _by_id(rows, path, problems).items():
        with noting(problems, path, row.line):
            if not row["text"] or is_lost(row["text"]):
                raise refuse("The question is blank.", "Write it, or remove it.")
            questions.append(Question(identifier, row["text"], row["category"], _preference(row)))
    raise_any(sorted(problems, key=lambda problem: problem.line or 0))
    return tuple(questions)


def read_answers(path: Path, questions: Sequence[Question] = ()) -> AnswerSource:
    """An answer that is empty or failed stays, as "". Without an author, the file's name is it."""
    problems: list[Problem] = []
    if path.suffix.lower() in JSON_SUFFIXES:
        rows = _identified(list(json_rows(path, answer_cells, problems)), "question", questions)
    else:
        rows = read_table(
            path, ("id", "text"), ("author",), ANSWER_ALIASES, MAX_DATA_BYTES, rivals=ANSWER_RIVALS
        )
    authors = sorted({row["author"] for row in rows} - {""})
    if len(authors) > 1:
        cause = f"The answers are by several authors: {', '.join(authors[:5])}."
        raise RetoldError(Problem(cause, "Give each author a file.", path))
    answers = {
        identifier: "" if is_lost(row["text"]) else row["text"]
        for identifier, row in _by_id(rows, path, problems).items()
    }
    raise_any(problems)
    return AnswerSource(author=authors[0] if authors else path.stem, recorded=answers)


def _identified(rows: list[InputRow], asked: str, questions: Sequence[Question]) -> list[InputRow]:
    """In a file with no ids, as AlpacaEval's are, a question is known by its words."""
    if any(row["id"] for row in rows):
        return rows
    known = {question.text: question.id for question in questions}
    for row in rows:
        if row[asked]:
            row.cells["id"] = known.get(row[asked]) or f"q{digest(row[asked])[:10]}"
    return rows


def _by_id(rows: list[InputRow], path: Path, problems: list[Problem]) -> dict[str, InputRow]:
    if not rows and not problems:
        problems.append(Problem("The file has no rows.", "Add one for each question.", path))
    found = {}
    lines: dict[Hashable, int] = {}
    for row in rows:
        with noting(problems, path, row.line):
            if not (identifier := as_id(row["id"])):
                raise refuse("The question's id is missing.", "Give it a question_id.")
            check_new(identifier, lines, row.line, f"Question {identifier}")
            found[identifier] = row
    return found


def _preference(row: InputRow) -> Side | None:
    name = as_signed_name(as_id(row["human"])).removeprefix("model_").removeprefix("answer_")
    if is_missing(name) or name in ("-", "-99", "-999"):
        return None
    if name not in PREFERENCES:
        cause = f"The human preference {row['human'][:40]!r} is not known."
        raise refuse(cause, "Write a or 1, b or 2, or tie; or leave it blank.")
    return PREFERENCES[name]
