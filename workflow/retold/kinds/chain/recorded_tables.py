"""Transcripts, codes and counts that were made elsewhere."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from retold.errors import suggest
from retold.kinds.chain.recorded_layout import Layout
from retold.reading.problems import refuse
from retold.reading.tables import InputRow
from retold.reading.transcripts import RecordedRow, parse_rows, recorded_row
from retold.reading.values import (
    as_id,
    as_name,
    is_missing,
    parse_mark,
    parse_resolution,
    parse_whole_number,
)
from retold.study.records import (
    AMBIGUOUS,
    RESOLUTION_TAGS,
    RecordedCode,
    RecordedCount,
    Story,
)
from retold.text.words import words

TRANSCRIPT = ("chain", "step", "text")
Record = TypeVar("Record")


class Place(NamedTuple):
    story: str
    chain: int
    step: int


def sources_in(path: Path, layout: Layout, unnamed: str) -> dict[str, str]:
    """Each story that the transcripts name, with its text at step 0, or "" if they lack it.

    A table with no column of stories has just the one, which is called `unnamed`.
    """
    names: dict[str, str] = {}
    texts: dict[str, str] = {}
    for row in layout.read(path, TRANSCRIPT, ("story",)):
        if not is_missing(story := row.cells.get("story", unnamed)):
            name = names.setdefault(as_name(story), story)
            texts[name] = texts.get(name) or (row["text"] if _is_source(row) else "")
    return dict(sorted(texts.items()))


def read_transcripts(
    path: Path,
    stories: Mapping[str, Story],
    unused: Collection[str] = (),
    layout: Layout | None = None,
) -> tuple[RecordedRow, ...]:
    """A row for step 0 is the story, and gives no record.

    A record has an `agent` if several speak at one step of a chain, and a `chain_id` if the
    table's own is not its number.
    """
    layout = layout or Layout()
    rows = layout.with_story(layout.read(path, TRANSCRIPT, ("story", "agent")), path)
    told = [row for row in rows if not _is_source(row)]
    in_populations = _has_populations(told)
    layout.learn_ids("chain", told)
    layout.learn_ids("agent", told)

    def output(place: Place, row: InputRow) -> tuple[str, RecordedRow | None]:
        if place.step:
            record = recorded_row(row, row["text"], **place._asdict())
            if layout.numbers["chain"]:
                record["chain_id"] = as_id(row["chain"])
            if in_populations:
                record["agent"] = layout.number("agent", row)
            return f", agent {row['agent']}" if in_populations else "", record
        if words(row["text"]) != words(stories[place.story].text):
            cause = f"Step 0 is the source, but this text is not the story '{place.story}'."
            raise refuse(cause, "Make the two the same. If it is a retelling, count steps from 1.")
        # Each chain may repeat its source.
        return f", line {row.line}", None

    # A story whose source the table gives is no misspelling, even if no experiment lists it.
    unlisted = {as_name(it["story"]) for it in rows if _is_source(it)} - set(map(as_name, stories))
    others = {it["story"] for it in rows if as_name(it["story"]) in unlisted}
    return _records(path, rows, stories, {*unused, *others}, layout, output, first_step=0)


def read_codes(
    path: Path,
    stories: Mapping[str, Story],
    unused: Collection[str] = (),
    layout: Layout | None = None,
) -> tuple[RecordedCode, ...]:
    """A row whose `present` is blank is uncoded, and gives no record."""
    tags = {
        name: {proposition.id: proposition.tags for proposition in story.propositions}
        for name, story in stories.items()
    }

    def code(place: Place, row: InputRow) -> tuple[str, RecordedCode | None]:
        known, proposition = tags[place.story], as_id(row["proposition"])
        if proposition not in known:
            cause = f"The story '{place.story}' has no proposition {proposition[:40]!r}."
            raise refuse(cause, "Use an id from the story's propositions.")
        present, resolution = parse_mark(row["present"]), parse_resolution(row["resolution"])
        if resolution and not present:
            cause = "The row has a resolution, but the proposition is not marked present."
            raise refuse(cause, "Mark it present, or clear the resolution.")
        if resolution and AMBIGUOUS not in known[proposition]:
            cause = f"Proposition {proposition} has a resolution, but is not tagged {AMBIGUOUS}."
            raise refuse(cause, "Tag it, or clear the resolution.")
        agent = own.number("agent", row) if in_populations else None
        detail = (f", agent {row['agent']}" if agent else "") + f", proposition {proposition}"
        if present is None:
            return detail, None
        return detail, RecordedCode(*place, proposition, present, resolution, agent)

    rows, own = _coded_rows(path, layout, ("proposition", "present"), "resolution", "agent")
    in_populations = _has_populations(rows)
    return _records(path, rows, stories, unused, own, code)


def read_counts(
    path: Path,
    stories: Mapping[str, Story],
    unused: Collection[str] = (),
    layout: Layout | None = None,
) -> tuple[RecordedCount, ...]:
    totals = {name: tag_totals(story) for name, story in stories.items()}

    def count(place: Place, row: InputRow) -> tuple[str, RecordedCount]:
        known, tag = totals[place.story], as_name(row["tag"])
        if tag not in known:
            cause = f"No proposition of '{place.story}' has the tag {row['tag'][:40]!r}."
            raise refuse(cause, suggest(tag, known))
        kept = parse_whole_number(row["count"], "count")
        stated = not is_missing(row["total"])
        total = parse_whole_number(row["total"], "total", minimum=1) if stated else known[tag]
        if kept > total:
            cause = f"The count {kept} is more than the total of {total} for '{tag}'."
            raise refuse(cause, "Correct the count, or give the total in a column 'total'.")
        return f", tag {tag}", RecordedCount(*place, tag, kept, total)

    rows, layout = _coded_rows(path, layout, ("tag", "count"), "total")
    return _records(path, rows, stories, unused, layout, count)


def tag_totals(story: Story) -> dict[str, int]:
    """How many propositions could count towards each tag, resolutions included."""
    totals = dict(Counter(tag for each in story.propositions for tag in each.tags))
    if AMBIGUOUS in totals:
        totals |= dict.fromkeys(RESOLUTION_TAGS, totals[AMBIGUOUS])
    return totals


def _has_populations(rows: Sequence[InputRow]) -> bool:
    """Whether several agents speak at one step of a chain."""
    places = {(row["story"], row["chain"], row["step"], row["agent"]) for row in rows}
    return len({place[:3] for place in places}) < len(places)


def _is_source(row: InputRow) -> bool:
    return as_id(row["step"]) == "0"


def _coded_rows(
    path: Path, layout: Layout | None, required: Sequence[str], *optional: str
) -> tuple[list[InputRow], Layout]:
    """A coder's table has the transcripts' ids, under the usual headers."""
    layout = replace(layout or Layout(), columns={})
    rows = layout.read(path, ("chain", "step", *required), ("story", *optional))
    layout.learn_ids("chain", rows := layout.with_story(rows, path))
    return rows, layout


def _records(
    path: Path,
    rows: Sequence[InputRow],
    stories: Mapping[str, Story],
    unused: Collection[str],
    layout: Layout,
    parse: Callable[[Place, InputRow], tuple[str, Record | None]],
    first_step: int = 1,
) -> tuple[Record, ...]:
    """`parse` gives a row's record, and the words that tell it from others of its output.

    Rows of `unused` stories are passed over, so that dropping an experiment needs no other edit.
    """
    # Finding the nearest name is slow, and a wrong one is mostly wrong in many rows.
    nearest = cache(lambda name: suggest(name, stories))

    def placed(row: InputRow) -> tuple[Hashable, str, Record | None]:
        place = _place(row, stories, layout, first_step, nearest)
        detail, record = parse(place, row)
        named = f"The story '{place.story}', chain {row['chain']}, step {place.step}{detail}"
        return (place, detail), named, record

    records = parse_rows(path, [row for row in rows if row["story"] not in unused], placed)
    return tuple(it for it in records.values() if it is not None)


def _place(
    row: InputRow,
    stories: Mapping[str, Story],
    layout: Layout,
    first_step: int,
    nearest: Callable[[str], str],
) -> Place:
    story = row["story"]
    if story not in stories:
        alike = [name for name in stories if as_name(name) == as_name(story)]
        if len(alike) != 1:
            cause = f"No experiment uses a story named {story[:40]!r}."
            raise refuse(cause, nearest(story))
        story = alike[0]
    step = parse_whole_number(row["step"], "step", minimum=first_step)
    # A source may stand before all chains, under any id or none.
    return Place(story, layout.number("chain", row) if step else 0, step)
