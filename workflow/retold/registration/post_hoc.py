"""The one rule: the registered design decides, and what changed after the data is exploratory."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from retold.core.files import canonical_json
from retold.registration.lock_file import Amendment, Frozen
from retold.registration.records import Departure
from retold.registration.since_lock import RECORDS, History
from retold.study.pools import places_tested, pools_of
from retold.study.reach import as_tested
from retold.study.records import Coder, Experiment, Study

AMENDED = "the plan was amended after data existed"
RECODED = "people's codes were changed after a result had used them"
REDRAWN = "replies were deleted or replaced after they were drawn"
CAME_FIRST = "replies were drawn before this lock, under an earlier one"
SHEETS_LOST = "people's codes were deleted or edited after a result had used them"
RECORDS_LOST = "the lock, an amendment or the journal was lost or replaced after data existed"


def timed_amendments(history: History) -> list[Amendment]:
    """One that found no data was late all the same, if a reply is older than it."""
    timed, late = [], False
    for amendment in history.ledger.amendments:
        late = late or amendment.data_existed or history.data_existed(amendment.time)
        timed.append(replace(amendment, data_existed=late))
    return timed


def registered(history: History) -> Frozen:
    """The last version that was fixed before any data."""
    blind = [it.frozen for it in timed_amendments(history) if not it.data_existed]
    return blind[-1] if blind else history.ledger.lock.frozen


def departures(history: History, before: Study, now: Study) -> dict[str, Departure]:
    recoded = {name for rows in history.late_marks.values() for name in rows.values()}
    found = {}
    for name in before.experiments | now.experiments:
        old, new = (_tests(study, name, history) for study in (before, now))
        changed = [key for key in old | new if old.get(key) != new.get(key)]
        lost = list(_losses(history, name, (now.experiments | before.experiments)[name]))
        causes = [*[AMENDED] * bool(changed), *[RECODED] * (name in recoded), *lost]
        if tests := tuple(old | new if lost or name in recoded else changed):
            found[name] = Departure(tests, tuple(causes), recomputable=not lost)
    return found


def to_recompute(before: Study, found: dict[str, Departure]) -> Study:
    """An experiment that only gained a test still has its registered results."""
    experiments = {
        name: design
        for name, design in before.experiments.items()
        if name in found and found[name].recomputable and design.tests().keys() & found[name].tests
    }
    return replace(before, experiments=experiments)


def demoted(study: Study, found: dict[str, Departure]) -> Study:
    experiments = dict(study.experiments)
    for name in found.keys() & experiments.keys():
        tests = experiments[name].tests()
        late = {
            k: replace(it, exploratory=True) for k, it in tests.items() if k in found[name].tests
        }
        experiments[name] = experiments[name].with_tests(tests | late)
    return replace(study, experiments=experiments)


def confirmatory_places(study: Study, experiments: Iterable[str]) -> tuple[str, ...]:
    designs = {name: study.experiments[name] for name in experiments if name in study.experiments}
    return tuple(
        f"{name}/{key}/{model}/{condition}"
        for name, design in designs.items()
        for key in _confirmatory(design)
        for model, condition in [(it.model, it.name) for it in as_tested(design, key).cells()]
        + [(it.model, it.name) for it in pools_of(name, as_tested(design, key), study.analysis)]
    )


def withdrawn(before: Study, now: Study) -> tuple[str, ...]:
    return tuple(
        f"{name}/{key}"
        for name, design in before.experiments.items()
        for key in _confirmatory(design)
        if name not in now.experiments or key not in now.experiments[name].tests()
    )


def tests_lost(before: Study, now: Study) -> dict[str, int]:
    """Dropping a failed test would ease Holm's adjustment for the rest, so it is still counted."""
    return {
        name: lost
        for name in now.experiments
        if name in before.experiments
        and (lost := _family_size(before, name) - _family_size(now, name)) > 0
    }


def _losses(history: History, name: str, design: Experiment) -> Iterator[str]:
    # A coder's reply names no experiment.
    own = {name, ""} if design.story_names() or design.needs_coding() else {name}
    if own & {drawn.experiment for drawn in history.lost_replies.values()}:
        yield REDRAWN
    if history.of_other_locks[name]:
        yield CAME_FIRST
    if history.lost_sheets and design.needs_coding():
        yield SHEETS_LOST
    if any(it.data_existed and RECORDS in it.losses for it in timed_amendments(history)):
        yield RECORDS_LOST


def _confirmatory(experiment: Experiment) -> list[str]:
    return [key for key, hypothesis in experiment.tests().items() if not hypothesis.exploratory]


def _family_size(study: Study, name: str) -> int:
    design = study.experiments[name]
    tested = (as_tested(design, key) for key in _confirmatory(design))
    return sum(places_tested(name, it, study.analysis) for it in tested)


def _tests(study: Study, name: str, history: History) -> dict[str, object]:
    """For each test, all that could move its result. Too much only costs a second analysis."""
    if (design := study.experiments.get(name)) is None:
        return {}
    coder = study.coder if design.story_names() or design.needs_coding() else Coder()
    named = canonical_json([design, coder])
    # Whatever is not left out here counts, so a setting that is added later is covered too.
    shared = replace(
        study,
        name="",
        description="",
        third_party="",
        experiments={},
        coder=coder,
        models={key: it for key, it in study.models.items() if canonical_json(key) in named},
        stories={story: study.stories[story] for story in design.story_names()},
        exclusions={
            key: "" for key in study.exclusions if history.experiment_of(key) in (name, "")
        },
    )
    return {
        key: (design.with_tests({key: replace(hypothesis, statement="")}), shared)
        for key, hypothesis in design.tests().items()
    }
