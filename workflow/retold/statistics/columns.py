"""The columns of the estimated tables. This is their data dictionary too."""

from retold.tables.columns import CELL, SIMULATED, Column

EXPERIMENT = {"experiment": CELL["experiment"]}
CONTRAST = {"contrast": Column("category", "The contrast's name")}
CODER = {"coder": Column("category", "Whose codes were used; `verdict` in a judge experiment")}
JUDGE = {**EXPERIMENT, "model": Column("category", "The judge's name in the config")}
FACTOR = {"factor": Column("category", "`model`, `prompt`, `temperature` or `persona`")}
OUTCOME = {
    "status": Column("category", "`ok`, `singular`, `not_estimable` or `skipped`"),
    "note": Column("str", "Why it has that status, and any warning; blank if there is none"),
}
P = {"p": Column("float64", "Two-sided p-value")}
ESTIMATE = {
    "estimate": Column("float64", "Focal minus reference"),
    "se": Column("float64", "Its standard error"),
    "df": Column("float64", "Degrees of freedom, where the method has them"),
    "ci_low": Column("float64", "Lower end of the interval, whose level is 1 - alpha"),
    "ci_high": Column("float64", "Upper end of the interval"),
    **P,
    "n": Column("Int64", "How many units the method counts as evidence"),
    "unit": Column("category", "What they are: `propositions`, `episodes`, `chains` and so on"),
    **OUTCOME,
}
SIDE = {
    "side": Column("category", "`focal`, `reference`, or `alongside_1` and so on"),
    "label": Column("category", "The side's tags, for a legend"),
}
STEP = {"step": Column("Int64", "The step, from 1")}
CODER_AND_PERSON = {
    "coder": Column("category", "The automatic coder"),
    "human": Column("category", "The person whose codes are taken as true"),
}

ESTIMATED: dict[str, dict[str, Column]] = {
    "effects": {
        **EXPERIMENT,
        **CONTRAST,
        **CELL,
        **CODER,
        "method": Column(
            "category",
            "`paper`, `chains`, `propositions`, `glmm` or `corrected`; "
            "for judges `questions`, `glmm` or `mcnemar`",
        ),
        "engine": Column("category", "What computed it: `lme4`, `statsmodels` or `scipy`"),
        **ESTIMATE,
        "p_holm": Column("float64", "p after Holm's adjustment within the experiment"),
        "scale": Column("category", "`proportion` or `logit`"),
        "bound_low": Column("float64", "The lowest estimate that invalid verdicts could hide"),
        "bound_high": Column("float64", "The highest estimate that they could hide"),
        "primary": Column("boolean", "True for the row that decides the hypothesis"),
        "direction": Column("category", "What was predicted: `greater`, `less` or `two_sided`"),
        "exploratory": Column("boolean", "True if the contrast was not declared as confirmatory"),
        "conclusion": Column(
            "category",
            "On primary rows: `supported`, `not_supported`, `opposite` or `not_estimable`",
        ),
        **SIMULATED,
    },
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
        "mean": Column("float64", "Mean over chains of the proportion kept"),
        "sd": Column("float64", "Its standard deviation over chains"),
        "chains": Column("Int64", "Chains that reached this step and were coded"),
        **SIMULATED,
    },
    "levels": {
        **EXPERIMENT,
        **CONTRAST,
        **CODER,
        **FACTOR,
        "level": Column("category", "The factor's level; the other factors are averaged over"),
        **ESTIMATE,
        **SIMULATED,
    },
    "moderation": {
        **EXPERIMENT,
        **CONTRAST,
        **CODER,
        **FACTOR,
        "levels": Column("Int64", "How many levels were compared"),
        "highest": Column("category", "The level with the largest effect"),
        "lowest": Column("category", "The level with the smallest effect"),
        "spread": Column("float64", "The effect at the highest level minus that at the lowest"),
        "p": Column("float64", "P-value for the effect being the same at every level"),
        "p_holm": Column("float64", "p after Holm's adjustment within the experiment"),
        "differs": Column("boolean", "Whether p_holm is at most alpha"),
        **OUTCOME,
        **SIMULATED,
    },
    "reliability": {
        "story": Column("category", "The story's name"),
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
        "story": Column("category", "The story's name"),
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
        "warning": Column("str", "What to tell the reader if they differ; otherwise blank"),
        **SIMULATED,
    },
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
        "rate_a": Column("float64", "wins_a over all unlabelled verdicts, missing ones included"),
        "rate_b": Column("float64", "The same for answer b"),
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
        "label": Column("category", "`none`, `repeat`, `self` or `placebo`"),
        "marked": Column("category", "The answer that carried the label, if any"),
        "calls": Column("Int64", "Verdicts asked for"),
        "invalid": Column("Int64", "Those that chose neither answer or both"),
        "share": Column("float64", "invalid / calls"),
        **SIMULATED,
    },
}
