"""The columns of a survey's estimated tables. This is their data dictionary too."""

from retold.tables.columns import CELL, SIMULATED, Column, Tables
from retold.tables.effect_columns import BOUNDS, CONTRAST, ESTIMATE, EXPERIMENT, QUALIFIED

ITEM = {"item": Column("category", "The item's name")}
VERSION = {"version": Column("category", "The version of it that was shown")}
MEAN = {
    "mean": Column("float64", "The mean of the valid answers, in which each item counts equally"),
    "sd": Column("float64", "Its SD over the items, or over the answers to the one item"),
    **{name: ESTIMATE[name] for name in ("se", "ci_low", "ci_high")},
    "n": Column("Int64", "How many units the interval rests on"),
    "unit": Column("category", "What they are: `items`, `repeats`, `people` and so on"),
    "answers": Column("Int64", "Answers asked for"),
    "invalid": Column("Int64", "Those that could not be used"),
    "scale": Column("category", "`proportion`, or `raw` for a rating or a number"),
    "pooled_in": Column("category", "For a cell that is pooled: the `condition` of its pool"),
    "provisional": QUALIFIED["provisional"],
    **SIMULATED,
}

ESTIMATED: Tables = {
    "survey_means": {
        **CELL,
        "turn": Column("category", "The turn's name"),
        "measure": Column("category", "The value's label, where a reply holds several"),
        "outcome": Column("category", "The choice or code that is counted, or `correct`"),
        "subscale": Column("category", "The items' `scale`, if they have one"),
        "version": Column("category", "The version, or its factors' levels"),
        **MEAN,
    },
    "survey_sides": {
        **CELL,
        **CONTRAST,
        "side": Column(
            "Int64", "Which combination of an interaction's or a trend's levels, from 1"
        ),
        "levels": Column("category", "Those levels"),
        **MEAN,
    },
    "survey_versions": {
        **CELL,
        **VERSION,
        "asked": Column("Int64", "Answers asked for"),
        "invalid": Column("Int64", "Those that could not be used"),
        "first_position": Column(
            "float64", "The share of valid choices for the first option shown"
        ),
        "p_outside": Column("float64", "The mean probability that fell on none of the options"),
        **SIMULATED,
    },
    "survey_items": {
        **CELL,
        **CONTRAST,
        **ITEM,
        "focal": Column("float64", "The mean outcome on the focal side"),
        "reference": Column("float64", "The same on the reference side"),
        "difference": Column(
            "float64", "The item's value: focal - reference, or its slope or interaction"
        ),
        **SIMULATED,
    },
    "survey_comparisons": {
        **EXPERIMENT,
        **CONTRAST,
        "model": CELL["model"],
        "condition": CELL["condition"],
        "other_model": Column("category", "The model, or the people, that it is compared with"),
        "other_condition": Column("category", "Their condition"),
        "scale": Column("category", "`proportion`, or `raw` for a rating or a number"),
        **ESTIMATE,
        "estimate": Column("float64", "The effect in this cell, less that in the other"),
        "p_holm": Column("float64", "p after Holm's adjustment within the experiment"),
        **BOUNDS,
        "caution": QUALIFIED["caution"],
        **SIMULATED,
    },
}
