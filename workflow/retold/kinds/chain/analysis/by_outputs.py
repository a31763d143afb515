"""The correction from a sample of whole outputs."""

from collections.abc import Sequence

import numpy as np

from retold.kinds.chain.analysis.correction import OUTPUTS, Correction, code_weights
from retold.kinds.chain.analysis.grids import CodeGrid
from retold.kinds.chain.analysis.sides import Members
from retold.kinds.chain.sheets.output_sampling import FEWEST_OUTPUTS
from retold.statistics.estimate import Booleans, Floats, ratio


def corrected_codes(machine: Floats, human: Floats, inclusion: Floats) -> Floats:
    """machine + (sampled / π) × (human − machine), for members by chains by steps.

    The weights 1 / π are scaled to add up to the number of outputs (Hájek's estimator). Each
    member's mean error is spread over all its outputs, and what is left stays with the sampled
    ones, so that the variance between chains includes the drawing of the sample.
    """
    errors = human - machine
    weights = np.where(np.isnan(errors), 0, 1 / inclusion)
    weights = ratio(weights, weights.sum(axis=OUTPUTS, keepdims=True))
    errors = np.nan_to_num(errors)
    mean_error = (weights * errors).sum(axis=OUTPUTS, keepdims=True)
    outputs = (~np.isnan(machine)).sum(axis=OUTPUTS, keepdims=True)
    sampled = (weights > 0).sum(axis=OUTPUTS, keepdims=True)
    small_sample = np.sqrt(sampled / np.maximum(sampled - 1, 1))
    corrected: Floats = (
        machine + mean_error + outputs * weights * (errors - mean_error) * small_sample
    )
    return corrected


def corrected_by_outputs(
    members: Members, machine: Floats, people: Sequence[CodeGrid]
) -> Correction:
    """Several people's corrections are averaged, by how much each one coded."""
    total, weight = np.zeros(machine.shape), np.zeros((len(members), 1, 1))
    seen = np.zeros(machine.shape, dtype=bool)
    for person in people:
        assert person.inclusion is not None
        human = person.kept(members)
        both = ~np.isnan(human - machine)
        coded = both.sum(axis=OUTPUTS, keepdims=True)
        own = corrected_codes(machine, human, person.inclusion[members.row])
        total += coded * np.nan_to_num(own)
        weight += coded
        seen |= ~np.isnan(human)
    codes = np.where(np.isnan(machine), np.nan, ratio(total, weight))
    sampled, outputs = seen.sum(axis=OUTPUTS), (~np.isnan(machine)).sum(axis=OUTPUTS)
    obstacle = ""
    if (thin := sampled < np.minimum(FEWEST_OUTPUTS, outputs)).any() or not seen.any():
        obstacle = (
            f"People coded as few as {sampled[thin].min(initial=FEWEST_OUTPUTS - 1)} outputs of a "
            f"story, and a test takes {FEWEST_OUTPUTS}: export a larger --sample, or --decisions."
        )
    decisions = int(seen[np.unique(members.row, return_index=True)[1]].sum())
    # The sampled outputs' errors are seen only through the chains that hold them.
    df = max(1, int(seen.any(axis=(0, 2)).sum()) - 1)
    variance = _variance(members, codes - machine, seen)
    return Correction(codes, decisions, variance, obstacle, df=df)


def _variance(members: Members, changes: Floats, seen: Booleans) -> float:
    """From how the sampled outputs' errors vary, which `corrected_codes` leaves in the changes."""
    counts = (~np.isnan(changes)).sum(axis=OUTPUTS, keepdims=True)
    mean = ratio(np.nansum(changes, axis=OUTPUTS, keepdims=True), counts)
    unsampled = 1 - ratio(seen.sum(axis=OUTPUTS, keepdims=True), counts)
    terms = np.nan_to_num(code_weights(members, changes) * (changes - mean) * np.sqrt(unsampled))
    by_output = np.zeros((members.family.max(initial=0) + 1, *changes.shape[1:]))
    np.add.at(by_output, members.family, terms)
    return float((by_output**2).sum())
