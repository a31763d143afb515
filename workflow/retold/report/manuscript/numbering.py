"""Numbers the tables and figures of a manuscript, in the order in which its text cites them."""

from collections import Counter

from retold.report import wording as w
from retold.report.figures.gallery import Picture
from retold.report.manuscript.blocks import Numbered
from retold.report.tabular.table import Table


class Numbering:
    """The methods and the results share one. A supplement's has the prefix "S"."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        self.items: list[Numbered] = []
        self._counts: Counter[type] = Counter()
        self._printed = 0

    def add(self, item: Table | Picture) -> Numbered:
        self._counts[type(item)] += 1
        self.items.append(Numbered(self._counts[type(item)], item, self.prefix))
        return self.items[-1]

    def signpost(self, item: Table | Picture) -> str:
        """Numbers it, and gives a sentence such as "Table 3 gives the stories."."""
        numbered = self.add(item)
        verb = "gives" if isinstance(item, Table) else "shows"
        return f"{numbered.label} {verb} {w.uncapital(numbered.title)}."

    def to_print(self) -> list[Numbered]:
        """Those added since the last call. APA style puts tables before figures."""
        new, self._printed = self.items[self._printed :], len(self.items)
        return sorted(new, key=lambda it: not isinstance(it.item, Table))
