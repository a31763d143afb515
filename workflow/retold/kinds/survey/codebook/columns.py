"""The columns that coding and people's checks add to a survey's tables."""

from retold.tables.columns import CELL, SIMULATED, Column, Tables

READERS = {
    "read_by": Column(
        "category", "What read `value`: `rules`, `llm` or a recorded coder; missing with no reply"
    ),
    "person_value": Column("str", "What a person read, if the reply was sampled; or `(no answer)`"),
    "person_sample": Column(
        "Int64", "Which of people's samples it was in, from 1; 0 for recorded codes"
    ),
    "person_weight": Column(
        "float64",
        "How many answers a sampled one stands for, and 0 for the rest. The analysis uses "
        "automatic + weight * (person - automatic). Missing where no sample speaks for it",
    ),
}
CODE_COUNTS: Tables = {
    "code_counts": {
        **CELL,
        "turn": Column("category", "The turn's name"),
        "code": Column("category", "A label of the codebook"),
        "replies": Column("Int64", "The replies that were to be coded"),
        "by_coder": Column("Int64", "How many of them the coder gave this code"),
        "checked": Column("Int64", "How many of the replies people coded"),
        "checked_by_coder": Column("Int64", "How many of those the coder gave this code"),
        "checked_by_people": Column("Int64", "How many of those people gave it"),
        "checked_by_both": Column("Int64", "How many of those both gave it"),
        "corrected": Column("float64", "`by_coder`, corrected by people's sample, if it allows"),
        **SIMULATED,
    }
}
