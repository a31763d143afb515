"""The job that surveys add: it codes a batch's open answers, and reads those left invalid."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from retold.calls.running import Unit
from retold.collecting.batches import Batch
from retold.collecting.rows import Response
from retold.kinds.survey.codebook.coder import code_of
from retold.kinds.survey.codebook.readings import to_read
from retold.kinds.survey.design import SurveyExperiment
from retold.study.records import Coder, Model, Study
from retold.tables.kind_jobs import Job, Needs

RULES = ("code_answers",)


class CodingSlice(Struct, frozen=True):
    batch: str
    experiments: dict[str, SurveyExperiment]
    coder: Coder
    models: dict[str, Model]
    seed: int
    draw_label: str


def coded_surveys(study: Study) -> dict[str, SurveyExperiment]:
    return {
        name: replace(it.with_tests({}), recorded={})
        for name, it in study.experiments.items()
        if isinstance(it, SurveyExperiment) and it.coding
    }


def needs(study: Study) -> Needs:
    is_called = any(it.calls_coder for it in coded_surveys(study).values())
    return Needs(study.coder.models if is_called else ())


def jobs(
    study: Study, batches: Mapping[str, Batch], draw_label: str, identity: dict[str, str]
) -> Iterator[Job]:
    coded, called = coded_surveys(study), needs(study).models
    models = {name: study.models[name] for name in called}
    for name, batch in batches.items():
        if own := {
            it.experiment: coded[it.experiment] for it in batch.work if it.experiment in coded
        }:
            given = CodingSlice(name, own, study.coder, models, study.seed, draw_label)
            yield Job("code_answers", name, given, [name], called)


def calls(study: Study, responses: Sequence[Response]) -> Iterator[Unit[object]]:
    asked = dict.fromkeys(it.asked for _, it in to_read(coded_surveys(study), responses))
    return (partial(code_of, study.coder, it) for it in asked if it)


def identity(study: Study) -> dict[str, str]:
    return {}
