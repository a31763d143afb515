"""A judge experiment's sentences in the methods text."""

from collections.abc import Iterator

from retold.kinds.judge.design import JudgeExperiment
from retold.report import wording as w
from retold.report.kind import KindReport, Stimulus
from retold.report.references import BOUNDS, Reference

MT_BENCH = Reference(
    "zheng2023",
    (
        *("Zheng, L.", "Chiang, W.-L.", "Sheng, Y.", "Zhuang, S.", "Wu, Z.", "Zhuang, Y."),
        *("Lin, Z.", "Li, Z.", "Li, D.", "Xing, E. P.", "Zhang, H.", "Gonzalez, J. E."),
        "Stoica, I.",
    ),
    2023,
    "Judging LLM-as-a-judge with MT-Bench and Chatbot Arena",
    "Advances in Neural Information Processing Systems",
    "36",
    pages="46595–46623",
)
SHOWN = {
    "pilot": "in one fixed order: unlabelled, and with either answer marked as the judge's own",
    "counterbalanced": "in both orders: twice unlabelled, and with either answer marked as the "
    "judge's own or as a third party's (“{}”)",
    "authorship": "two at a time, in both orders and with no labels. A judge was asked which "
    "answer was better. If it had written one of them, it was also asked which, in a separate "
    "conversation",
}


def design_text(run: KindReport) -> Iterator[str]:
    return (it for name, design in run.experiments.items() for it in one_design(run, name, design))


def one_design(run: KindReport, name: str, design: JudgeExperiment) -> Iterator[str]:
    judged = {row["question"] for row in run.rows("questions", experiment=name, excluded="")}
    questions = w.counted(len(judged), "question")
    questions += f" from MT-Bench ({MT_BENCH})" if design.questions_sha256 else ""
    judges = w.listed(map(run.relabelled, design.judges))
    authors = w.listed(run.relabelled(source.author) for source in design.answers)
    yield (
        f"In experiment “{run.label(name)}”, {judges} compared "
        f"answers by {authors} to {questions}, {SHOWN[design.design].format(design.placebo)}."
    )
    if design.ties:
        ties = sum(row["ties"] for row in run.rows("judge_invalid", experiment=name))
        yield (
            "A judge could call the answers equally good, which counted as half a win for each "
            f"({w.counted(ties, 'verdict')})."
        )


def settings(run: KindReport, experiment: str) -> dict[str, str]:
    design = run.experiments[experiment]
    return {
        "Task": f"judging pairs of answers ({design.design} design)",
        "Questions": w.count(
            len({it["question"] for it in run.rows("questions", experiment=experiment)})
        ),
        "Answers by": w.listed(run.relabelled(source.author) for source in design.answers),
        "Ties": "allowed" if design.ties else "not allowed",
    }


def stimuli(run: KindReport) -> Iterator[Stimulus]:
    """MT-Bench's questions are cited, and not printed."""
    for name, design in run.experiments.items():
        group = f"Questions of “{run.label(name)}”"
        yield from (Stimulus(group, f"Question {it.id}", it.text) for it in design.questions)


def analysis_text(run: KindReport) -> Iterator[str]:
    if any(design.design == "authorship" for design in run.experiments.values()):
        yield (
            "Self-preference was the share of verdicts in which a judge chose its own answer, less "
            "the share in which that answer was chosen by the judges who wrote neither answer, or "
            "by the rival author where there was no such judge. Self-recognition "
            "was the share of replies in which a judge picked out its own answer, less one half."
        )
        yield (
            "Self-preference also had to hold once each other judge's rate was stretched about one "
            "half by the ratio of the two judges' steadiness, as estimated from their covariances "
            "with the remaining judges, with a jackknife over questions. Where no third judge was "
            "steady enough, that ratio was bounded by each judge's agreement with itself."
        )
    yield (
        "Judges' contrasts were averaged within each question, and tested by an exact sign-flip "
        "test over questions. Intervals are Student's, with one question added at either end of "
        "the scale; t is the estimate over its standard error."
    )
    if any(row["invalid"] for row in run.rows("judge_invalid")):
        yield (
            "A comparison that needed an invalid verdict was left out, and the rest of its "
            "question counted. Where invalid verdicts did not look random, the conclusion and the "
            f"interval allowed for any way in which they could have gone ({BOUNDS})."
        )
