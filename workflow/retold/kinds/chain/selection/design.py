"""A resolved selection experiment."""

from typing import ClassVar

from retold.kinds.chain.design import ChainExperiment


class SelectionExperiment(ChainExperiment, frozen=True, tag="selection"):
    default_steps: ClassVar[int] = 5
    default_prompt: ClassVar[str] = "select"
    placeholders: ClassVar[tuple[str, ...]] = ("story", "count", "statements")
    selects: ClassVar[bool] = True
