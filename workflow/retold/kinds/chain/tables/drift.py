"""How outputs change along a chain, whatever the propositions: length, likeness, convergence."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from retold.answers.wrappers import unwrapped
from retold.kinds.chain.measures.convergence import Consensus
from retold.kinds.chain.measures.similarity import direction, dot
from retold.tables.columns import CELL, OUTPUT
from retold.tables.gathered import Gathered, few_at_a_time
from retold.text.layout import plain
from retold.text.words import words


def drift_table(gathered: Gathered, responses: pd.DataFrame) -> pd.DataFrame:
    outputs = responses.loc[
        responses["valid"] & (responses["role"] == "retelling"),
        [*OUTPUT, "simulated", "batch", "place"],
    ]
    # In the order of the rows, which are sorted by these columns.
    values = []
    for (*_, story), own in outputs.groupby([*CELL, "story"]):
        original = gathered.study.stories[str(story)].text
        source, whole = direction(plain(original)), max(1, len(words(plain(original))))
        steps: dict[int | None, Consensus] = defaultdict(Consensus)
        # A story's texts may not fit in memory, so they are gone through twice.
        for step, text in _texts(gathered, own, original):
            steps[step].add(direction(text))
        for step, text in _texts(gathered, own, original):
            vector, length = direction(text), len(words(text))
            values.append(
                (length, length / whole, dot(vector, source), steps[step].likeness(vector))
            )
    found = pd.DataFrame(
        values, outputs.index, ["words", "length_ratio", "similarity", "convergence"]
    )
    return outputs.join(found)


def _texts(gathered: Gathered, rows: pd.DataFrame, story: str) -> Iterator[tuple[int | None, str]]:
    """Each output's step, and its text without wrapper and layout."""
    for part in few_at_a_time(rows):
        yield from ((it.step, plain(unwrapped(it.text, story))) for it in gathered.replies(part))
