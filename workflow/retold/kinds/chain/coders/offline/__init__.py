"""The default coder: small open models on the CPU, with weights fitted to people's codes."""

import sys
from pathlib import Path
from typing import Any

from retold.errors import Problem, RetoldError
from retold.kinds.chain.coders.offline.cache import CachedCoder, stored_versions
from retold.kinds.chain.coders.offline.identity import VERSION
from retold.kinds.chain.coders.offline.identity import identity as current_identity
from retold.kinds.chain.coding.coder import AutomaticCoder
from retold.kinds.chain.coding.records import TextCoder
from retold.migrations.config import REMOVED_KEYS
from retold.paths import SCORES
from retold.study.materials import Materials
from retold.study.records import Coder


class Offline(AutomaticCoder):
    description = "retold's offline coder"
    caveat = (
        "The offline coder's weights were fitted on the 2023 study, so its scores there flatter "
        "it. docs/offline-coder.md has the figures with that study left out."
    )
    in_process = True
    english_only = True
    libraries = ("tokenizers",)

    def resolve(self, entry: dict[str, Any], materials: Materials) -> Coder:
        if "version" in entry:
            at = ("coder", "version")
            materials.config.complain(at, "Unknown key 'version' in coder.", REMOVED_KEYS[at])
        return super().resolve({k: v for k, v in entry.items() if k != "version"}, materials)

    def identity(self, coder: Coder) -> dict[str, str]:
        return current_identity()

    def can_run(self, identity: dict[str, str]) -> bool:
        return identity == current_identity()

    def download(self) -> None:
        from retold.text.networks import Networks

        Networks()

    def open(self, identity: dict[str, str], directory: Path) -> TextCoder:
        def load() -> TextCoder:
            if not self.can_run(identity):
                cause = (
                    f"Version {identity['version']} of the offline coder has no stored score for "
                    "some texts, and this retold cannot run that version."
                )
                fix = (
                    "Restore the scores, or install the retold that made them. To code everything "
                    "again with today's coder, move this folder out of the study."
                )
                raise RetoldError(Problem(cause, fix, SCORES))
            _warn_of_recoding(directory)
            from retold.kinds.chain.coders.offline.coder import OfflineCoder

            return OfflineCoder()

        return CachedCoder(directory / SCORES, identity, load)


def _warn_of_recoding(directory: Path) -> None:
    stored = stored_versions(directory / SCORES)
    if stored and VERSION not in stored:
        print(
            f"warning: This study was coded by version {max(stored)} of the offline coder. "
            f"Version {VERSION} now codes it again, so its results may change.",
            file=sys.stderr,
        )
