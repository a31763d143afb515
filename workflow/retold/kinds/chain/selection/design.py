"""A resolved selection experiment."""

from typing import ClassVar

from retold.kinds.chain.design import ChainExperiment


class SelectionExperiment(ChainExperiment, frozen=True, tag="selection"):
    default_steps: ClassVar[int] = 5
    default_prompt: ClassVar[str] = "select"
    placeholders: ClassVar[tuple[str, ...]] = ("story", "count", "statements")
    each_step: ClassVar[str] = "each step selected all but one of the statements left"
    selects: ClassVar[bool] = True
