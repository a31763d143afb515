"""Makes a new study, and the sheets that one starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from retold.errors import Problem, RetoldError
from retold.study.presets import start_study

if TYPE_CHECKING:
    from retold.kinds.chain.drafting.own_study import Started


def init(
    directory: str | Path,
    preset: str = "quick",
    events: str | Path | None = None,
    stories: Sequence[str | Path] = (),
    propositions: Sequence[str | Path] = (),
    items: str | Path | None = None,
    question: str = "",
    answer: Any = None,
) -> "Started":
    """From a sheet of `events`, from `stories`, from a survey's `items`, or else a whole example.

    With your own material, the preset picks only the model.
    """
    from retold.kinds.chain.drafting.own_study import Started, start_from_events, start_from_stories
    from retold.kinds.survey.starting import start_from_items

    folder, preset = Path(directory), "paper" if preset == "hosted" else preset
    if sum(map(bool, (events, stories, items))) > 1:
        raise RetoldError(Problem("A study starts from events, stories or items.", "Give one."))
    if events:
        return start_from_events(folder, Path(events), preset)
    if stories:
        return start_from_stories(folder, [*map(Path, stories)], [*map(Path, propositions)], preset)
    if items:
        return start_from_items(folder, Path(items), preset, question, answer)
    start_study(folder, preset)
    return Started(folder, (), (), (f"retold run --directory {folder}",))


def template(
    out: str | Path, example: bool = False, of: Literal["events", "items"] = "events"
) -> int:
    """Writes a workbook with a few rows to type over, or a whole example. Returns its rows."""
    from retold.kinds.chain.drafting import event_sheets
    from retold.kinds.survey import starting

    write = event_sheets.write_template if of == "events" else starting.write_template
    return write(Path(out), example)


def draft(
    source: str | Path, out: str | Path, model: str | None = None, directory: str | Path = "."
) -> str:
    """Drafts a story's propositions, or the blanks in a sheet of events. Says what it did."""
    from retold.kinds.chain.drafting.draft import OFFLINE, write_draft
    from retold.kinds.chain.drafting.event_sheets import draft_wordings
    from retold.kinds.chain.drafting.with_model import model_drafter, model_writer
    from retold.kinds.chain.events import is_sheet

    source, out = Path(source), Path(out)
    writer = model_writer(Path(directory), model) if model else None
    if not is_sheet(source.name):
        said = write_draft(source, out, model_drafter(writer) if writer else OFFLINE)
        return f"{said}\nNext: open {out}, check each row against the story, and fill in the tags."
    if not writer:
        raise RetoldError(Problem("Only a model can draft wordings.", "Name one with --model."))
    return str(draft_wordings(source, out, writer))
