"""Regular expressions that are compiled when they are first used."""

import re
from typing import Any, cast


def lazy_pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. The reply readers' patterns take a quarter of a second to compile, and
    most commands that import them read no reply. Call its methods: `re.sub` will not take it."""
    return cast(re.Pattern[str], _LazyPattern(text, flags))


class _LazyPattern:
    def __init__(self, text: str, flags: int) -> None:
        self._given = text, flags

    def __getattr__(self, name: str) -> Any:
        # Kept as an attribute, so that only the first use comes here.
        found = vars(self)[name] = getattr(re.compile(*self._given), name)
        return found
