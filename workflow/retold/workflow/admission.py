"""Every check that stands between a config and its first call. `retold check` runs the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from retold.calls.budget import budget_problems
from retold.errors import RetoldError
from retold.migrations.defaults import with_earlier_defaults
from retold.migrations.locks import all_earlier, locked_coder, with_rules_of
from retold.registration.enforcement import enforce, is_of_another_release
from retold.registration.lock_file import Ledger, read_ledger
from retold.registration.records import Recomputation, RegisteredPlan, Registration
from retold.registration.software import library_versions
from retold.report.context import ReportContext
from retold.statistics.plan import resolve_engine
from retold.study.config import Config
from retold.study.load import LoadedStudy, load_study
from retold.study.records import Access, RunSettings, Study
from retold.study.sources import Sources
from retold.tables.kind_jobs import identity_of
from retold.workflow.slicing import called_models


@dataclass(frozen=True)
class CheckedStudy:
    loaded: LoadedStudy
    # With its engine resolved, and with what an amendment changed after the data made exploratory.
    study: Study
    run_settings: RunSettings
    draw_label: str
    registration: Registration | None
    # What decides the automatic coder's scores, if they are stored.
    coder_identity: dict[str, str]
    versions: dict[str, str]
    # The config files and keys given on the command line, but for operational ones.
    overrides: tuple[str, ...]
    # These two are there only if something changed after data existed.
    plan: RegisteredPlan | None = None
    recomputation: Recomputation | None = None

    def with_study(self, study: Study) -> "CheckedStudy":
        return changed(self, study=study)


def admit(
    directory: Path,
    config_files: Sequence[Path] = (),
    overrides: Mapping[str, Any] | None = None,
    replaying: ReportContext | None = None,
    tolerate_software: bool = False,
) -> CheckedStudy:
    """`replaying` is the run that is being verified, perhaps with other software than its own."""
    loaded = load_study(directory, config_files, overrides, confined=replaying is not None)
    run_settings = (
        replace(loaded.run_settings, offline=True, budget=None)
        if replaying
        else loaded.run_settings
    )
    models = {name: loaded.study.models[name] for name in called_models(loaded.study)}
    if problems := budget_problems(models, run_settings):
        raise RetoldError(*(loaded.config.problem(("budget",), p.cause, p.fix) for p in problems))
    ledger = read_ledger(directory)
    study = as_it_stands(loaded, ledger, replaying)
    # Warnings are of the protocol that the study goes on with.
    drawn = replace(loaded.study, experiments=study.experiments, models=study.models)
    loaded = changed(loaded, study=drawn)
    # Nothing can be drawn offline, so a study that outlived its release may be rebuilt.
    rebuilding = run_settings.offline and ledger and is_of_another_release(ledger.latest.frozen)
    study, draw_label, registration, plan, again = enforce(
        directory,
        ledger,
        study,
        bool(tolerate_software or replaying or rebuilding),
        replaying.registration if replaying else None,
    )
    coder = _coder_identity(study, ledger, directory)
    if replaying and coder:
        coder = replaying.coder_identity
    if again:
        same = again.study.coder == study.coder and coder
        again = replace(
            again,
            study=_with_engine_like(again.study, again.study),
            coder_identity=coder if same else _coder_identity(again.study, ledger, directory),
        )
    keys = [key for key in overrides or () if key not in RunSettings.__struct_fields__]
    given = (*(path.name for path in config_files), *keys)
    versions = library_versions(study)
    return CheckedStudy(
        loaded, study, run_settings, draw_label, registration, coder, versions, given, plan, again
    )


def admit_registered(given: Recomputation, directory: Path) -> CheckedStudy:
    """The registered design, which was checked when it was locked, and has no config."""
    study = given.study
    run_settings = RunSettings(dict.fromkeys(study.models, Access()), offline=True)
    nothing = replace(study, experiments={})
    return CheckedStudy(
        LoadedStudy(nothing, run_settings, Config(), Sources(directory)),
        study,
        run_settings,
        given.draw_label,
        Registration("", "", not given.draw_label, tests_lost=given.tests_lost),
        given.coder_identity,
        library_versions(study),
        overrides=(),
    )


def as_it_stands(
    loaded: LoadedStudy, ledger: Ledger | None, replaying: ReportContext | None = None
) -> Study:
    """With its engine resolved, and with the defaults of the release that locked or ran it."""
    study, config = loaded.study, loaded.config.data
    if ledger and is_of_another_release(ledger.lock.frozen):
        study = with_rules_of(ledger.latest.frozen.study, study, config)
    registered = ledger.latest.frozen.study if ledger else replaying.study if replaying else None
    study = with_earlier_defaults(study, config, loaded.sources.directory, registered)
    if registered and study.analysis.decisions is None:
        # The lock took the number from `retold power`.
        planned = registered.analysis.decisions
        study = replace(study, analysis=replace(study.analysis, decisions=planned))
    if not replaying:
        return with_engine(study)
    if is_of_an_earlier_release(replaying, ledger):
        study = with_rules_of(replaying.study, study, config)
        # It may have read the same files otherwise, and its replies are to what it read.
        study = replace(study, stories=study.stories | replaying.study.stories)
    return _with_engine_like(replaying.study, study)


def is_of_an_earlier_release(run: ReportContext, ledger: Ledger | None) -> bool:
    """A run's own word is not enough where its lock, which is deposited, names a later one."""
    return all_earlier([run.versions, *([ledger.lock.frozen.software] if ledger else [])])


def with_engine(study: Study, requested: str = "") -> Study:
    engine = resolve_engine(requested or study.analysis.engine)
    return replace(study, analysis=replace(study.analysis, engine=engine))


def _with_engine_like(earlier: Study, study: Study) -> Study:
    return with_engine(study, "auto" if earlier.analysis.engine == "lme4" else "statsmodels")


def _coder_identity(study: Study, ledger: Ledger | None, directory: Path) -> dict[str, str]:
    today = identity_of(study)
    return locked_coder(today, ledger.as_written, directory) if ledger else today
