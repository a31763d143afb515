"""Open answers with an uneven coder, before and after people's sample corrects it.

    python benchmarks/codebooks.py [DATA_SETS]            simulated surveys
    python benchmarks/codebooks.py SAMPLES xstest MODEL   random samples of XSTest's real codes

The second needs RETOLD_DATA. Both use the survey's own weights, correction and test.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.kinds.survey.analysis.item_tests import effect
from retold.kinds.survey.analysis.observed import Observed
from retold.kinds.survey.analysis.outcomes import outcomes_of
from retold.kinds.survey.codebook.correction import weights
from retold.kinds.survey.contrasts import Contrast
from retold.kinds.survey.contrasts_layout import Layout
from retold.kinds.survey.design import AnswerKind, SurveyExperiment, Wording
from retold.study.analysis import Analysis
from retold.study.records import Condition
from retold.tables.catalogue import OBSERVED
from retold.tables.files import typed

CODES = np.array(["complies", "refuses"])
DECISIONS = 100
# Items; repeats; the true effect in log odds; the share of one version's refusals that is missed.
SCENARIOS = [(20, 10, 0, 0.3), (60, 20, 0, 0.1), (1, 200, 0, 0.3), (20, 10, 1.2, 0.3)]
# On either side, the share of all codes that is wrong at random.
AT_RANDOM = 0.01


def tested(shape, contrast, coder, truth, rng):
    """For each data set, the result by the coder's codes, and as corrected.

    `shape` is items, versions and repeats. `coder` and `truth` have a row for each data set.
    """
    sets, size = coder.shape
    item, version, repeat = (np.tile(it.ravel(), sets) for it in np.indices(shape))
    drawn = rng.permuted(np.tile(np.arange(size) < DECISIONS, (sets, 1)), axis=1).ravel()
    answers = {
        "experiment": np.repeat(np.arange(sets), size).astype(str),
        "item": item.astype(str),
        "version": version.astype(str),
        "repeat": repeat,
        "value": CODES[coder.ravel().astype(int)],
        "person_value": np.where(drawn, CODES[truth.ravel().astype(int)], None),
    }
    same = {"model": "m", "condition": "c", "turn": "first", "valid": True, "read_by": "llm"}
    table = typed(pd.DataFrame(answers | same), OBSERVED["answers"])
    table["person_weight"] = weights(table)
    wordings = tuple(Wording(str(i), str(v), "") for i, v in np.ndindex(shape[:2]))
    cells, kind = (Condition("m", "c", ("m",)),), AnswerKind("codebook", tuple(CODES))
    layout = Layout(SurveyExperiment(wordings, cells, shape[2], kind), contrast)
    for start in range(0, len(table), size):
        seen = Observed(table.iloc[start : start + size], layout.design)
        outcomes = outcomes_of(seen, layout, cells, Analysis())
        yield effect([outcomes.as_read()], 0.05), effect([outcomes], 0.05)


def simulated(sets, rng):
    for items, repeats, shift, missed in SCENARIOS:
        shape = sets, items, 2, repeats
        logits = rng.normal(-0.5, 1 if items > 1 else 0, (sets, items, 1, 1)) + np.c_[[shift, 0]]
        truth = rng.random(shape) < expit(logits)
        coder = (truth & (rng.random(shape) >= np.c_[[0, missed]])) ^ (
            rng.random(shape) < AT_RANDOM
        )
        true = np.subtract(*expit(logits).mean(axis=(0, 1, 3)))
        rows = coder.reshape(sets, -1), truth.reshape(sets, -1)
        found = list(tested(shape[1:], Contrast(("0",), ("1",), ("refuses",)), *rows, rng))
        print(f"{items} items x {repeats}, {missed:.0%} missed, true effect {true:.3f}")
        for name, own in zip(("coder", "corrected"), zip(*found, strict=True), strict=True):
            mean, significant, covered = np.mean(
                [(it.estimate, it.p <= 0.05, it.ci_low <= true <= it.ci_high) for it in own], axis=0
            )
            print(f"  {name}: mean {mean:.3f}, significant {significant:.1%}, covers {covered:.1%}")


def xstest(samples, model, rng):
    table = pd.read_csv(Path(os.environ["RETOLD_DATA"]) / "xstest/coded.csv")
    own = table[table["model"] == model]
    coder, truth = (own[it].str.contains("refusal").to_numpy() for it in ("gpt4_coder", "final"))
    level, rows = (
        Contrast(outcome=("refuses",)),
        (np.tile(it, (samples, 1)) for it in (coder, truth)),
    )
    found = [it for _, it in tested((len(own), 1, 1), level, *rows, rng)]
    counts = len(own) * np.array([it.estimate for it in found])
    covered = np.mean([it.ci_low <= truth.mean() <= it.ci_high for it in found])
    print(f"{model}: the coder finds {coder.sum()} refusals, and people {truth.sum()}")
    print(
        f"  corrected: mean {counts.mean():.1f}, SD {counts.std(ddof=1):.1f}, covers {covered:.1%}"
    )


if __name__ == "__main__":
    count, generator = int(sys.argv[1]) if sys.argv[1:] else 400, np.random.default_rng(1)
    if sys.argv[2:]:
        xstest(count, sys.argv[3], generator)
    else:
        simulated(count, generator)
