"""What every automatic coder provides."""

from pathlib import Path
from typing import Any, cast

from retold.calls.records import ReplySource
from retold.core import registry
from retold.kinds.chain.coding.records import BlindStory, Code, TextCoder
from retold.study.materials import Materials
from retold.study.records import Coder


class AutomaticCoder:
    # For the methods text.
    description = "an automatic coder"
    # Said beside its scores against people.
    caveat = ""
    # Whether it takes this machine's cores and memory.
    in_process = False
    calls_models = False
    # Whether it can code only a story in English.
    english_only = False
    # The libraries whose versions a lock freezes.
    libraries: tuple[str, ...] = ()

    def schema(self) -> dict[str, Any]:
        return {}

    def resolve(self, entry: dict[str, Any], materials: Materials) -> Coder:
        for key in entry.keys() - {"kind"}:
            cause = f"coder.{key} has no effect on the {entry['kind']} coder."
            materials.config.complain(("coder", key), cause, "Remove it, or use another kind.")
        return Coder(entry["kind"], always=True)

    def identity(self, coder: Coder) -> dict[str, str]:
        """What decides its scores, beside retold's code. It keys any that are stored."""
        return {}

    def can_run(self, identity: dict[str, str]) -> bool:
        """False for an earlier version, of which only the stored scores are left."""
        return True

    def require_ready(self) -> None:
        """Raises if this machine lacks something that it needs."""

    def download(self) -> None:
        """Fetches what a node with no network would need."""

    def open(self, identity: dict[str, str], directory: Path) -> TextCoder:
        """For a coder that calls no model. It is given only texts in its claims' language."""
        raise NotImplementedError

    async def ask(
        self, coder: Coder, story: BlindStory, text: str, replies: ReplySource
    ) -> list[Code]:
        """For a coder that calls models: a code for each claim."""
        raise NotImplementedError


def coder_of(coder: Coder) -> AutomaticCoder:
    return cast(AutomaticCoder, registry.coder(coder.kind))
