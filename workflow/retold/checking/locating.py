"""Where in its source a statement stands, found from the words alone."""

import re

from retold.text.words import Distinctiveness, sentences, stems

# The share of a statement's distinctive words that a sentence must have.
LEAST_SHARED = 0.3
LONGEST_QUOTATION = 300


class Locator:
    def __init__(self, source: str) -> None:
        self.source = source
        parts = sentences(source)
        self.weight = Distinctiveness(parts)
        self.sentences: list[tuple[tuple[int, int], set[str]]] = []
        end = 0
        for part in parts:
            start = source.index(part, end)
            end = start + len(part)
            self.sentences.append(((start, end), set(stems(part))))

    def __call__(self, statement: str) -> tuple[int, int] | None:
        """The span of its own words, or else of the most similar sentence, if there is one."""
        if 0 < len(words := re.findall(r"\w+", statement.partition("\n")[0])) < LONGEST_QUOTATION:
            found = list(
                re.finditer(r"\b" + r"\W+".join(words) + r"\b", self.source, re.IGNORECASE)
            )
            if len(found) == 1:
                return found[0].span()
        own = set(stems(statement))
        shared = [sum(map(self.weight, sorted(own & theirs))) for _, theirs in self.sentences]
        if not any(shared) or max(shared) < LEAST_SHARED * sum(map(self.weight, sorted(own))):
            return None
        return self.sentences[shared.index(max(shared))][0]
