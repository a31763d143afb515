"""A quick look at a study, valid or not. It reads nothing outside the study's folder."""

from dataclasses import dataclass, field
from pathlib import Path

from retold.api.sheets import sample_name
from retold.calls.credentials import key_variable
from retold.errors import Problem, RetoldError
from retold.paths import LOCK
from retold.registration.enforcement import described_losses, drift
from retold.registration.lock_file import read_ledger
from retold.registration.since_lock import History
from retold.statistics.power.statement import stated_power
from retold.study.load import LoadedStudy, load_study
from retold.workflow.admission import as_it_stands
from retold.workflow.slicing import called_models


@dataclass(frozen=True)
class Outline:
    # What is wrong in the config or the materials. If anything is, only `locked` is known.
    problems: tuple[Problem, ...]
    locked: bool
    # How it differs from its lock, until `amend` records that.
    unrecorded: tuple[str, ...] = ()
    # For each hosted model that is called, the variable that holds its key. None if it names none.
    keys: dict[str, str | None] = field(default_factory=dict)
    # What `power` found for each experiment, if the design is still the same.
    power: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The `sample_name` of all that a program codes for people to check, and the decisions planned.
    coded: tuple[str, ...] = ()
    decisions: int | None = None
    third_party: str = ""


def outline(directory: str | Path = ".") -> Outline:
    folder = Path(directory)
    try:
        return _outline(load_study(folder, confined=True), folder)
    except RetoldError as error:
        return Outline(error.problems, (folder / LOCK).is_file())


def _outline(loaded: LoadedStudy, folder: Path) -> Outline:
    study, access, unrecorded = loaded.study, loaded.run_settings.access, []
    decisions = study.analysis.decisions
    if ledger := read_ledger(folder):
        frozen = ledger.latest.frozen
        changes, deviations = drift(frozen, as_it_stands(loaded, ledger))
        unrecorded = [*changes, *deviations, *described_losses(History(folder, ledger))]
        decisions = frozen.study.analysis.decisions
    hosted = [name for name in called_models(study) if study.models[name].hosted]
    coded = [name for name, it in study.experiments.items() if it.needs_coding()]
    return Outline(
        (),
        bool(ledger),
        tuple(unrecorded),
        {name: key_variable(study.models[name], access[name]) for name in hosted},
        stated_power(folder, study),
        tuple(sorted({sample_name(study, name) for name in coded})),
        decisions if isinstance(decisions, int) else None,
        study.third_party,
    )
