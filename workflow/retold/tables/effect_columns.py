"""The columns of `effects`, and the groups of them that the kinds' own estimates share."""

from retold.tables.columns import CELL, SIMULATED, Column, Tables

EXPERIMENT = {"experiment": CELL["experiment"]}
CONTRAST = {"contrast": Column("category", "The contrast's name")}
CODER = {"coder": Column("category", "Whose codes were used; `verdict` in a judge experiment")}
OUTCOME = {
    "status": Column("category", "`ok`, `singular`, `not_estimable` or `skipped`"),
    "note": Column("str", "Why it has that status, and any warning; blank if there is none"),
}
QUALIFIED = {
    "provisional": Column("boolean", "True if it rests on a coder that nobody has checked"),
    "caution": Column("str", "What else could explain the result; blank if nothing is known"),
    "would_settle": Column("str", "What to do about an unchecked coder, or about that caution"),
}
BOUNDS = {
    "bound_low": Column("float64", "The lowest estimate that what is missing or invalid allows"),
    "bound_high": Column("float64", "The highest estimate that it allows"),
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

SHARED_ESTIMATED: Tables = {
    "effects": {
        **EXPERIMENT,
        **CONTRAST,
        **CELL,
        **CODER,
        "method": Column(
            "category",
            "`propositions`, `adjusted`, `stories`, `chains`, `paper`, `glmm` or `corrected`; "
            "for judges `questions`, `probabilities`, `glmm` or `mcnemar`; for surveys `items`, "
            "`repeats`, `glmm` or `lmm`; `units` for other kinds; and `pooled` for several "
            "prompts or personas as one",
        ),
        "engine": Column("category", "What computed it: `lme4`, `statsmodels` or `scipy`"),
        **ESTIMATE,
        "p_holm": Column("float64", "p after Holm's adjustment within the experiment"),
        "scale": Column("category", "`proportion`, `logit`, or `raw` for a rating or a measure"),
        "statistic": Column("float64", "The test statistic: the estimate over its standard error"),
        "focal_mean": Column("float64", "The focal side's mean over the units"),
        "focal_sd": Column("float64", "Its standard deviation over them"),
        "reference_mean": Column("float64", "The reference side's mean over the units"),
        "reference_sd": Column("float64", "Its standard deviation over them"),
        "effect_size_kind": Column(
            "category",
            "`d`: the estimate over the sides' average SD. `h`: Cohen's h, for corrected shares",
        ),
        "effect_size": Column("float64", "That standardised effect size"),
        "effect_size_low": Column("float64", "Lower end of its interval"),
        "effect_size_high": Column("float64", "Upper end of its interval"),
        **BOUNDS,
        "pooled_over": Column("category", "For `pooled`: `prompt`, `persona`, or both"),
        "levels": Column("Int64", "For `pooled`: how many cells it combines"),
        "sd_levels": Column("float64", "For `pooled`: the SD of the true effect over those cells"),
        "sd_units": Column("float64", "For `pooled`: the SD of the true effect over the units"),
        "pooled_in": Column("category", "For a cell's own test: the `condition` of its pool"),
        "decisions": Column("Int64", "For `corrected`: people's decisions on this contrast"),
        "coder_se": Column("float64", "The part of `se` that coding every pair would remove"),
        "coder_share": Column("float64", "Its share of the variance: coder_se² / se²"),
        "more_decisions": Column("Int64", "A top-up that would remove most of it; 0 if needless"),
        "primary": Column("boolean", "True for the row that decides the hypothesis"),
        "direction": Column("category", "What was predicted: `greater`, `less` or `two_sided`"),
        "exploratory": Column("boolean", "True if the contrast was not declared as confirmatory"),
        "conclusion": Column(
            "category",
            "On primary rows: `supported`, `not_supported`, `opposite` or `not_estimable`. A "
            "significant result is `unchecked` if nobody has checked its coder, and otherwise "
            "`inconclusive` if something else could explain it",
        ),
        **QUALIFIED,
        "departure": Column(
            "str", "What changed after data existed, and made the test exploratory"
        ),
        "earlier_release": Column("category", "The earlier version of retold that ran this study"),
        "earlier_conclusion": Column("category", "What that version concluded, as it was stored"),
        "earlier_estimate": Column("float64", "Its estimate"),
        "earlier_p_holm": Column("float64", "Its adjusted p-value"),
        "scope": Column("str", "On primary rows: how far the claim reaches, as `in this story`"),
        "smallest_effect": Column("float64", "The least effect that would matter, if declared"),
        "p_equivalence": Column("float64", "P-value for the effect being that large, either way"),
        "p_equivalence_holm": Column("float64", "The same after Holm's adjustment"),
        "equivalence": Column(
            "category",
            "On primary rows, against smallest_effect: `equivalent` (the effect is smaller), "
            "`larger`, or `inconclusive` (the data cannot tell)",
        ),
        **SIMULATED,
    },
}
SHARED_ESTIMATED["registered"] = {
    **SHARED_ESTIMATED["effects"],
    "departure": Column("str", "What changed after data existed, and is left out of this result"),
    "source": Column("category", "`stored replies`, `planned sample`, or `journal` if only noted"),
}
