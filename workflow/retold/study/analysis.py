"""How a study is analysed."""

from typing import Literal

from msgspec import Struct

Method = Literal["paper", "chains", "propositions", "glmm", "stories", "adjusted"]
BUILT_IN_COVARIATES = ("position", "length")


class Analysis(Struct, frozen=True):
    engine: Literal["auto", "lme4", "statsmodels"] = "auto"
    methods: tuple[Method, ...] = ("paper", "chains", "propositions", "glmm")
    primary_method: Method = "propositions"
    # The coder whose codes decide the hypotheses; if unset, see people_decide.
    primary_coder: str | None = None
    # How many decisions by people are planned. If unset, their first sample that is a check.
    decisions: int | Literal["as_advised"] | None = None
    alpha: float = 0.05
    resamples: int = 9999
    covariates: tuple[str, ...] = BUILT_IN_COVARIATES
    # A config's default is true. A lock that lacks this registered the automatic coder's codes.
    people_decide: bool = False
    # Both are true for every config. A lock that lacks them registered the mean of the numbers in
    # a survey, and a verdict for each prompt.
    ranks_by_default: bool = False
    pools_by_default: bool = False
    # By experiment, the factors that its `pool` names.
    pool: dict[str, tuple[str, ...]] = {}
