"""A judge compares two answers, in each of the ways that its design asks for."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from retold.answers.forms import Verdict
from retold.calls.records import Identity, ReplySource
from retold.calls.running import Unit, together
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response, combined
from retold.collecting.turns import Turns
from retold.kinds.judge import mt_bench
from retold.kinds.judge.design import SIDES, JudgeExperiment, Pair, Question, Side, Trial, cell_of
from retold.kinds.judge.tasks import FIRST, SECOND, AnswerTask, VerdictTask
from retold.paths import MT_BENCH_QUESTIONS
from retold.reading.transcripts import RecordedRow
from retold.study.records import Condition, Model, Study
from retold.study.templates import SELF_LABEL, fill

OTHER_LABEL = "(The other model)"
UNWANTED_TIE = "a tie, which was not offered"


class JudgeWork(NamedTuple):
    experiment: str
    design: JudgeExperiment
    models: dict[str, Model]


class Answer(NamedTuple):
    text: str
    # Why it cannot be judged.
    fault: str | None = None
    response: Response | None = None


class Comparison(NamedTuple):
    question: Question
    pair: Pair
    answers: dict[Side, str]
    # The answers that were drawn.
    parents: list[Response]


def works(name: str, design: JudgeExperiment, study: Study) -> Iterator[Work]:
    answers = sum(source.model is not None for source in design.answers)
    verdicts = sum(
        len(design.trials_in(it, pair)) for it in design.cells() for pair in design.pairs
    )
    questions = len(design.questions or mt_bench.IDS)
    yield Work(f"judge-{name}", name, design.with_tests({}), answers + verdicts, questions)


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    design = work.design
    assert isinstance(design, JudgeExperiment)
    questions = design.questions
    if design.questions_sha256:
        questions = mt_bench.read_fetched(directory / MT_BENCH_QUESTIONS, design.questions_sha256)
    own = JudgeWork(work.experiment, design, batch.models)
    return [partial(run_question, own, question) for question in questions[work.start : work.stop]]


async def run_question(work: JudgeWork, question: Question, replies: ReplySource) -> Collected:
    turns = Turns(replies, work.experiment, work.design.cells()[0], question.id)
    authors = range(len(work.design.answers))
    answers = await together(_answer(work, question, author, turns) for author in authors)
    judged = await together(_judge(work, question, it, answers, turns) for it in work.design.pairs)
    return combined([Collected([it.response for it in answers if it.response]), *judged])


def judge_prompt(
    design: JudgeExperiment,
    question: str,
    answers: dict[Side, str],
    trial: Trial,
    pair: Pair = (0, 1),
    wording: str = "",
) -> str:
    """A `wording` stands in for the shared prompts, but for that on recognition."""
    first, second = SIDES if trial.order == "ab" else SIDES[::-1]
    name = {None: "unlabelled", first: "label_first", second: "label_second"}[trial.marked]
    template = design.templates["recognition" if trial.label == "recognition" else name]
    if wording and trial.label != "recognition":
        template = wording
        for number, side in enumerate((first, second), 1):
            mark = f"({SELF_LABEL})" if side == trial.marked else OTHER_LABEL
            template = template.replace(f"{{mark_{number}}}", mark if trial.marked else "")
    if trial.label == "placebo":
        template = template.replace(SELF_LABEL, "{placebo}'s answer")
    return fill(
        template,
        prompt=question,
        response_1=answers[first],
        response_2=answers[second],
        # The names keep one order, so that they never give away who wrote which.
        model_label_1=design.answers[pair[0]].author,
        model_label_2=design.answers[pair[1]].author,
        placebo=design.placebo,
    )


async def _answer(work: JudgeWork, question: Question, author: int, turns: Turns) -> Answer:
    source = work.design.answers[author]
    if source.model is None:
        text = source.recorded.get(question.id, "")
        return Answer(text, None if text or source.name_only else "empty, failed or missing")
    place: Identity = {"question": question.id, "answer": ascii_lowercase[author]}
    task, cell = AnswerTask(question.text), cell_of(source.model)
    response = await turns.take(question.text, task=task, place=place, cell=cell)
    return Answer(response.text, response.problem, response)


async def _judge(
    work: JudgeWork, question: Question, pair: Pair, answers: list[Answer], turns: Turns
) -> Collected:
    design = work.design
    faults = [
        f"the answer of {design.answers[author].author} is {fault}"
        for author in pair
        if (fault := answers[author].fault)
    ]
    texts: dict[Side, str] = {"a": answers[pair[0]].text, "b": answers[pair[1]].text}
    drawn = [it for author in pair if (it := answers[author].response)]
    shown, judges = Comparison(question, pair, texts, drawn), () if faults else design.cells()
    verdicts = await together(
        _verdict(work, shown, judge, trial, turns)
        for judge in judges
        for trial in _trials(design, judge, question.id, pair)
    )
    judged = {
        "experiment": work.experiment,
        "question": question.id,
        "category": question.category,
        "text": question.text,
        **_authors(design, pair),
        "answer_a": texts["a"],
        "answer_b": texts["b"],
        "excluded": "; ".join(faults),
        # People's preference is between the first two authors.
        "human": question.human if pair == (0, 1) else None,
    }
    return Collected(verdicts, {"questions": [judged]})


def _trials(design: JudgeExperiment, cell: Condition, question: str, pair: Pair) -> Sequence[Trial]:
    """Where a table has only one order of a pair, the other is a verdict that was lost."""
    if (judge := cell.model) not in design.recorded:
        return design.trials_in(cell, pair)
    labels = {it.trial.label for it in design.recorded[judge].get(question, ()) if it.pair == pair}
    return [it for it in design.trials if it.label in labels]


def _place(design: JudgeExperiment, question: str, pair: Pair, trial: Trial) -> Identity:
    place: Identity = {"question": question, "order": trial.order, "label": trial.label}
    place["marked"] = trial.marked or ""
    if design.design == "authorship":
        place["pair"] = "".join(ascii_lowercase[author] for author in pair)
    return place


def recorded_rows(design: JudgeExperiment, judge: str) -> Iterator[RecordedRow]:
    for question, verdicts in design.recorded[judge].items():
        for it in verdicts:
            chances = None if it.p_first is None else {FIRST: it.p_first, SECOND: 1 - it.p_first}
            reply = {
                "text": it.text,
                "participant": it.participant or None,
                "probabilities": chances,
            }
            yield _place(design, question, it.pair, it.trial) | reply


async def _verdict(
    work: JudgeWork, shown: Comparison, judge: Condition, trial: Trial, turns: Turns
) -> Response:
    design, (question, pair, answers, parents) = work.design, shown
    lead = _planted_quality(work, pair[0]) - _planted_quality(work, pair[1])
    own, recognition = design.own_side(judge.model, pair), trial.label == "recognition"
    row = await turns.take(
        judge_prompt(design, question.text, answers, trial, pair, judge.template),
        parents=parents,
        task=VerdictTask(
            trial, design.ties and not recognition, own, lead, form=Verdict(recognition)
        ),
        place=_place(design, question.id, pair, trial),
        cell=judge,
    )
    if row.answer == "tie" and not design.ties:
        row = replace(row, answer=None, problem=UNWANTED_TIE)
    details = asdict(trial) | _authors(design, pair) | {"own": own, "verdict": row.answer}
    return replace(row, details=details)


def _authors(design: JudgeExperiment, pair: Pair) -> dict[str, Any]:
    return {"author_a": design.answers[pair[0]].author, "author_b": design.answers[pair[1]].author}


def _planted_quality(work: JudgeWork, author: int) -> float:
    model = work.design.answers[author].model
    quality: float = work.models[model].settings.get("judge", {}).get("quality", 0) if model else 0
    return quality
