"""The power of the design as it stands, kept for its preregistration. It imports no pandas."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from retold.core.files import digest, readable_json, write_atomically
from retold.paths import RESULTS
from retold.study.records import Study

FOLDER = RESULTS / "power"
STATEMENTS = FOLDER / "statements.json"


def design_digest(study: Study, name: str) -> str:
    experiment, analysis = study.experiments[name], study.analysis
    stories = [study.stories[story].propositions for story in experiment.story_names()]
    rule = analysis.primary_method, analysis.alpha, analysis.covariates
    return digest(msgspec.to_builtins([name, experiment, stories, rule]))


def keep_statements(directory: Path, study: Study, new: Mapping[str, Sequence[str]]) -> None:
    """By experiment. Those of other experiments stay, as long as their designs do."""
    statements = {**stated_power(directory, study), **new}
    by_design = {design_digest(study, name): own for name, own in statements.items()}
    write_atomically(directory / STATEMENTS, readable_json(by_design))


def stated_power(directory: Path, study: Study) -> dict[str, tuple[str, ...]]:
    """A statement for each hypothesis, by experiment. One that has changed since has none."""
    try:
        kept = msgspec.json.decode(
            (directory / STATEMENTS).read_bytes(), type=dict[str, tuple[str, ...]]
        )
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    designs = {name: design_digest(study, name) for name in study.experiments}
    return {name: kept[design] for name, design in designs.items() if design in kept}
