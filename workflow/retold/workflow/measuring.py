"""A job for each measure, so that adding one leaves the others, the replies and the codes alone."""

from collections.abc import Sequence

from retold.calls.records import ReplySource
from retold.collecting.batches import Batch
from retold.collecting.rows import Response
from retold.core.files import digest
from retold.kinds.chain.measures.measurer import libraries_of
from retold.kinds.chain.measures.measuring import asking_units, texts_of
from retold.kinds.chain.measures.records import MeasuringSlice
from retold.study.stories import MISSING_TEXT
from retold.workflow.admission import CheckedStudy


def measuring_slices(checked: CheckedStudy) -> dict[str, MeasuringSlice]:
    """By a name that is safe for a file, whatever the measure's own."""
    study, slices = checked.study, {}
    for name, measure in study.measures.items():
        users = {key: it for key, it in study.experiments.items() if name in it.measured()}
        texts = {s: study.stories[s].text for it in users.values() for s in it.story_names()}
        slices[f"{measure.kind}-{digest(name)[:8]}"] = MeasuringSlice(
            name,
            measure,
            tuple(users),
            {story: "" if text == MISSING_TEXT else text for story, text in texts.items()},
            {model: study.models[model] for model in measure.models},
            study.seed,
            checked.draw_label,
            {library: checked.versions[library] for library in libraries_of(measure)},
        )
    return slices


def batches_read(given: MeasuringSlice, batches: dict[str, Batch]) -> list[str]:
    return [
        name
        for name, batch in batches.items()
        if any(work.experiment in given.experiments for work in batch.work)
    ]


async def ask_ratings(
    checked: CheckedStudy, responses: Sequence[Response], replies: ReplySource
) -> None:
    """Every call that the measures make about these replies, for a forecast."""
    for given in measuring_slices(checked).values():
        for unit in asking_units(
            given, texts_of(given, responses) if given.models else []
        ).values():
            await unit(replies)
