"""Length in characters."""

from retold.kinds.chain.measures.measurer import Measurer
from retold.study.measure import Measure


class Characters(Measurer):
    unit = "characters"
    is_length = True

    def describe(self, measure: Measure) -> str:
        return "the number of characters, spaces included"

    def value(self, measure: Measure, text: str, source: str) -> float:
        return len(text)
