"""A sheet of events to fill in, and a model's draft of the wordings that one lacks."""

import re
from dataclasses import dataclass
from pathlib import Path

from retold.calls.records import Reply
from retold.errors import Problem, RetoldError
from retold.kinds.chain.drafting.with_model import Writer
from retold.kinds.chain.drafting.workbook import check_new_workbook, save_new, workbook_bytes
from retold.kinds.chain.events import Event, EventSheet, read_events, read_rows, tag_headers
from retold.paths import BUNDLE
from retold.text.words import sentences, stems

EXAMPLE = BUNDLE / "stories" / "events.csv"
TEMPLATE_ROWS = 4
GUIDE = (
    "Each row is one event. Give the name of its story, a short name or a number for the event, "
    "and its wording under each tag. Keep a story's rows in the order of its telling.",
    "The headers after 'story' and 'event' are your tags. Rename them as you like. The first is "
    "the content that you expect to be kept more.",
    "retold tells each story twice. Half of its events take the first wording and half the second, "
    "and the other version swaps them. So each must make sense whichever way the others went.",
    "Change as few words as you can between an event's wordings, and keep their lengths alike. "
    "Use one sentence for each.",
    "A row with one wording, or the same in both, is filler. Both versions tell it, and it is not "
    "compared.",
    "Events that depend on each other can share a name in a column 'episode'. They then change "
    "sides together, and count as one piece of evidence. A column headed 'notes' is ignored.",
    "Write 60 events or more, in stories of a dozen or so, to find an effect of 15 points. "
    "`retold init DIR --events FILE` says what power your own sheet gives.",
)
PROMPT = (
    "An experiment tells each event of a story in several ways: {tags}.\n\n"
    "This is the {given} wording of one event:\n{text}\n\n"
    "Write its {wanted} wording, in the same language. Change as few words as you can, keep the "
    "same people and things, and keep about the same length. Write nothing but the new wording."
)
# A wording has at least this share of the given one's content words, or it tells something else.
SAME_EVENT = 0.25


@dataclass(frozen=True)
class DraftedSheet:
    path: Path
    origin: str
    blanks: int
    # How many of them the model gave a usable wording for.
    drafted: int

    def __str__(self) -> str:
        return (
            f"This is a draft, made {self.origin}. Wordings drafted: {self.drafted} of "
            f"{self.blanks}.\nNext: open {self.path}. Check each row with a mark under 'draft', "
            "and clear the mark."
        )


def write_template(out: Path, example: bool = False) -> int:
    """The whole `example`, or its first rows to type over. Returns how many events it has."""
    check_new_workbook(out)
    rows = read_rows(EXAMPLE)[: None if example else TEMPLATE_ROWS]
    origin = "A model wrote the events in this workbook, and no people have rated them."
    save_new(out, _workbook([row.cells for row in rows], [*GUIDE, origin]))
    return len(rows)


def draft_wordings(path: Path, out: Path, writer: Writer) -> DraftedSheet:
    """Copies the sheet, with the blanks beside each lone wording filled in and marked."""
    check_new_workbook(out)
    sheet, rows = read_events(path), read_rows(path)
    lone = [it for it in sheet.events if len(it.wordings) == 1]
    blanks = [(it, tag) for it in lone for tag in sheet.tags if tag not in it.wordings]
    if not blanks:
        cause = "No row has one wording and a blank beside it, so there is nothing to draft."
        raise RetoldError(Problem(cause, "Leave blank the cells that you want drafted.", path))
    replies = writer.ask([_prompt(sheet, event, tag) for event, tag in blanks])
    headers, cells = tag_headers(rows, path), {row.line: dict(row.cells) for row in rows}
    drafted = 0
    for (event, tag), reply in zip(blanks, replies, strict=True):
        own, wording = cells[event.line], _wording(reply, event)
        drafted += bool(wording)
        own[headers[tag]] = wording
        mark = f"{tag}: drafted {writer.origin}." if wording else f"{tag}: no usable draft."
        own["draft"] = f"{own.get('draft', '')} {mark}".strip()
    about = f"Some wordings are a draft, made {writer.origin}. The column 'draft' says which."
    save_new(
        out, _workbook([it | {"draft": it.get("draft", "")} for it in cells.values()], [about])
    )
    return DraftedSheet(out, writer.origin, len(blanks), drafted)


def _prompt(sheet: EventSheet, event: Event, wanted: str) -> str:
    ((given, text),) = event.wordings.items()
    tags = ", ".join(sheet.tags)
    named = {"tags": tags, "given": given, "wanted": wanted}
    return PROMPT.format(text=text, **{key: it.replace("_", " ") for key, it in named.items()})


def _wording(reply: Reply, event: Event) -> str:
    """The reply's line that is nearest to the given wording. Blank if none tells the same event."""
    (given,) = event.wordings.values()
    content = set(stems(given))
    lines = (
        " ".join(re.sub(r"^[^:.]{0,40}:\**\s|\*\*|[\x00-\x1f]", " ", line).split()).strip('"“”')
        for line in (reply.text.splitlines() if reply.status == "ok" else ())
    )
    fit = [
        line
        for line in lines
        if line.rstrip(".").casefold() != given.rstrip(".").casefold()
        and len(sentences(line)) <= len(sentences(given)) + 1
        and len(content.intersection(stems(line))) >= max(1, SAME_EVENT * len(content))
    ]
    return max(fit, key=lambda line: len(content.intersection(stems(line))), default="")


def _workbook(rows: list[dict[str, str]], about: list[str]) -> bytes:
    narrow = {"story": 14, "event": 14, "episode": 10, "draft": 34}
    widths = {name: narrow.get(name, 62) for name in rows[0]}
    return workbook_bytes("Events", widths, [[row[it] for it in widths] for row in rows], about)
