"""The columns of a survey's estimated tables. This is their data dictionary too."""

from retold.tables.columns import CELL, SIMULATED, Column, Tables
from retold.tables.effect_columns import BOUNDS, CONTRAST, ESTIMATE, EXPERIMENT, QUALIFIED

ITEM = {"item": Column("category", "The item's name")}
VERSION = {"version": Column("category", "The version of it that was shown")}

ESTIMATED: Tables = {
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
        "focal": Column("float64", "The mean outcome under the focal versions"),
        "reference": Column("float64", "The same under the reference versions"),
        "difference": Column("float64", "focal - reference"),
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
