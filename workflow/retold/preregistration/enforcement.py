"""Holds a study to its lock. The Snakefile calls this, so plain `snakemake` obeys it too."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from retold.errors import Problem, RetoldError
from retold.paths import LOCK
from retold.preregistration.differences import differences
from retold.preregistration.ledger import Frozen, Ledger, read_ledger
from retold.preregistration.records import AmendmentNote, Registration
from retold.preregistration.software import software
from retold.study.records import Experiment, JudgeExperiment, Study

SHOWN = 40


class Enforced(NamedTuple):
    study: Study
    draws: str = ""
    registration: Registration | None = None


def drift(frozen: Frozen, study: Study) -> tuple[list[str], list[str]]:
    """What differs in the study, and what differs in the software."""
    return differences(frozen.study, study), differences(
        frozen.software, software(study), "version"
    )


def enforce(directory: Path, study: Study, tolerate_software: bool = False) -> Enforced:
    ledger = read_ledger(directory)
    if ledger is None:
        return Enforced(study)
    frozen = ledger.latest.frozen
    changes, deviations = drift(frozen, study)
    if tolerate_software:
        deviations += [change for change in changes if change.startswith("analysis.engine:")]
        changes = [change for change in changes if change not in deviations]
    if changes or (deviations and not tolerate_software):
        raise RetoldError(_refusal(directory, changes, [] if tolerate_software else deviations))
    post_hoc = _changed_after_data(ledger)
    registration = Registration(
        digest=ledger.lock.digest,
        locked_at=ledger.lock.locked_at,
        adopted=not frozen.draws,
        replicates=frozen.replicates,
        amendments=tuple(
            AmendmentNote(a.time, a.reason, a.changes, a.data_existed, a.digest)
            for a in ledger.amendments
        ),
        deviations=tuple(deviations),
        made_exploratory=tuple(sorted(post_hoc)),
    )
    experiments = {name: _demoted(name, e, post_hoc) for name, e in study.experiments.items()}
    return Enforced(replace(study, experiments=experiments), frozen.draws, registration)


def _refusal(directory: Path, changes: list[str], deviations: list[str]) -> Problem:
    lines = [*changes, *(f"deviation in software, {deviation}" for deviation in deviations)]
    shown = lines[:SHOWN] + ([f"and {len(lines) - SHOWN} more"] if len(lines) > SHOWN else [])
    cause = "The study differs from its preregistration:\n" + "\n".join(f"  {s}" for s in shown)
    fix = '\nUndo this, or record it with `retold amend --reason "..."`. No call was made.'
    return Problem(cause, fix, directory / LOCK)


def _changed_after_data(ledger: Ledger) -> set[str]:
    blind = [a.frozen for a in ledger.amendments if not a.data_existed]
    registered = _tests((blind[-1] if blind else ledger.lock.frozen).study)
    current = _tests(ledger.latest.frozen.study)
    return {name for name, test in current.items() if registered.get(name) != test}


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


def _demoted(name: str, experiment: Experiment, post_hoc: set[str]) -> Experiment:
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
