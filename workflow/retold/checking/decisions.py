"""Moved."""

from retold.kinds.chain.sheets.decisions import decisions_table, read_decisions

__all__ = ["decisions_table", "read_decisions"]
