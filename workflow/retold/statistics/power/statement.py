"""The power of the design as it stands, kept for its preregistration. It imports no pandas."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from retold.core.files import digest, readable_json, write_atomically
from retold.paths import RESULTS
from retold.study.records import Study

FOLDER = RESULTS / "power"
STATEMENTS, DECISIONS = FOLDER / "statements.json", FOLDER / "decisions.json"
# For a person to say whether a retelling conveys a proposition. It is a guess, and was not timed.
SECONDS_A_DECISION = 10
T = TypeVar("T")


def time_for(decisions: int) -> str:
    hours = decisions * SECONDS_A_DECISION / 3600
    return f"about {max(hours, 0.1):.1f} hours at {SECONDS_A_DECISION} seconds each"


def design_digest(study: Study, name: str) -> str:
    experiment, analysis = study.experiments[name], study.analysis
    stories = [study.stories[story].propositions for story in experiment.story_names()]
    rule = analysis.primary_method, analysis.alpha, analysis.covariates
    # All cells of all experiments share people's sample.
    sample = analysis.decisions, [len(it.cells()) for it in study.experiments.values()]
    coded = sample if experiment.needs_coding() else None
    return digest(msgspec.to_builtins([name, experiment, stories, rule, coded]))


def keep_statements(
    directory: Path, study: Study, new: Mapping[str, Sequence[str]], decisions: Mapping[str, int]
) -> None:
    """By experiment. Those of other experiments stay, as long as their designs do."""
    statements = {**stated_power(directory, study), **new}
    needed = {**_kept(directory / DECISIONS, study, dict[str, int]), **decisions}
    by_design = {design_digest(study, name): it for name, it in needed.items()}
    write_atomically(directory / DECISIONS, readable_json(by_design))
    # They hold too once the lock, or the config, has taken over that number of decisions.
    studies = study, with_planned_decisions(directory, study)
    said = {design_digest(own, name): it for name, it in statements.items() for own in studies}
    write_atomically(directory / STATEMENTS, readable_json(said))


def stated_power(directory: Path, study: Study) -> dict[str, tuple[str, ...]]:
    """A statement for each hypothesis, by experiment. One that has changed since has none."""
    return _kept(directory / STATEMENTS, study, dict[str, tuple[str, ...]])


def with_planned_decisions(directory: Path, study: Study) -> Study:
    """With the decisions that `retold power` found it to need, unless it has a plan of its own."""
    needed = _kept(directory / DECISIONS, study, dict[str, int]).values()
    planned = study.analysis.decisions or max(needed, default=None)
    return replace(study, analysis=replace(study.analysis, decisions=planned))


def _kept(file: Path, study: Study, shape: type[dict[str, T]]) -> dict[str, T]:
    try:
        kept = msgspec.json.decode(file.read_bytes(), type=shape)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    designs = {name: design_digest(study, name) for name in study.experiments}
    return {name: kept[design] for name, design in designs.items() if design in kept}
