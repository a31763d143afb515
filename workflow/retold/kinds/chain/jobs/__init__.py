"""The jobs that chains add: one codes each batch, and one takes each measure."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from retold.calls.running import Unit
from retold.collecting.batches import Batch
from retold.collecting.rows import Response
from retold.core.files import digest
from retold.core.machine import library_version
from retold.kinds.chain.coding.automatic import CoderSetup, blind_story, coder_setup, coding_units
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.coding.records import BlindStory
from retold.kinds.chain.measures.measurer import libraries_of, measurer_of
from retold.kinds.chain.measures.measuring import asking_units, texts_of
from retold.kinds.chain.measures.records import MeasuringSlice
from retold.kinds.chain.steps import stored_retellings, story_of
from retold.kinds.chain.stories import MISSING_TEXT
from retold.study.records import Study
from retold.tables.kind_jobs import Job, Needs

RULES = ("code_batch", "measure")


class CodingSlice(Struct, frozen=True):
    setup: CoderSetup
    experiments: tuple[str, ...]
    sheets: dict[str, BlindStory]


def needs(study: Study) -> Needs:
    coder, measures = coder_of(study.coder), study.measures.values()
    coding = bool(automatically_coded(study))
    return Needs(
        [*(name for it in measures for name in it.models), *(study.coder.models if coding else ())],
        [*coder.libraries, *(name for it in measures for name in libraries_of(it))],
        [*([coder] if coding else []), *map(measurer_of, measures)],
    )


def jobs(
    study: Study, batches: Mapping[str, Batch], draw_label: str, identity: dict[str, str]
) -> Iterator[Job]:
    coded, local = automatically_coded(study), coder_of(study.coder).in_process
    setup = replace(coder_setup(study, draw_label), identity=identity)
    for name, batch in batches.items():
        if works := [it for it in batch.work if it.experiment in coded]:
            stories = (story_of(it).name for it in works)
            sheets = {story: blind_story(study.stories[story]) for story in stories}
            coding = CodingSlice(setup, tuple(dict.fromkeys(it.experiment for it in works)), sheets)
            yield Job("code_batch", name, coding, [name], study.coder.models, local)
    for given in _measuring_slices(study, draw_label):
        read = [
            name
            for name, batch in batches.items()
            if any(work.experiment in given.experiments for work in batch.work)
        ]
        measure = given.measure
        name = f"{measure.kind}-{digest(given.name)[:8]}"
        yield Job("measure", name, given, read, measure.models, measurer_of(measure).in_process)


def calls(study: Study, responses: Sequence[Response]) -> Iterator[Unit[object]]:
    coded = automatically_coded(study) if study.coder.models else []
    sheets = {name: blind_story(story) for name, story in study.stories.items()}
    outputs = (it for it in responses if it.experiment in coded and not it.problem)
    texts = dict.fromkeys((sheets[str(it.place["story"])], it.text) for it in outputs)
    yield from coding_units(study.coder, list(texts), stored_retellings(responses))
    for given in _measuring_slices(study, ""):
        if given.models:
            yield from asking_units(given, texts_of(given, responses)).values()


def identity(study: Study) -> dict[str, str]:
    return coder_of(study.coder).identity(study.coder)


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
        and experiment.story_names()
        and (
            study.coder.always
            or any(
                (c.model, s) not in done
                for c in experiment.cells()
                for s in experiment.story_names()
            )
        )
    ]


def _measuring_slices(study: Study, draw_label: str) -> Iterator[MeasuringSlice]:
    """One for each measure, so that adding one leaves the others alone."""
    for name, measure in study.measures.items():
        users = {key: it for key, it in study.experiments.items() if name in it.measured()}
        texts = {s: study.stories[s].text for it in users.values() for s in it.story_names()}
        yield MeasuringSlice(
            name,
            measure,
            tuple(users),
            {story: "" if text == MISSING_TEXT else text for story, text in texts.items()},
            {model: study.models[model] for model in measure.models},
            study.seed,
            draw_label,
            {library: library_version(library) for library in libraries_of(measure)},
        )
