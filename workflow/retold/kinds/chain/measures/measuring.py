"""Takes one measure of every retelling, and of the source at the head of its chain."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from retold.answers.wrappers import unwrapped
from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import Unit, run_units
from retold.calls.store import Store
from retold.collecting.rows import Response
from retold.kinds.chain.coding.earlier_calls import unless_stored
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.measures.records import Measured, MeasuringSlice, Place, Text, Value
from retold.kinds.chain.steps import stored_retellings
from retold.paths import RESPONSES
from retold.text.language import is_foreign
from retold.text.layout import plain

NO_SOURCE = "The story's text is not known."
NOT_ENGLISH = "The text or its source is not in English."


def texts_of(given: MeasuringSlice, responses: Iterable[Response]) -> list[Text]:
    texts = {}
    for it in responses:
        if it.experiment in given.experiments:
            story, number = str(it.place["story"]), int(it.place["step"])
            chain = it.experiment, it.model, it.condition, story, int(it.place["chain"])
            source = given.sources[story]
            agent = int(it.place["agent"]) if "agent" in it.place else None
            inner = stored_retellings([it]).get(it.text, "")
            for step, text in ((0, source), (number, "" if it.problem else it.text)):
                if text:
                    place = Place(*chain, step, agent)
                    texts[*chain, agent or 0, step] = Text(
                        place, text, source, inner if step else ""
                    )
    return [texts[place] for place in sorted(texts)]


def asking_units(
    given: MeasuringSlice, texts: Sequence[Text]
) -> dict[tuple[str, str], Unit[Value]]:
    """By text and source, so that identical texts are asked about once."""
    ask = partial(measurer_of(given.measure).ask, given.measure)

    def unit(text: Text) -> Unit[Value]:
        return partial(ask, text.text, text.source)

    return {(it.text, it.source): unless_stored(unit(it), unit(_read(given, it))) for it in texts}


def _read(given: MeasuringSlice, text: Text) -> Text:
    """Without its wrapper and its layout."""
    if given.measure.settings.get("raw"):
        return text
    inner = (given.models and text.inner) or unwrapped(text.text, text.source)
    measurer = measurer_of(given.measure)
    if measurer.finds_additions or measurer.reads_layout:
        return replace(text, text=inner)
    return replace(text, text=plain(inner), source=plain(text.source))


def measure_all(
    given: MeasuringSlice, texts: Sequence[Text], settings: CallSettings, directory: Path
) -> Measured:
    places, measurer = [it.place for it in texts], measurer_of(given.measure)
    if given.models:
        store, units = Store(directory / RESPONSES), asking_units(given, texts)
        dispatcher = Dispatcher(given.models, given.seed, given.draw_label, settings, store)
        answers = run_units(
            list(units.values()),
            dispatcher,
            f"rating {given.name}",
            problem_of=lambda it, _key: it.note if it.value is None else None,
        )
        asked = dict(zip(units, answers, strict=True))
        values = [asked[it.text, it.source] for it in texts]
        return Measured(given.name, places, values, sorted(dispatcher.keys))
    texts = [_read(given, it) for it in texts]
    found = {it.place: Value(note=why) for it in texts if (why := _obstacle(given, it))}
    fit = [it for it in texts if it.place not in found]
    values = measurer.values(given.measure, fit, directory)
    found |= {it.place: value for it, value in zip(fit, values, strict=True)}
    return Measured(given.name, places, [found[place] for place in places], [])


def _obstacle(given: MeasuringSlice, text: Text) -> str:
    measurer = measurer_of(given.measure)
    if measurer.needs_source and not text.source:
        return NO_SOURCE
    read = (text.text, text.source) if measurer.needs_source else (text.text,)
    return NOT_ENGLISH if measurer.english_only and any(map(is_foreign, read)) else ""
