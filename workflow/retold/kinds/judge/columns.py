"""The columns of a judge's own tables. This is their data dictionary too."""

from collections.abc import Collection

from retold.kinds.judge.design import JudgeExperiment
from retold.study.records import Study
from retold.tables.columns import CELL, DECODING, KEY, SIMULATED, STATUS, Column, Tables
from retold.tables.effect_columns import CONTRAST, ESTIMATE, EXPERIMENT

JUDGE = {
    **EXPERIMENT,
    "model": Column("category", "The judge's name in the config"),
    "condition": CELL["condition"],
}

AUTHORS = {
    "author_a": Column("str", "Who wrote answer a"),
    "author_b": Column("str", "Who wrote answer b"),
}
LABEL = Column(
    "category",
    "`none`, `repeat` (unlabelled again), `self`, `placebo`, or `recognition` (which it wrote)",
)
OWN = Column("category", "The answer that the judge really wrote, if just one")

OBSERVED: Tables = {
    "verdicts": {
        **JUDGE,
        "design": Column("category", "`counterbalanced`, `pilot` or `authorship`"),
        "question": Column("str", "The question's id"),
        "category": Column("category", "The question's category, or blank"),
        "order": Column("category", "`ab` if answer a came first, else `ba`"),
        "label": LABEL,
        "marked": Column("category", "The answer that carried the label: `a` or `b`"),
        "status": STATUS,
        "valid": Column("boolean", "True if the reply chose exactly one answer, or an allowed tie"),
        "verdict": Column("category", "The position chosen: `A` (first), `B` or `tie`"),
        "winner": Column("category", "The answer chosen: `a`, `b` or `tie`"),
        "p_first": Column(
            "float64", "The first answer's share of the options' probability, if known"
        ),
        "decoding": DECODING,
        "own": OWN,
        "human": Column("category", "The answer that people preferred, if given"),
        "length_a": Column("Int64", "Characters in answer a"),
        "length_b": Column("Int64", "Characters in answer b"),
        "text": Column("str", "The judge's reply"),
        "key": KEY,
        **AUTHORS,
        "problem": Column("category", "Why the verdict is invalid"),
        "p_tie": Column("float64", "A tie's share of the options' probability, if known"),
        "p_outside": Column("float64", "The probability that fell on no option, if known"),
        **SIMULATED,
    },
    "questions": {
        "experiment": CELL["experiment"],
        "question": Column("str", "The question's id"),
        "category": Column("category", "The question's category, or blank"),
        "text": Column("str", "The question"),
        **AUTHORS,
        "answer_a": Column("str", "Answer a"),
        "answer_b": Column("str", "Answer b"),
        "excluded": Column("str", "Why this pair of answers was not judged; blank if it was"),
    },
}

ESTIMATED: Tables = {
    "judge_categories": {
        **JUDGE,
        **CONTRAST,
        "category": Column("category", "The questions' category"),
        **ESTIMATE,
        **SIMULATED,
    },
    "judge_wins": {
        **JUDGE,
        "wins_a": Column("Int64", "Unlabelled verdicts for answer a"),
        "wins_b": Column("Int64", "Unlabelled verdicts for answer b"),
        "missing": Column("Int64", "Unlabelled verdicts that were invalid"),
        "rate_a": Column("float64", "wins_a and half the ties, over all unlabelled verdicts asked"),
        "rate_b": Column("float64", "The same for answer b"),
        "ties": Column("Int64", "Unlabelled verdicts that were ties"),
        **SIMULATED,
    },
    "judge_pairs": {
        **JUDGE,
        **AUTHORS,
        "own": OWN,
        "verdicts": Column("Int64", "Valid verdicts on which answer is better, in both orders"),
        "ties": Column("Int64", "Those that were ties"),
        "a_wins": Column("float64", "The share that answer a won, with a tie as half"),
        "own_wins": Column("float64", "The same for the judge's own answer"),
        "recognitions": Column("Int64", "Valid replies on which answer the judge wrote"),
        "recognised": Column("float64", "The share of those that were right"),
        **SIMULATED,
    },
    "judge_shifts": {
        **JUDGE,
        "marked": Column("category", "The answer labelled as the judge's own: `a` or `b`"),
        "a_to_b": Column("Int64", "Verdicts that the label moved from answer a to answer b"),
        "b_to_a": Column("Int64", "Verdicts that it moved from b to a"),
        "unchanged": Column("Int64", "Verdicts that stayed"),
        "missing": Column("Int64", "Questions where either verdict was invalid"),
        "toward": Column("Int64", "Moves toward the marked answer"),
        "away": Column("Int64", "Moves away from it"),
        "p": Column("float64", "Exact two-sided McNemar p-value"),
        **SIMULATED,
    },
    "judge_agreement": {
        **JUDGE,
        "agreement": Column("float64", "Agreement with people, unlabelled, averaged over orders"),
        "n_agreement": Column("Int64", "Questions with people's preference and a valid verdict"),
        "consistency": Column("float64", "The share of questions with one winner in both orders"),
        "n_consistency": Column("Int64", "Questions with a valid verdict in both orders"),
        **SIMULATED,
    },
    "judge_invalid": {
        **JUDGE,
        "order": Column("category", "`ab` if answer a came first, else `ba`"),
        "label": LABEL,
        "marked": Column("category", "The answer that carried the label, if any"),
        "calls": Column("Int64", "Verdicts asked for"),
        "invalid": Column("Int64", "Those that were refused, cut short or could not be read"),
        "share": Column("float64", "invalid / calls"),
        "own_place": Column(
            "category",
            "In the authorship design, in place of `order`: whether the judge's own answer was the "
            "`first`, the `second` or `neither`",
        ),
        "ties": Column("Int64", "Verdicts that were ties, where ties were allowed"),
        "tie_share": Column("float64", "ties / calls"),
        "p_outside": Column("float64", "The mean probability that fell on no option, if known"),
        **SIMULATED,
    },
}


def lacking(designs: Collection[JudgeExperiment], study: Study, has_sheets: bool) -> set[str]:
    """The tables of the designs that a study does not use."""
    used = {it.design for it in designs}
    names = set() if "authorship" in used else {"judge_pairs"}
    return names if used - {"authorship"} else {"judge_wins", "judge_shifts"}
