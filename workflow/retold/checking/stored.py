"""Moved."""

from typing import Any

from retold.checking.folder import sheet_files

__all__ = ["codes_table", "read_sheet_codes", "sheet_files"]


def read_sheet_codes(*given: Any) -> Any:
    from retold.kinds.chain.sheets import codes

    return codes.read_sheet_codes(*given)


def codes_table(*given: Any) -> Any:
    from retold.kinds.chain.sheets import codes

    return codes.codes_table(*given)
