"""How a study is analysed."""

from typing import Literal, get_args

from msgspec import Struct

Method = Literal["paper", "chains", "propositions", "glmm", "stories", "adjusted"]
BUILT_IN_COVARIATES = ("position", "length")


class Analysis(Struct, frozen=True):
    """The config's `analysis`, with a config's defaults."""

    engine: Literal["auto", "lme4", "statsmodels"] = "auto"
    methods: tuple[Method, ...] = get_args(Method)
    primary_method: Method = "propositions"
    # The coder whose codes decide the hypotheses. If unset, people's do where there are enough.
    primary_coder: str | None = None
    # How many decisions by people are planned. If unset, their first sample that is a check.
    decisions: int | Literal["as_advised"] | None = None
    alpha: float = 0.05
    resamples: int = 9999
    covariates: tuple[str, ...] = BUILT_IN_COVARIATES
    # Whether a survey's numbers are ranked, and five or more prompts pooled, unless an experiment
    # says otherwise. No config sets these. Only a lock from an earlier release has them false.
    ranks_by_default: bool = True
    pools_by_default: bool = True
    # By experiment, the factors that its `pool` names.
    pool: dict[str, tuple[str, ...]] = {}
