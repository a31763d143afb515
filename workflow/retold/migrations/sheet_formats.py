"""Sheet keys and returned codes of versions 1 and 2, which were all about retellings."""

from typing import Any

Stored = dict[str, Any]

EARLIER_VERSIONS = (1, 2)
# The columns that those sheets had, and the words that they took for a resolution.
FORM = {
    "source": "story",
    "reply": "retelling",
    "statement": "statement",
    "answer": "present",
    "follow_up": "resolution",
    "spellings": {
        **dict.fromkeys(("negative", "neg", "resolved_negative"), "negative"),
        **dict.fromkeys(("positive", "pos", "resolved_positive"), "positive"),
        **dict.fromkeys(("ambiguous", "still_ambiguous", "neutral", "neither"), "ambiguous"),
        "absent": None,
    },
    "neutral": "ambiguous",
}


def upgraded(stored: Stored) -> Stored:
    """A key or a returned sheet in version 3. Any other version comes back as it is."""
    if stored["version"] not in EARLIER_VERSIONS:
        return stored
    return stored | {"version": 3} | (_returned(stored) if "marks" in stored else _key(stored))


def _key(stored: Stored) -> Stored:
    return {
        "question": stored.get("question", "conveyed"),
        "form": FORM,
        "outputs": {
            name: it | {"source": it["story"], "place": [it["chain"], it["step"]]}
            for name, it in stored["outputs"].items()
        },
        "items": stored.get("pairs", {}),
        "sampling": {"draws": stored["draws"], "frame": stored.get("frame", {})},
    }


def _returned(stored: Stored) -> Stored:
    marks = stored["marks"].items()
    return {"marks": {row: mark | {"choice": mark.get("resolution")} for row, mark in marks}}
