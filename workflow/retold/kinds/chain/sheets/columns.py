"""The columns of the `decisions` table, for people's codes of a sample of pairs."""

from retold.tables.columns import AGENT_OUTPUT, SIMULATED, Column

DECISIONS = {
    **AGENT_OUTPUT,
    "proposition": Column("category", "The proposition's id"),
    "probability": Column(
        "float64", "The automatic coder's chance that it is present, as it was before the draw"
    ),
    "guess": Column("category", "The automatic coder's resolution, as it was before the draw"),
    "coder": Column("category", "The person whose decision stands; missing if nobody coded it"),
    "present": Column("boolean", "That person's decision"),
    "resolution": Column("category", "That person's resolution of an ambiguous detail"),
    "note": Column("category", "What that person wrote beside it"),
    "weight": Column(
        "float64",
        "How many pairs the decision stands for, or 0. The corrected code is "
        "probability + weight × (present − probability)",
    ),
    "since": Column("Int64", "The first sample that could have drawn it"),
    "wave": Column("Int64", "The sample that drew it: 1, then 2 for the first top-up, and so on"),
    "position": Column("Int64", "Its place in the list along which that sample was drawn"),
    "inclusion_probability": Column("float64", "The chance that it was drawn and answered there"),
    "draw_weight": Column("float64", "The part of the weight that comes from that draw"),
    "owed": Column("boolean", "True if it was asked for, and has not come back"),
    **SIMULATED,
}
