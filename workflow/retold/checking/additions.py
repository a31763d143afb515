"""Moved."""

from retold.kinds.chain.sheets.additions import export_additions, read_checks

__all__ = ["export_additions", "read_checks"]
