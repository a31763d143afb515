"""Cuts a study down to what each stage depends on."""

from msgspec.structs import replace

from retold.calls.backend import problems_at
from retold.calls.dispatcher import CallSettings, Probe
from retold.collecting.batches import Batch
from retold.kinds.chain.coding.automatic import CoderSetup, blind_story
from retold.paths import FAILURES
from retold.registration.records import Registration
from retold.statistics.plan import AnalysisPlan
from retold.study.analysis import Analysis
from retold.study.records import RunSettings, Study
from retold.workflow.jobs.slices import CodingSlice, TablesSlice


def automatically_coded(study: Study) -> list[str]:
    """Unless the config names a coder, an experiment that people have coded is left alone."""
    done = {
        (coder.model, story)
        for coder in study.recorded_coders.values()
        for story in {code.story for code in coder.codes} | {n.story for n in coder.counts}
    }
    return [
        name
        for name, experiment in study.experiments.items()
        if experiment.needs_coding()
        and (
            study.coder.always
            or any(
                (c.model, s) not in done
                for c in experiment.cells()
                for s in experiment.story_names()
            )
        )
    ]


def called_models(study: Study) -> dict[str, float | None]:
    """Each model that is called, with a temperature that an experiment gives it, if any."""
    called: dict[str, float | None] = {}
    for experiment in study.experiments.values():
        called |= experiment.called_models()
    called |= {model: None for measure in study.measures.values() for model in measure.models}
    return called | dict.fromkeys(study.coder.models if automatically_coded(study) else ())


def call_settings(study: Study, run_settings: RunSettings) -> CallSettings:
    probes = tuple(
        Probe(name, study.models[name], temperature)
        for name, temperature in called_models(study).items()
        # A retired model may be in the study for its stored replies alone.
        if study.models[name].hosted and not problems_at(study.models[name], temperature)
    )
    # A lone model needs no probe: its first real call goes alone, and does the same work.
    return CallSettings(run_settings, probes if len(probes) > 1 else (), str(FAILURES / "calls"))


def coding_slices(
    study: Study, batches: dict[str, Batch], setup: CoderSetup
) -> dict[str, CodingSlice]:
    coded, slices = automatically_coded(study), {}
    for name, batch in batches.items():
        if works := [w for w in batch.work if w.experiment in coded]:
            sheets = {
                w.story.name: blind_story(study.stories[w.story.name]) for w in works if w.story
            }
            slices[name] = CodingSlice(
                setup, tuple(dict.fromkeys(w.experiment for w in works)), sheets
            )
    return slices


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
    return AnalysisPlan(study.seed, study.analysis, study.experiments, study.coder.kind, lost)


def without_recordings(study: Study) -> Study:
    return replace(
        study,
        models={name: replace(model, transcripts=()) for name, model in study.models.items()},
        recorded_coders={
            n: replace(c, codes=(), counts=()) for n, c in study.recorded_coders.items()
        },
    )
