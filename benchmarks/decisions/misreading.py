"""How often a result is `supported` when replies are misread, before and after people check some.

Each simulated survey has 40 items in two versions, with ten replies to each.
"""

import numpy as np
import pandas as pd

from retold.checking.agreement import with_doubts
from retold.statistics.t_tests import Scale, mean_test

STUDIES, ITEMS, REPEATS = 400, 40, 10
# The true effect; the share of all replies that is misread at random; the share of one side's that
# is misread in the effect's favour; further replies, outside the contrast; and the sample size.
SCENARIOS = [
    (0, 0, 0.15, 0, 100),
    (0, 0, 0.05, 0, 100),
    (0, 0, 0.15, 1600, 100),
    (0.3, 0.01, 0, 0, 100),
    (0.15, 0.01, 0, 0, 100),
    (0.15, 0.01, 0, 0, 400),
]
CELL = {"experiment": "e", "model": "m", "condition": "c"}


def supported(rng, effect, at_random, in_favour, others, checked):
    true = rng.random((2, ITEMS, REPEATS)) < np.array([0.5 + effect, 0.5])[:, None, None]
    read = true ^ (rng.random(true.shape) < at_random)
    read[0] |= rng.random(true[0].shape) < 2 * in_favour
    result = mean_test((read[0].mean(axis=1) - read[1].mean(axis=1)), 0.05, Scale(-1, 1, 0.1))
    agrees = rng.choice(np.append(read == true, np.ones(others, bool)), checked, replace=False)
    checks = pd.DataFrame(CELL | {"asked": "answer", "stands": True, "agrees": agrees})
    row = result.row() | CELL | {"contrast": "x", "scale": "proportion", "smallest_effect": np.nan}
    found = result.p <= 0.05 and result.estimate > 0
    return found, found and not with_doubts(pd.DataFrame([row]), checks, 0.05)["caution"][0]


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    for scenario in SCENARIOS:
        before, after = np.mean([supported(rng, *scenario) for _ in range(STUDIES)], axis=0)
        print(scenario, f"unchecked {before:.1%}, checked {after:.1%}")
