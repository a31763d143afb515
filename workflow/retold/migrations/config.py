"""Config keys that earlier releases took, and that are gone."""

from pathlib import Path

from retold.core.files import readable_json, write_atomically
from retold.paths import CONFIG
from retold.reading.yaml_file import KeyPath, read_yaml

# What to do about each.
REMOVED_KEYS: dict[KeyPath, str] = {
    ("analysis", "people_decide"): (
        "It was removed, since people's codes decide wherever there are enough. Delete the line. "
        "If it said false, write `primary_coder: offline` in its place, or your coder's kind."
    ),
    ("analysis", "whole_questions"): (
        "It was removed, since it let a hedging judge pass for a biased one. Delete the line."
    ),
    ("coder", "version"): (
        "It was removed. Delete the line. A locked study keeps the scores that it registered, and "
        "any other is coded by today's coder."
    ),
}


def without_removed_keys(study: Path, scratch: Path) -> list[Path]:
    """Config files with which to load a finished study that must not be edited, as an archive.

    None if its own will do, and otherwise a copy in `scratch`. What the keys meant is not lost:
    it is taken from the study's lock, or from its record of the run.
    """
    data = read_yaml(study / CONFIG).data if (study / CONFIG).is_file() else None
    found = [
        data[section].pop(key)
        for section, key in REMOVED_KEYS
        if isinstance(data, dict) and isinstance(data.get(section), dict) and key in data[section]
    ]
    if found:
        write_atomically(scratch / CONFIG.name, readable_json(data))
    return [scratch / CONFIG.name] if found else []
