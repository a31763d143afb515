"""The columns of the tables that a study has once people have checked a sample of its replies."""

from retold.tables.columns import CELL, KEY, SIMULATED, Column, Tables

ASKED = Column(
    "category",
    "`answer` if closed, `code` for a codebook, `usable` for free text; `invalid` if it was "
    "drawn because the rules could not read it",
)
REPLY_CHECKS: Tables = {
    "reply_checks": {
        **CELL,
        "unit": Column("str", "The reply's unit, as in `responses`"),
        "turn": Column("Int64", "Its number within that unit"),
        "key": KEY,
        "asked": ASKED,
        "retold": Column("str", "The answer that retold read, or `usable`; missing if none"),
        "coder": Column("category", "The person who checked it, or `adjudicated`"),
        "person": Column("str", "The answer that they read, or `usable`; missing if none"),
        "agrees": Column("boolean", "True if the two are the same"),
        "stands": Column("boolean", "True for the one decision on this reply that counts"),
        "sample": Column("Int64", "Which of people's samples drew it, from 1; 0 if recorded"),
        "note": Column("str", "What the person wrote beside it"),
        **SIMULATED,
    },
    "reply_agreement": {
        "experiment": CELL["experiment"],
        "model": Column("category", "The model's name in the config; missing for all together"),
        "asked": ASKED,
        "replies": Column("Int64", "How many replies the sample was drawn from"),
        "checked": Column("Int64", "How many of them people checked"),
        "agreement": Column("float64", "The share of those that they read as retold did"),
        "ci_low": Column("float64", "Lower end of its exact (Clopper-Pearson) 95% interval"),
        "ci_high": Column("float64", "Upper end of that interval"),
        "kappa": Column("float64", "Cohen's κ between them and the coder, for a codebook"),
        "different": Column("Int64", "Replies in which retold and the person read two answers"),
        "only_person": Column("Int64", "Replies that the person could use, and retold could not"),
        "only_retold": Column("Int64", "Replies that retold used, and the person could not"),
        "checked_twice": Column("Int64", "Replies that two or more people checked"),
        "people_agreed": Column("Int64", "How many of those they all read alike"),
        **SIMULATED,
    },
}
