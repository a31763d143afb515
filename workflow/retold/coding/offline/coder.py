"""The offline coder."""

import json
from collections.abc import Sequence

from retold.coding.offline.identity import WEIGHTS_FILE, require_libraries
from retold.coding.records import Claim, Code
from retold.coding.words import sentences

_WINDOW_CHARACTERS = 400


class OfflineCoder:
    def __init__(self) -> None:
        require_libraries()
        from retold.coding.offline.models import Embedder

        self._embedder = Embedder()
        self._threshold = json.loads(WEIGHTS_FILE.read_text())["threshold"]

    def code(self, story: str, claims: Sequence[Claim], texts: Sequence[str]) -> list[list[Code]]:
        if not claims:
            return [[] for _ in texts]
        wanted = self._embedder.embed([claim.gloss or claim.text for claim in claims])
        rows = []
        for text in texts:
            parts = [
                sentence[start : start + _WINDOW_CHARACTERS]
                for sentence in sentences(text)
                for start in range(0, len(sentence), _WINDOW_CHARACTERS)
            ] or [""]
            similarity = wanted @ self._embedder.embed(parts).T
            rows.append(
                [
                    Code(
                        True,
                        float(row.max()),
                        "ambiguous" if claim.ambiguous else None,
                        parts[row.argmax()],
                    )
                    if row.max() >= self._threshold
                    else Code(False, float(row.max()))
                    for claim, row in zip(claims, similarity, strict=True)
                ]
            )
        return rows
