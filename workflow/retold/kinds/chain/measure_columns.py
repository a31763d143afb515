"""The columns of the tables on measures, additions and people."""

from retold.tables.columns import AGENT, AGENT_OUTPUT, CELL, OUTPUT, SIMULATED, Column, Tables
from retold.tables.effect_columns import ESTIMATE, OUTCOME, QUALIFIED

MEASURE = {"measure": Column("category", "The measure's name in the config")}
CONCLUDED = {
    "conclusion": Column("category", "As in `effects`, for a difference in either direction"),
    "scope": Column("str", "How far the claim reaches, as `in this story`"),
}

MEASURES_OBSERVED: Tables = {
    "measures": {
        **AGENT_OUTPUT,
        "step": Column("Int64", "The step; 0 is the source"),
        **MEASURE,
        "value": Column("float64", "The measure of this text"),
        "note": Column("category", "Why there is no value"),
        **SIMULATED,
    },
    "sentences": {
        **AGENT_OUTPUT,
        "sentence": Column("Int64", "Its place in the output, from 1"),
        "text": Column("str", "The sentence"),
        "score": Column("float64", "The finder's chance that the source does not support it"),
        "addition": Column("Int64", "Its number in `additions`; missing if it is supported"),
        **SIMULATED,
    },
    "addition_checks": {
        **AGENT_OUTPUT,
        "sentence": Column("Int64", "Its place in the output, as in `sentences`"),
        "text": Column("str", "The sentence"),
        "coder": Column("category", "The person who checked it"),
        "added": Column("boolean", "True if the person found that the source does not support it"),
        "inclusion_probability": Column("float64", "The chance that the person got this sentence"),
        "note": Column("str", "What the person wrote beside their answer"),
    },
}

MEASURES_ESTIMATED: Tables = {
    "attractors": {
        **CELL,
        **MEASURE,
        "method": Column("category", "`instrument`, or `published` for Perez et al.'s estimator"),
        "from_step": Column("Int64", "The step that counts as first; 0 is the source"),
        "to_step": Column("Int64", "The last step that at least half of the chains reached"),
        "position": Column(
            "float64",
            "a / (1 - b) in last = a + b * first; missing with no pull, or off the scale",
        ),
        "position_low": Column("float64", "Lower end of its interval; missing if it has none"),
        "position_high": Column("float64", "Upper end of its interval; missing if it has none"),
        "strength": Column("float64", "1 - |b|: at 1, the end does not depend on the start"),
        "strength_low": Column("float64", "Lower end of its interval, whose level is 1 - alpha"),
        "strength_high": Column("float64", "Upper end of its interval"),
        "intercept": Column("float64", "a"),
        "slope": Column("float64", "b"),
        "chains": Column("Int64", "Chains that have a value at both steps"),
        "n": ESTIMATE["n"],
        "unit": Column("category", "What the intervals resample: `stories`, or one's `chains`"),
        **OUTCOME,
        **SIMULATED,
    },
    "additions": {
        **CELL,
        "story": OUTPUT["story"],
        "chain": OUTPUT["chain"],
        **AGENT,
        "addition": Column("Int64", "Numbers the additions in a chain, from 1"),
        "text": Column("str", "The sentence as it first appeared"),
        "score": Column("float64", "The finder's chance that the source does not support it"),
        "entered": Column("Int64", "The step at which it first appeared"),
        "last_step": Column("Int64", "The last step that has it"),
        "lasted": Column("Int64", "How many steps have it"),
        "to_the_end": Column("boolean", "True if the chain ended with it, so it might last longer"),
        "confirmed": Column("boolean", "People's answer, if any of its wordings was checked"),
        "provisional": Column("boolean", "True until people's sample has borne the finder out"),
        **SIMULATED,
    },
    "addition_accuracy": {
        "experiment": CELL["experiment"],
        "n_found": Column("Int64", "Checked sentences that the finder took for additions"),
        "n_passed": Column("Int64", "Checked sentences that it took as supported"),
        "precision": Column("float64", "The share of its additions that people confirm"),
        "precision_low": Column("float64", "Lower end of its interval, whose level is 1 - alpha"),
        "precision_high": Column("float64", "Upper end of its interval"),
        "recall": Column("float64", "The share of people's additions that it finds"),
        "recall_low": Column("float64", "Lower end of its interval"),
        "recall_high": Column("float64", "Upper end of its interval"),
        **QUALIFIED,
        **SIMULATED,
    },
    "people": {
        **CELL,
        "people": Column("category", "The name in the config of the people's chains"),
        "outcome": Column("category", "A measure, or a contrast on tags"),
        "part": Column("category", "`measure`; or a contrast's `effect`, `focal` or `reference`"),
        "to_step": Column("Int64", "The last step that both have"),
        "model_mean": Column("float64", "A measure at that step, or a share over the steps to it"),
        "people_mean": Column("float64", "The same for the people"),
        **ESTIMATE,
        "estimate": Column("float64", "The model minus the people"),
        "p_holm": Column("float64", "p after Holm's adjustment over the experiment's rows here"),
        **CONCLUDED,
        **QUALIFIED,
        **SIMULATED,
    },
}
