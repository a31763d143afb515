"""Moved."""

from retold.kinds.chain.sheets.pair_sampling import FEWEST_DECISIONS, sampling_variance

__all__ = ["FEWEST_DECISIONS", "sampling_variance"]
