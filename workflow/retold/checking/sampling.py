"""Moved."""

from retold.kinds.chain.sheets.output_sampling import FEWEST_OUTPUTS

__all__ = ["FEWEST_OUTPUTS"]
