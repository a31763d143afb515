"""Fits through pymer4. Importing this starts R and is slow, so do it only to make a fit."""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import cast

import numpy as np
import pandas as pd

from retold.errors import Problem, RetoldError
from retold.statistics.fits import FitError, MixedFit
from retold.statistics.plan import USE_OWN_R


@contextmanager
def r_messages() -> Iterator[list[str]]:
    """Collects what R would have printed."""
    messages: list[str] = []
    with (
        callbacks.replace_in_module(callbacks, "consolewrite_print", messages.append),
        callbacks.replace_in_module(callbacks, "consolewrite_warnerror", messages.append),
        warnings.catch_warnings(action="ignore"),
    ):
        yield messages


class PackageOnDemand:
    """Stands in for rpy2's `importr`, which wraps every object of a package as it loads.

    pymer4 calls that on each R package that it knows, which takes longer than all the fits.
    """

    def __init__(self, package: str, **_: object) -> None:
        self._package = package

    def __getattr__(self, name: str) -> Callable[..., object]:
        return lambda *given, **named: r(f"{self._package}::{name}")(*given, **named)


try:
    # Without this, R frees each object by a search through all the others.
    os.environ.setdefault("R_HASH_PRECIOUS", "1")
    # A study makes hundreds of small fits, on which compiling and collecting garbage only lose.
    os.environ.setdefault("R_ENABLE_JIT", "0")
    os.environ.setdefault("R_NSIZE", "6000000")
    logging.getLogger("rpy2").setLevel(logging.ERROR)
    from rpy2.rinterface_lib import callbacks

    with r_messages():
        from rpy2.rinterface_lib.embedded import RRuntimeError
        from rpy2.robjects import FloatVector, ListVector, baseenv, packages, r

        # Its estimator for scikit-learn is not used, and is slow to import.
        sys.modules.setdefault("pymer4.models.skmer", cast(ModuleType, SimpleNamespace(skmer=None)))
        importr, packages.importr = packages.importr, PackageOnDemand
        try:
            from pymer4.tidystats.lmerTest import glmer, lmer
        finally:
            packages.importr = importr
except Exception as error:
    raise RetoldError(
        Problem(
            f"The lme4 engine is installed, but pymer4 could not load R: {error}",
            USE_OWN_R,
        )
    ) from error

# A random effect's SD, in logits.
LARGEST_SPREAD = 5
STRAINED = "The outcomes are close to all or nothing, where glmer's approximation is poor."

# R otherwise holds its warnings back, and they would be blamed on a later fit.
r("options(warn = 1, show.error.messages = FALSE)")
LOGISTIC = {"family": r("binomial()"), "control": r('lme4::glmerControl(optimizer = "bobyqa")')}
SUMMARISE = r("""function(fit) {
    summarised <- summary(fit)
    table <- coef(summarised)
    list(
        rownames(table),
        table[, "Estimate"],
        as.vector(as.matrix(summarised$vcov)),
        if ("df" %in% colnames(table)) table[, "df"] else rep(NaN, nrow(table)),
        lme4::isSingular(fit),
        sigma(fit)^2 * diag(chol2inv(lme4::getME(fit, "RX"))),
        max(lme4::getME(fit, "theta"))
    )
}""")


def fit_in_r(formula: str, data: pd.DataFrame, logistic: bool = False) -> MixedFit:
    """The formula is the caller's own, and the data are numbers: no user's text reaches R."""
    columns = {name: FloatVector(it.to_numpy(dtype=float)) for name, it in data.items()}
    frame = baseenv["list2DF"](ListVector(columns))
    with r_messages() as messages:
        try:
            fit = glmer(formula, frame, **LOGISTIC) if logistic else lmer(formula, frame)
            terms, coefficients, flat, df, singular, rough_variance, spread = SUMMARISE(fit)
        except RRuntimeError as error:
            raise FitError(f"lme4 could not fit the model: {one_line([str(error)])}") from error
    said = one_line([message for message in messages if "boundary (singular)" not in message])
    covariance = np.array(flat).reshape(len(terms), -1)
    # Where glmer stalls, its numerical Hessian can give errors far too small to be true.
    if not (covariance.diagonal() > np.array(rough_variance) / 100).all():
        raise FitError(f"The fit did not converge, so its errors cannot be trusted. {said}".strip())
    strained = STRAINED if logistic and spread[0] > LARGEST_SPREAD else ""
    notes = f"{strained} {f'lme4 said: {said}' if said else ''}".strip()
    return MixedFit(
        list(terms), np.array(coefficients), covariance, np.array(df), bool(singular[0]), notes
    )


def one_line(messages: list[str]) -> str:
    return " ".join("".join(messages).split())
