"""Stops a study whose stories do not fit their lists, their versions, the coder or a measure."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.kinds.chain.coding.automatic import blind_story, refuses_language
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.events import is_sheet, read_events
from retold.kinds.chain.jobs import automatically_coded
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.mismatches import mismatches_of
from retold.migrations.stored import stored_by_release
from retold.registration.enforcement import is_of_another_release
from retold.registration.lock_file import read_ledger
from retold.study.load import LoadedStudy
from retold.study.records import Study
from retold.text.language import is_foreign

# The stories concerned, the cause and the fix.
Fault = tuple[tuple[str, ...], str, str]


def refuse_unfit(
    experiments: Mapping[str, ChainExperiment], loaded: LoadedStudy, directory: Path
) -> list[Problem]:
    """Raises, but for stories that an earlier release ran or locked. Their problems are returned,
    since such a study must still rebuild."""
    stops: list[Problem] = []
    warnings: list[Problem] = []
    for name, design in experiments.items():
        entry = loaded.config.data["experiments"][name]
        checked, listed = entry.get("checked_by_hand", []), entry.get("stories", [])
        sheets = [read_events(loaded.sources.locate(it)) for it in listed if is_sheet(it)]
        warnings += [doubt for sheet in sheets for doubt in sheet.doubts()]
        # A sheet's stories are built from their lists, so they cannot but fit them.
        built = {it.name for sheet in sheets for own in sheet.stories() for it in own}
        for stories, cause, fix in _faults(name, design, loaded.study, built):
            if not set(stories) <= {Path(it).name for it in checked}:
                named = ", ".join(dict.fromkeys([*checked, *stories]))
                fix += f" If all is as you mean it, add `checked_by_hand: [{named}]` to '{name}'."
                problem = loaded.config.problem(("experiments", name, "stories"), cause, fix)
                (warnings if _ran_before(stories, directory) else stops).append(problem)
    if stops:
        raise RetoldError(*stops)
    return warnings


def _faults(name: str, design: ChainExperiment, study: Study, built: set[str]) -> Iterator[Fault]:
    yield from (it for it in mismatches_of(design, study) if built.isdisjoint(it.stories))
    stories = [study.stories[story] for story in design.story_names()]
    if name in automatically_coded(study) and (
        unread := tuple(it.name for it in stories if refuses_language(study.coder, blind_story(it)))
    ):
        yield (
            unread,
            f"The {study.coder.kind} coder reads English only, so it cannot code {_named(unread)}.",
            "Set `coder: {kind: llm, model: NAME}`, with a model that knows the language.",
        )
    english = tuple(key for key, it in design.measured().items() if measurer_of(it).english_only)
    if english and (foreign := tuple(it.name for it in stories if is_foreign(it.text))):
        yield (
            foreign,
            f"Only English can be measured by {_named(english)}, so {_named(foreign)} would get no "
            "value.",
            "Use a measure of the kind `rating` or `word_list`, or `characters`, `words`, "
            "`similarity` or `convergence`.",
        )


def _ran_before(stories: tuple[str, ...], directory: Path) -> bool:
    known = stored_by_release(directory).stories
    if (ledger := read_ledger(directory)) and is_of_another_release(ledger.lock.frozen):
        known = known.union(ledger.lock.frozen.study.stories)
    return known.issuperset(stories)


def _named(names: tuple[str, ...]) -> str:
    return " or ".join(f"'{name}'" for name in names)
