"""Runs the study's automatic coder, whichever kind it is. Identical texts are coded once."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from retold.answers.wrappers import unwrapped
from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import Unit, run_units
from retold.calls.store import Store
from retold.core.progress import reporter
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.coding.earlier_calls import unless_stored
from retold.kinds.chain.coding.records import BlindStory, Claim, Code, TextCoder
from retold.paths import RESPONSES
from retold.study.records import AMBIGUOUS, Coder, Model, Story, Study
from retold.text.language import differs_in_language, is_foreign


class CoderSetup(Struct, frozen=True):
    coder: Coder
    seed: int = 1
    draw_label: str = ""
    models: dict[str, Model] = {}
    identity: dict[str, str] = {}


class Coded(NamedTuple):
    codes: dict[tuple[BlindStory, str], list[Code]]
    call_keys: list[str]


def coder_setup(study: Study, draw_label: str) -> CoderSetup:
    if models := {name: study.models[name] for name in study.coder.models}:
        return CoderSetup(study.coder, study.seed, draw_label, models)
    identity = coder_of(study.coder).identity(study.coder)
    return CoderSetup(replace(study.coder, always=False), identity=identity)


def blind_story(story: Story) -> BlindStory:
    claims = [
        Claim(p.id, p.text, p.gloss, AMBIGUOUS in p.tags, p.negative_reading, p.positive_reading)
        for p in story.propositions
    ]
    return BlindStory(story.text, tuple(claims))


def coding_units(
    coder: Coder, pairs: Sequence[tuple[BlindStory, str]], stored: Mapping[str, str] = {}
) -> list[Unit[list[Code]]]:
    """For a coder that calls models. It is sent each text without its wrapper, as `stored`."""
    ask = partial(coder_of(coder).ask, coder)

    def unit(sheet: BlindStory, text: str) -> Unit[list[Code]]:
        inner = stored.get(text) or unwrapped(text, sheet.story)
        return unless_stored(partial(ask, sheet, text), partial(ask, sheet, inner))

    return [unit(*pair) for pair in pairs]


def refuses_language(coder: Coder, sheet: BlindStory) -> bool:
    return coder_of(coder).english_only and (is_foreign(sheet.story) or is_foreign(sheet.wording))


def _without_codes(codes: list[Code], _key: str) -> str | None:
    return "no code could be read" if all(code.present is None for code in codes) else None


def code_all(
    setup: CoderSetup,
    texts: dict[BlindStory, list[str]],
    settings: CallSettings,
    directory: Path,
    stored: Mapping[str, str] = {},
) -> Coded:
    distinct = {sheet: list(dict.fromkeys(given)) for sheet, given in texts.items()}
    pairs = [(sheet, text) for sheet, given in distinct.items() for text in given]
    if setup.models:
        store = Store(directory / RESPONSES)
        dispatcher = Dispatcher(setup.models, setup.seed, setup.draw_label, settings, store)
        units = coding_units(setup.coder, pairs, stored)
        codes = run_units(units, dispatcher, "coding texts", problem_of=_without_codes)
        return Coded(dict(zip(pairs, codes, strict=True)), sorted(dispatcher.keys))
    coder = coder_of(setup.coder).open(setup.identity, directory)
    with reporter.counting("coding texts", len(pairs)):
        codes = [row for it in distinct.items() for row in _code_story(setup, coder, *it)]
    return Coded(dict(zip(pairs, codes, strict=True)), [])


def _code_story(
    setup: CoderSetup, coder: TextCoder, sheet: BlindStory, texts: list[str]
) -> list[list[Code]]:
    """Matching words would find nothing in another language, so such a text's codes are missing."""
    inner = [unwrapped(text, sheet.story) for text in texts]
    original = f"{sheet.wording} {sheet.story}"
    refused = refuses_language(setup.coder, sheet)
    # An earlier version has scores only for the texts as it saw them, with their wrappers.
    sent = inner if coder_of(setup.coder).can_run(setup.identity) else texts
    readable = [not (refused or differs_in_language(text, original)) for text in inner]
    rows = iter(coder.code(sheet.story, sheet.claims, list(compress(sent, readable))))
    if unread := readable.count(False):
        print(
            f"warning: The {setup.coder.kind} coder cannot read the language of {unread:,} of a "
            f"story's {len(texts):,} texts, so their codes are missing. The llm coder can."
        )
    return [next(rows) if it else [Code(None)] * len(sheet.claims) for it in readable]
