"""Moved."""

from retold.kinds.chain.sheets.columns import DECISIONS

__all__ = ["DECISIONS"]
