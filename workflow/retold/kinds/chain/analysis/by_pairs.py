"""The correction from a sample of single pairs, drawn with unequal chances."""

import numpy as np

from retold.kinds.chain.analysis.correction import Correction, code_weights
from retold.kinds.chain.analysis.grids import PairSample
from retold.kinds.chain.analysis.sides import Members
from retold.kinds.chain.sheets.pair_sampling import FEWEST_DECISIONS, sampling_variance
from retold.statistics.estimate import Booleans, Floats

# The share of a sample that may be left blank. More could hide the hard cases.
MOST_OWED = 0.05
TOP_UP = "`retold sheets export --decisions` draws more."


def corrected_by_pairs(members: Members, machine: Floats, sample: PairSample) -> Correction:
    """q + weight × (person − q), and the machine's own code where no sample reaches."""
    expected, decided = sample.expected.kept(members), sample.decided.kept(members)
    design = {name: values[members.row] for name, values in sample.design.items()}
    errors = np.nan_to_num(decided - expected)
    codes = np.where(np.isnan(expected), machine, expected + design["weight"] * errors)
    weights = code_weights(members, codes)
    used, covered, answered = weights != 0, ~np.isnan(expected), ~np.isnan(decided)

    def count(chosen: Booleans) -> int:
        """A proposition may be several members, but is one decision."""
        member, chain, step = np.nonzero(chosen & used)
        return len(np.unique(np.ravel_multi_index((members.row[member], chain, step), shape)))

    shape = sample.expected.present.shape
    decisions, population = count(answered), count(covered)
    owed = count(~answered & ((design["owed"] == 1) | (design["weight"] > 0)))
    # Pairs that came late need their share of the fewest decisions, too.
    cohorts = (design["since"] == wave for wave in np.unique(design["since"][covered]))
    counts = [(count(cohort & answered), count(cohort)) for cohort in cohorts]
    unreached = count(~covered) + sum(
        size
        for done, size in counts
        if size and done < min(size, FEWEST_DECISIONS * size // population)
    )
    obstacle = doubt = ""
    if decisions < min(FEWEST_DECISIONS, population) or not population:
        obstacle = (
            f"People made {decisions} decisions on this contrast, and a test takes "
            f"{FEWEST_DECISIONS}: {TOP_UP}"
        )
    elif unreached:
        doubt = f"{unreached:,} pairs came after people's sample, and are unchecked: {TOP_UP}"
    elif owed > MOST_OWED * (decisions + owed):
        doubt = (
            f"{owed:,} of the decisions asked for are blank or lack their resolution: have the "
            "sheet finished, and import it again."
        )
    pairs = population, sample.decided_in_study, sample.left_in_study
    reach = weights * design["draw_weight"]
    variance = _variance(reach * errors, design, used & answered)
    unseen = max(0.0, _one_error_a_side(members, reach, design, used & answered) - variance)
    return Correction(codes, decisions, variance + unseen, obstacle, doubt, None, pairs, unseen)


def _one_error_a_side(
    members: Members, reach: Floats, design: dict[str, Floats], chosen: Booleans
) -> float:
    """The least variance to believe. To meet no error is not to show that there is none."""
    squares = reach**2 * (1 - design["inclusion_probability"])
    drawn = chosen & ~np.isnan(squares)
    sides = (squares[side][drawn[side]] for side in (members.focal, ~members.focal))
    return sum(float(side.mean()) for side in sides if len(side))


def _variance(terms: Floats, design: dict[str, Floats], chosen: Booleans) -> float:
    variance = 0.0
    for wave in np.unique(design["wave"][chosen & ~np.isnan(design["wave"])]):
        drawn = chosen & (design["wave"] == wave)
        _, first, pair = np.unique(
            design["position"][drawn], return_index=True, return_inverse=True
        )
        chances = design["inclusion_probability"][drawn][first]
        variance += sampling_variance(np.bincount(pair, terms[drawn]), chances)
    return variance
