"""What could still stop a valid study: its materials, its models, or this machine."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from retold.calls.backend import backend_of, problems_at
from retold.errors import Problem, RetoldError
from retold.reading.yaml_file import KeyPath
from retold.study.experiment import by_stage
from retold.study.load import LoadedStudy
from retold.tables.kind_jobs import job_stages
from retold.workflow.admission import CheckedStudy
from retold.workflow.forecast import forecast
from retold.workflow.slicing import called_models


def refuse_unfit_materials(loaded: LoadedStudy, directory: Path) -> list[Problem]:
    """Asks each kind's `readiness` module, which raises what must stop a run. Returns warnings."""
    stages = by_stage(loaded.study.experiments, "readiness").items()
    return [it for stage, own in stages for it in stage.refuse_unfit(own, loaded, directory)]


def refuse_unfit_models(checked: CheckedStudy) -> None:
    """Refuses a retired model or an idle setting, but only if the model has new calls to make."""
    unfit = unfit_models(checked.loaded)
    if unfit and not checked.run_settings.offline:
        # Without the questions that a run would download, no call to judge them is stored.
        with suppress(RetoldError, OSError):
            tallies = forecast(checked, checked.loaded.sources.directory, high=False)
            unfit = {name: it for name, it in unfit.items() if tallies[name].calls}
        if unfit:
            raise RetoldError(*chain.from_iterable(unfit.values()))


def review_before_lock(loaded: LoadedStudy, adopting: bool) -> list[Problem]:
    """Returns warnings. A lock draws every reply anew, unless it adopts the stored ones."""
    if not adopting and (unfit := unfit_models(loaded)):
        raise RetoldError(*chain.from_iterable(unfit.values()))
    return model_warnings(loaded)


def unfit_models(loaded: LoadedStudy) -> dict[str, list[Problem]]:
    """What rules out new calls, for each called model that has such a problem."""
    study, found = loaded.study, defaultdict[str, list[Problem]](list)
    uses: list[tuple[str, float | None, KeyPath]] = [(it, None, ()) for it in called_models(study)]
    uses += [
        (name, cell.temperature, ("experiments", experiment, "temperatures"))
        for experiment, design in study.experiments.items()
        for cell in design.cells()
        for name in cell.relay
        if cell.temperature is not None
    ]
    for name, temperature, at in uses:
        for setting, cause, fix in problems_at(study.models[name], temperature):
            if not at or setting == "temperature":
                place = at or ("models", name, *setting.split("."))
                found[name].append(loaded.config.problem(place, cause, fix))
    return {name: list(dict.fromkeys(problems)) for name, problems in found.items()}


def model_warnings(loaded: LoadedStudy) -> list[Problem]:
    """What would rule out further calls, now or soon."""
    models, unfit = loaded.study.models, unfit_models(loaded)
    coming = [
        loaded.config.problem(("models", name, setting), cause, fix)
        for name in called_models(loaded.study)
        for setting, cause, fix in backend_of(models[name]).coming_problems(models[name])
    ]
    return list(dict.fromkeys([*chain.from_iterable(unfit.values()), *coming]))


def missing_on_this_machine(checked: CheckedStudy) -> list[Problem]:
    study = checked.study
    access = checked.run_settings.access
    checks: list[Callable[[], None]] = [
        partial(
            backend_of(study.models[name]).require_ready, name, study.models[name], access[name]
        )
        for name in called_models(study)
    ]
    checks += [it.require_ready for stage in job_stages(study) for it in stage.needs(study).tools]
    problems = model_warnings(checked.loaded)
    for check in checks:
        try:
            check()
        except RetoldError as error:
            problems += error.problems
    return problems
