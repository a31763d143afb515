"""The columns of a chain's own tables. This is their data dictionary too."""

from collections.abc import Collection

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.measure_columns import CONCLUDED, MEASURES_ESTIMATED, MEASURES_OBSERVED
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.sheets.columns import DECISIONS
from retold.study.records import Study
from retold.tables.columns import AGENT, AGENT_OUTPUT, CELL, OUTPUT, SIMULATED, Column, Tables
from retold.tables.effect_columns import CODER, CONTRAST, ESTIMATE, EXPERIMENT, OUTCOME, QUALIFIED

FACTOR = {"factor": Column("category", "`model`, `prompt`, `temperature`, `persona` or `network`")}
SIDE = {
    "side": Column("category", "`focal`, `reference`, or `alongside_1` and so on"),
    "label": Column("category", "The side's tags, for a legend"),
}
CODES_USED = {"method": Column("category", "`propositions`, or `corrected` by people's sample")}
STEP = {"step": Column("Int64", "The step, from 1")}
STORY_OR_ALL = {"story": Column("category", "The story, or `all` for several stories together")}
CODER_AND_PERSON = {
    "coder": Column("category", "The automatic coder"),
    "human": Column("category", "The person whose codes are taken as true"),
}

OBSERVED: Tables = {
    "propositions": {
        "experiment": CELL["experiment"],
        "story": OUTPUT["story"],
        "family": Column("category", "Shared by counterbalanced versions; else the story's name"),
        "proposition": Column("str", "The proposition's id, unique in its story"),
        "text": Column("str", "The proposition"),
        "tags": Column("str", "Its tags, joined by |"),
        "episode": Column("str", "Its episode, or blank"),
    },
    "covariates": {
        "experiment": CELL["experiment"],
        "story": OUTPUT["story"],
        "proposition": Column("str", "The proposition's id"),
        "covariate": Column("category", "`position`, `length`, or a column of your own"),
        "value": Column("str", "The share of the story before it; its words; or what you wrote"),
    },
    "coders": {
        "coder": Column("str", "The coder's name"),
        "human": Column("boolean", "True for people"),
        "source": Column("str", "`automatic`, `matching`, `codes`, `counts` or `sheets`"),
    },
    "agents": {
        **CELL,
        **AGENT,
        "name": Column("str", "Its name in the config or the table of edges; else its number"),
        "called": Column("str", "The model that speaks for it; a relay's are joined by >"),
        "persona": Column("str", "Its persona's name, if it has one"),
        "reads": Column("str", "The numbers of the agents that it reads, with spaces between"),
    },
    "codes": {
        **AGENT_OUTPUT,
        "proposition": Column("category", "The proposition's id"),
        "coder": Column("category", "The coder's name; `matching` for a selection"),
        "present": Column("boolean", "Whether the output conveys it; missing if not coded"),
        "score": Column("float64", "An automatic coder's score, from 0 to 1"),
        "probability": Column("float64", "Its chance that a person would code it as present"),
        "resolution": Column(
            "category", "For an ambiguous detail: `absent`, `ambiguous`, `negative` or `positive`"
        ),
        "evidence": Column("category", "The words of the output that convey it"),
        "inclusion_probability": Column(
            "float64", "The chance that people got this output or pair"
        ),
        "weight": Column("float64", "In a sample of single pairs, how many this one stands for"),
        "note": Column("category", "What a person wrote beside their code"),
        **SIMULATED,
    },
    "decisions": DECISIONS,
    "retention": {
        **OUTPUT,
        "coder": Column("category", "The coder's name"),
        "tag": Column("category", "A tag, or a resolution of the ambiguous details"),
        "count": Column("Int64", "Propositions with the tag that are present, over all agents"),
        "total": Column("Int64", "Propositions with the tag that were coded"),
        "proportion": Column("float64", "count / total"),
        **SIMULATED,
    },
    **MEASURES_OBSERVED,
}

ESTIMATED: Tables = {
    "proportions": {
        **EXPERIMENT,
        **CONTRAST,
        **CELL,
        **CODER,
        **SIDE,
        "chain": Column("Int64", "The chain, from 1"),
        **STEP,
        "count": Column("Int64", "Propositions present, summed over the side's tags and stories"),
        "total": Column("Int64", "Propositions coded, summed likewise"),
        "proportion": Column("float64", "count / total: what the `paper` model is fitted to"),
        **SIMULATED,
    },
    "panels": {
        **EXPERIMENT,
        **CONTRAST,
        **CELL,
        **CODER,
        **SIDE,
        "story": Column("category", "The story, or `all` for the weighted average over stories"),
        **STEP,
        "mean": Column("float64", "The share kept: all the chains' counts over their totals"),
        "sd": Column("float64", "The standard deviation of single chains' shares"),
        "chains": Column("Int64", "Chains that reached this step and were coded, in those stories"),
        **SIMULATED,
    },
    "levels": {
        **EXPERIMENT,
        **CONTRAST,
        **CODER,
        **CODES_USED,
        **FACTOR,
        "level": Column("category", "The factor's level; the other factors are averaged over"),
        **ESTIMATE,
        "provisional": QUALIFIED["provisional"],
        **SIMULATED,
    },
    "moderation": {
        **EXPERIMENT,
        **CONTRAST,
        **CODER,
        **CODES_USED,
        **FACTOR,
        "levels": Column("Int64", "How many levels were compared"),
        "highest": Column("category", "The level with the largest effect"),
        "lowest": Column("category", "The level with the smallest effect"),
        "spread": Column("float64", "The effect at the highest level minus that at the lowest"),
        "ci_low": Column("float64", "Lower end of its interval, which allows for all pairs"),
        "ci_high": Column("float64", "Upper end of that interval"),
        "p": Column("float64", "P-value for the effect being the same at every level"),
        "p_holm": Column("float64", "p after Holm's adjustment within the experiment"),
        **CONCLUDED,
        "differs": Column("boolean", "True if `supported`, false if `not_supported`; else missing"),
        "p_logit": Column("float64", "P-value for the odds ratio being the same at every level"),
        "p_ratio": Column("float64", "The same for the ratio of the two sides' proportions"),
        **QUALIFIED,
        **OUTCOME,
        **SIMULATED,
    },
    **MEASURES_ESTIMATED,
    "reliability": {
        **STORY_OR_ALL,
        "coder_a": Column("category", "One coder"),
        "coder_b": Column("category", "The other"),
        "tag": Column("category", "A tag, or `all` for the whole sheet, untagged rows included"),
        "n": Column("Int64", "Pairs of output and proposition that both coded"),
        "agreement": Column("float64", "The share on which they agree"),
        "kappa": Column("float64", "Cohen's kappa; missing if both always gave the same code"),
        "alpha": Column("float64", "Krippendorff's alpha; missing likewise"),
        **SIMULATED,
    },
    "accuracy": {
        **STORY_OR_ALL,
        **CODER_AND_PERSON,
        "tag": Column("category", "A tag, or `all` for the whole sheet"),
        "n": Column("Int64", "Pairs of output and proposition that both coded"),
        "n_present": Column("Int64", "Those that the person coded as present"),
        "n_absent": Column("Int64", "Those that the person coded as absent"),
        "sensitivity": Column("float64", "The share of the present ones that the coder found"),
        "specificity": Column("float64", "The share of the absent ones that it left absent"),
        **SIMULATED,
    },
    "coder_bias": {
        **EXPERIMENT,
        **CONTRAST,
        **CODER_AND_PERSON,
        "measure": Column("category", "`sensitivity` or `specificity`"),
        "focal": Column("float64", "The measure on the focal side"),
        "reference": Column("float64", "The measure on the reference side"),
        "n_focal": Column("Int64", "Codes behind the focal value"),
        "n_reference": Column("Int64", "Codes behind the reference value"),
        "p": Column("float64", "P-value for the two being equal"),
        "p_beyond_slips": Column("float64", "The same, allowing for the person's own slips"),
        "warning": Column("str", "What to tell the reader if they differ; otherwise blank"),
        **SIMULATED,
    },
}


def lacking(designs: Collection[ChainExperiment], study: Study, has_sheets: bool) -> set[str]:
    """The tables of the features that a study does not use."""
    listed = any(story.propositions for story in study.stories.values())
    contrasted = [it for it in designs if it.contrasts]
    several_coders = listed and (has_sheets or bool(study.recorded_coders))
    additions = any(measurer_of(it).finds_additions for it in study.measures.values())
    used = {
        ("propositions", "covariates", "coders", "codes", "retention"): listed,
        ("proportions", "panels"): bool(contrasted),
        ("levels", "moderation"): any(len(it.conditions) > 1 for it in contrasted),
        ("decisions",): listed and has_sheets,
        ("reliability", "accuracy", "coder_bias"): several_coders,
        ("measures", "attractors"): bool(study.measures),
        ("sentences", "additions", "addition_accuracy"): additions,
        ("addition_checks",): additions and has_sheets,
        ("agents",): any(it.population for it in designs),
        ("people",): any(it.people for it in designs),
    }
    return {name for names, is_used in used.items() if not is_used for name in names}
