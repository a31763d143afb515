"""Likeness in wording between the agents of one population, at one step."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.kinds.chain.measures.measurer import Measurer
from retold.kinds.chain.measures.records import Place, Text, Value
from retold.reading.yaml_file import KeyPath
from retold.study.materials import Materials
from retold.study.measure import Measure
from retold.text.words import words

ALONE = Value(note="It has no words, or no other agent's text at this step has any.")


class WordOverlap(Measurer):
    scale = (0, 1)
    between_agents = True

    def schema(self) -> dict[str, Any]:
        known = {"kind": True, "raw": {"type": "boolean"}}
        return {"additionalProperties": False, "properties": known}

    def resolve(self, entry: dict[str, Any], at: KeyPath, materials: Materials) -> Measure:
        return Measure(entry["kind"], {"raw": True} if entry.get("raw") else {})

    def describe(self, measure: Measure) -> str:
        raw = " (runs of letters, in the whole reply)" if measure.settings else ""
        return (
            f"the Jaccard index of the sets of lower-case words{raw} in an agent's text and in "
            "each other agent's text in its population at that step, averaged over those agents"
        )

    def values(self, measure: Measure, texts: Sequence[Text], directory: Path) -> list[Value]:
        split = _letters if measure.settings else words
        steps: dict[Place, dict[Place, set[str]]] = defaultdict(dict)
        for text in texts:
            if own := set(split(text.text)):
                steps[replace(text.place, agent=None)][text.place] = own
        found = {
            place: Value(value)
            for group in steps.values()
            if len(group) > 1
            for place, value in zip(group, mean_overlaps(list(group.values())), strict=True)
        }
        return [found.get(it.place, ALONE) for it in texts]


def mean_overlaps(sets: Sequence[set[str]]) -> list[float]:
    """Each set's mean Jaccard index with the others."""
    import numpy as np

    columns = {word: number for number, word in enumerate(set.union(*sets))}
    has = np.zeros((len(sets), len(columns)), dtype=np.float32)
    for row, own in zip(has, sets, strict=True):
        row[[columns[word] for word in own]] = 1
    shared = (has @ has.T).astype(float)
    sizes = shared.diagonal()
    indices = shared / (sizes[:, None] + sizes - shared)
    return list(map(float, (indices.sum(axis=1) - 1) / (len(sets) - 1)))


def _letters(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())
