"""Cuts a study down to what each stage depends on."""

from msgspec import Struct
from msgspec.structs import replace

from retold.calls.backend import problems_at
from retold.calls.dispatcher import CallSettings, Probe
from retold.paths import FAILURES
from retold.registration.records import Registration
from retold.statistics.plan import AnalysisPlan
from retold.study.analysis import Analysis
from retold.study.reach import gives_copies
from retold.study.records import Price, RunSettings, Study
from retold.tables.kind_jobs import job_stages


class TablesSlice(Struct, frozen=True):
    # Without contrasts, hypotheses or analysis settings.
    study: Study
    prices: dict[str, Price]
    draw_label: str


def called_models(study: Study) -> dict[str, float | None]:
    """Each model that is called, with a temperature that an experiment gives it, if any."""
    called: dict[str, float | None] = {}
    for experiment in study.experiments.values():
        called |= experiment.called_models()
    for stage in job_stages(study):
        called |= dict.fromkeys(stage.needs(study).models)
    return called


def call_settings(study: Study, run_settings: RunSettings) -> CallSettings:
    probes = tuple(
        Probe(name, study.models[name], temperature)
        for name, temperature in called_models(study).items()
        # A retired model may be in the study for its stored replies alone.
        if study.models[name].hosted and not problems_at(study.models[name], temperature)
    )
    # A lone model needs no probe: its first real call goes alone, and does the same work. But a
    # batch would show a bad setting only a day later.
    needed = len(probes) > 1 or any(run_settings.access[it.name].batch for it in probes)
    return CallSettings(run_settings, probes if needed else (), str(FAILURES / "calls"))


def tables_slice(study: Study, run_settings: RunSettings, draw_label: str) -> TablesSlice:
    experiments = {name: design.with_tests({}) for name, design in study.experiments.items()}
    models = {name: replace(model, transcripts=()) for name, model in study.models.items()}
    prices = {
        study.models[name].model: a.price for name, a in run_settings.access.items() if a.price
    }
    bare = replace(study, name="", description="", third_party="", analysis=Analysis())
    return TablesSlice(replace(bare, models=models, experiments=experiments), prices, draw_label)


def analysis_plan(study: Study, registration: Registration | None = None) -> AnalysisPlan:
    lost = registration.tests_lost if registration else {}
    copying = tuple(
        (name, cell.model, cell.name)
        for name, design in study.experiments.items()
        for cell in design.cells()
        if gives_copies(cell, study)
    )
    coder = study.coder.kind
    return AnalysisPlan(study.seed, study.analysis, study.experiments, coder, lost, copying)


def without_recordings(study: Study) -> Study:
    return replace(
        study,
        models={name: replace(model, transcripts=()) for name, model in study.models.items()},
        experiments={name: it.without_recordings() for name, it in study.experiments.items()},
        recorded_coders={
            n: replace(c, codes=(), counts=()) for n, c in study.recorded_coders.items()
        },
    )
