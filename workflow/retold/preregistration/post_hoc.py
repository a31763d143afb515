"""What amendments did to the hypotheses once data existed."""

from msgspec.structs import replace

from retold.preregistration.ledger import Ledger
from retold.study.records import Experiment, JudgeExperiment, Study


def registered_study(ledger: Ledger) -> Study:
    """The last version that was fixed before any data."""
    blind = [a.frozen for a in ledger.amendments if not a.data_existed]
    return (blind[-1] if blind else ledger.lock.frozen).study


def changed_tests(registered: Study, current: Study) -> set[str]:
    before = _tests(registered)
    return {name for name, test in _tests(current).items() if before.get(name) != test}


def withdrawn(registered: Study, current: Study) -> tuple[str, ...]:
    stated = (f"{n}/{key}" for n, e in registered.experiments.items() for key in _confirmatory(e))
    remaining = _tests(current)
    return tuple(name for name in stated if name not in remaining)


def tests_lost(registered: Study, current: Study) -> dict[str, int]:
    """Dropping a failed test would ease Holm's adjustment for the rest, so it is still counted."""
    return {
        name: lost
        for name, experiment in current.experiments.items()
        if name in registered.experiments
        and (lost := _family_size(registered.experiments[name]) - _family_size(experiment)) > 0
    }


def _confirmatory(experiment: Experiment) -> list[str]:
    if isinstance(experiment, JudgeExperiment):
        return [key for key, given in experiment.hypotheses.items() if not given.exploratory]
    return [key for key, given in experiment.contrasts.items() if not given.hypothesis.exploratory]


def _family_size(experiment: Experiment) -> int:
    cells = experiment.judges if isinstance(experiment, JudgeExperiment) else experiment.conditions
    return len(_confirmatory(experiment)) * len(cells)


def _tests(study: Study) -> dict[str, object]:
    """For each contrast, all that could be chosen to suit data that has been seen."""
    analysis = study.analysis
    rule = analysis.primary_method, analysis.primary_coder, analysis.alpha, study.coder.kind
    tests: dict[str, object] = {}
    for name, experiment in study.experiments.items():
        if isinstance(experiment, JudgeExperiment):
            for key, hypothesis in experiment.hypotheses.items():
                tests[f"{name}/{key}"] = analysis.alpha, replace(hypothesis, statement="")
            continue
        for key, contrast in experiment.contrasts.items():
            tags = {*contrast.focal, *contrast.reference}
            labels = [
                (story, p.id, tags & set(p.tags), p.episode)
                for story in experiment.stories
                for p in study.stories[story].propositions
                if tags & set(p.tags)
            ]
            bare = replace(contrast, hypothesis=replace(contrast.hypothesis, statement=""))
            tests[f"{name}/{key}"] = rule, bare, labels
    return tests


def demoted(name: str, experiment: Experiment, post_hoc: set[str]) -> Experiment:
    if isinstance(experiment, JudgeExperiment):
        hypotheses = {
            key: replace(given, exploratory=True) if f"{name}/{key}" in post_hoc else given
            for key, given in experiment.hypotheses.items()
        }
        return replace(experiment, hypotheses=hypotheses)
    contrasts = {
        key: replace(given, hypothesis=replace(given.hypothesis, exploratory=True))
        if f"{name}/{key}" in post_hoc
        else given
        for key, given in experiment.contrasts.items()
    }
    return replace(experiment, contrasts=contrasts)
