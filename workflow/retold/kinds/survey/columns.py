"""The columns of a survey's observed tables. This is their data dictionary too."""

from collections.abc import Iterable

from retold.kinds.survey import result_columns
from retold.kinds.survey.codebook.columns import CODE_COUNTS, READERS
from retold.kinds.survey.design import SurveyExperiment
from retold.kinds.survey.result_columns import ITEM
from retold.study.records import Study
from retold.tables.columns import CELL, DECODING, KEY, SIMULATED, Column, Tables, WithFactors

SCALE = {"scale": Column("category", "The scale that the item belongs to")}
PARTICIPANT = {
    "participant": Column("category", "A recorded person, or a model's respondent or conversation")
}

OBSERVED: Tables = {
    # A row for each value that was asked for.
    "answers": WithFactors(
        {
            **CELL,
            **ITEM,
            "version": Column("category", "The version that was shown, or its factors' levels"),
            "repeat": Column("Int64", "Which asking of this version it was, from 1"),
            "turn": Column("category", "The turn's name. The opening one is `first`"),
            "measure": Column("category", "The value's label, where a reply holds several"),
            **PARTICIPANT,
            "order": Column("Int64", "The item's place, from 1, where all are in one conversation"),
            "valid": Column("boolean", "True if exactly one answer could be read"),
            "value": Column(
                "str", "The answer. A choice has its label in the sheet, wherever shown"
            ),
            "number": Column("float64", "The answer as a number, for a rating or a number"),
            "correct": Column("boolean", "Whether a valid answer is the item's `key`"),
            **SCALE,
            "score": Column("float64", "The number, turned round if the item is `reversed`"),
            "position": Column("Int64", "Where the chosen option stood, from 1"),
            "problem": Column("category", "Why it is not valid"),
            "probabilities": Column("str", "Each option's share of the probability, as JSON"),
            "p_outside": Column("float64", "The probability that fell on none of the options"),
            "temperature": Column("float64", "The temperature, where the config sets one"),
            "one_seed": Column(
                "boolean", "True if every call to this model was sent the same seed"
            ),
            **READERS,
            "decoding": DECODING,
            "text": Column("str", "The reply"),
            "key": KEY,
            **SIMULATED,
        }
    ),
    **CODE_COUNTS,
    "scales": {
        **CELL,
        **SCALE,
        "items": Column("Int64", "How many items the scale has"),
        "n": Column("Int64", "Respondents with a score"),
        "mean": Column("float64", "The mean of their scores"),
        "sd": Column("float64", "The standard deviation of their scores"),
        "alpha": Column("float64", "Cronbach's alpha; missing where it would mean nothing"),
        "complete": Column("Int64", "Respondents who answered every item, on whom alpha rests"),
        "unscored": Column("Int64", "Respondents with valid answers to under half of the items"),
        "note": Column("str", "Why there is no alpha, or a doubt about it"),
        **SIMULATED,
    },
    "scale_scores": {
        **CELL,
        **SCALE,
        **PARTICIPANT,
        "repeat": Column("Int64", "The repeat whose answers are joined, where there is none"),
        "items": Column("Int64", "How many of the scale's items got a valid answer"),
        "score": Column("float64", "The mean of those items, reversed where marked"),
        **SIMULATED,
    },
}

ESTIMATED = result_columns.ESTIMATED


def lacking(designs: Iterable[SurveyExperiment], study: Study, has_sheets: bool) -> set[str]:
    own = list(designs)
    unused = set() if any(it.scales for it in own) else {"scales", "scale_scores"}
    return unused if any(it.open_turns for it in own) else unused | {*CODE_COUNTS}
