"""What every measure provides. Its libraries are imported only when it measures."""

from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import Any, cast

from retold.calls.records import ReplySource
from retold.core import registry
from retold.kinds.chain.measures.records import Text, Value
from retold.reading.yaml_file import KeyPath
from retold.study.materials import Materials
from retold.study.measure import Measure


class Measurer:
    # What its values count, in the plural.
    unit = "points"
    # The least and the most that a value can be.
    scale: tuple[float, float] = (0, inf)
    is_length = False
    # Whether it gives no value for a text in another language.
    english_only = False
    # Whether it compares a text with the story. Its value at step 0 is then true by definition.
    needs_source = False
    # Whether it compares the chains with each other, which ties their values together.
    between_chains = False
    # Whether it compares the agents of one population with each other.
    between_agents = False
    # Whether its values are an automatic coding, which people should check. It quotes the text,
    # so it is given the layout too.
    finds_additions = False
    # Whether it is given a text as it was typed, with its bullets and dashes.
    reads_layout = False
    # Whether it takes this machine's cores and memory.
    in_process = False
    # The libraries whose versions a lock freezes.
    libraries: tuple[str, ...] = ()

    def schema(self) -> dict[str, Any]:
        """Of its entry under `measures`. One that requires no key can be used by name alone."""
        return {"additionalProperties": False, "properties": {"kind": True}}

    def resolve(self, entry: dict[str, Any], at: KeyPath, materials: Materials) -> Measure:
        return Measure(entry["kind"])

    def limits(self, measure: Measure) -> tuple[float, float]:
        """The ends of its scale, or the `low` and `high` among its settings."""
        low, high = self.scale
        return measure.settings.get("low", low), measure.settings.get("high", high)

    def describe(self, measure: Measure) -> str:
        """For the methods text, after "was"."""
        raise NotImplementedError

    def require_ready(self) -> None:
        """Raises if this machine lacks something that it needs."""

    def download(self) -> None:
        """Fetches what a node with no network would need."""

    def value(self, measure: Measure, text: str, source: str) -> float | None:
        """For a measure that takes one text at a time."""
        raise NotImplementedError

    def values(self, measure: Measure, texts: Sequence[Text], directory: Path) -> list[Value]:
        """The texts are in the order of their chains, agents and steps."""
        pairs = dict.fromkeys((it.text, it.source) for it in texts)
        known = {pair: self.value(measure, *pair) for pair in pairs}
        return [valued(known[it.text, it.source], "The text has no words.") for it in texts]

    async def ask(self, measure: Measure, text: str, source: str, replies: ReplySource) -> Value:
        """For a measure that calls models."""
        raise NotImplementedError


def valued(value: float | None, otherwise: str) -> Value:
    return Value(note=otherwise) if value is None else Value(float(value))


def measurer_of(measure: Measure) -> Measurer:
    return cast(Measurer, registry.measure(measure.kind))


def libraries_of(measure: Measure) -> tuple[str, ...]:
    measurer = measurer_of(measure)
    return (*measurer.libraries, "markdown-it-py", *["py3langid"] * measurer.english_only)
