"""A sheet of events: a row for each event, with its wording under each tag.

Each story is built from it in counterbalanced versions whenever the study loads. Nothing that is
built is stored, so the sheet is the only source.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple, TypeGuard

from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.reading.limits import MAX_STORY_CHARACTERS
from retold.reading.problems import check_new, noting, raise_any, refuse
from retold.reading.tables import TABLE_SUFFIXES, InputRow, read_table
from retold.reading.values import (
    AS_TYPED,
    as_episode,
    as_id,
    as_name,
    as_signed_name,
    is_lost,
    is_placeholder,
)
from retold.study.records import RESOLUTION_TAGS, Proposition, Story

ALIASES = dict.fromkeys(("story_id", "story_name", "story_title", "story_no"), "story")
ALIASES |= dict.fromkeys(("event_id", "event_name", "event_no", "event_number"), "event")
# Every other column is a tag.
NOT_TAGS = re.compile(r"story|event|episode|draft|(notes?|comments?|remarks?)(_.*)?")
MOST_TAGS, MAX_EVENTS, MAX_ID, MAX_WORDING = 6, 5000, 100, 5000
SENTENCE_END = re.compile(r"""[.!?…:;,。！？।؟]["'”’»)」』]*$""")


class Event(NamedTuple):
    line: int
    story: str
    id: str
    # Its own id, unless the sheet groups it with others.
    episode: str
    # By tag, without the blank ones.
    wordings: dict[str, str]
    # What a model drafted here, until a person has checked it and cleared the cell.
    draft: str

    @property
    def is_filler(self) -> bool:
        return len({_told(text).casefold() for text in self.wordings.values()}) == 1


@dataclass(frozen=True)
class EventSheet:
    path: Path
    tags: tuple[str, ...]
    events: tuple[Event, ...]

    def by_story(self) -> dict[str, list[Event]]:
        ordered = sorted(self.events, key=lambda it: it.story)
        return {name: list(own) for name, own in groupby(ordered, lambda it: it.story)}

    def doubts(self) -> Iterator[Problem]:
        """Rows that can be run, but may not be as their author means them."""
        if drafts := [it.line for it in self.events if it.draft]:
            cause = f"A model's draft is still unchecked, in {_rows(drafts)}."
            fix = "Read each, correct it, and clear its cell under 'draft'."
            yield Problem(cause, fix, self.path, drafts[0])
        if lone := [it.line for it in self.events if len(it.wordings) == 1]:
            cause = f"One wording stands alone, and is taken for filler, in {_rows(lone)}."
            fix = (
                "Word it under every tag to compare it, or copy it across to confirm it as filler."
            )
            yield Problem(cause, fix, self.path, lone[0])

    def stories(self) -> list[list[Story]]:
        """Each story in a version for each tag: NAME-a, NAME-b and so on."""
        problems: list[Problem] = []
        built = []
        for name, events in self.by_story().items():
            with noting(problems, self.path, events[0].line):
                built.append(_versions(name, events, sorted(self.tags)))
        raise_any(problems)
        return built


def is_sheet(listed: object) -> TypeGuard[str]:
    """Whether an entry under `stories` names a sheet of events, and not a folder."""
    return isinstance(listed, str) and listed.lower().endswith(TABLE_SUFFIXES)


def read_rows(path: Path) -> list[InputRow]:
    rows = read_table(path, ("story", "event"), ("episode", "draft"), ALIASES)
    if not rows:
        raise RetoldError(Problem("The sheet has no events.", "Add a row for each.", path))
    if len(rows) > MAX_EVENTS:
        cause = f"The sheet has more than the limit of {MAX_EVENTS:,} events."
        raise RetoldError(Problem(cause, "Divide its stories between several sheets.", path))
    return rows


def read_events(path: Path) -> EventSheet:
    rows = read_rows(path)
    headers = tag_headers(rows, path)
    named = [as_name(row["story"]) for row in rows if row["story"]]
    # As in merged cells, a story may be named only where it starts.
    named_once = len(set(named)) == len(named)
    events, problems, lines, story = [], list[Problem](), dict[Hashable, int](), ""
    spellings: dict[str, str] = {}
    for row in rows:
        story = row["story"] or (story if named_once else "")
        with noting(problems, path, row.line):
            event = _event(row, story, headers)
            first = spellings.setdefault(event.story, story)
            if as_signed_name(as_id(first)) != as_signed_name(as_id(story)):
                cause = f"The stories {first[:70]!r} and {story[:70]!r} would share one name."
                raise refuse(cause, "Spell them alike if they are one, or give them short names.")
            place = f"The event '{event.id}' of '{event.story}'"
            check_new((event.story, event.id.casefold()), lines, row.line, place)
            events.append(event)
    raise_any(problems)
    return EventSheet(path, tuple(headers), tuple(events))


def tag_headers(rows: Sequence[InputRow], path: Path) -> dict[str, str]:
    """Each tag, with its column's header as it is written."""
    written = [name for name in rows[0].cells if not NOT_TAGS.fullmatch(as_name(name))]
    headers = {as_name(name): name for name in written}
    # A table's second column of one name is given its place as a suffix.
    twice = [it for it in written if re.sub(r"_\d+$", "", it) in set(written) - {it}]
    if twice or len(headers) < len(written):
        cause, fix = "Two columns have the same tag.", "Remove or rename one."
    elif not 2 <= len(headers) <= MOST_TAGS:
        cause = f"The sheet needs a column of wordings for each of 2 to {MOST_TAGS} tags."
        fix = (
            f"It has {len(headers)}. Head them with your tags, such as negative and positive, and "
            "head any other column 'notes'."
        )
    elif reserved := [tag for tag in headers if tag in ("all", *RESOLUTION_TAGS)]:
        cause, fix = f"retold uses the name '{reserved[0]}' itself.", "Rename that column."
    else:
        return headers
    raise RetoldError(Problem(cause, fix, path))


def _event(row: InputRow, story: str, headers: dict[str, str]) -> Event:
    name = "-".join(re.findall(r"\w+", as_id(story).translate(AS_TYPED).lower()))[:60]
    if blank := [column for column, it in (("story", name), ("event", row["event"])) if not it]:
        fix = "Fill it in, with a short name or a number."
        raise refuse(f"The '{blank[0]}' cell is blank.", fix)
    if len(event := as_id(row["event"])) > MAX_ID:
        cause = f"The 'event' cell is over {MAX_ID} characters long."
        raise refuse(cause, "Give the event a short name or a number, and word it under the tags.")
    for column, stray in row.beside.items():
        cause = f"The cell {stray[:40]!r}, beside '{column}', has no header."
        raise refuse(cause, "Head its column with a tag, or 'notes'.")
    wordings = {}
    for tag, header in headers.items():
        text = " ".join(row[header].split())
        if text.startswith(("#", "Err:")) and is_lost(text):
            cause = f"The '{header}' cell holds {text}, which stands for a lost value."
            raise refuse(cause, "Type its words again.")
        if len(text) > MAX_WORDING:
            cause = f"The '{header}' cell is over {MAX_WORDING:,} characters long."
            raise refuse(cause, "Give each event a row of its own.")
        if text and not any(map(str.isalpha, text)) and not is_placeholder(text):
            cause = f"The '{header}' cell holds {text[:40]!r}, which is no wording."
            raise refuse(cause, "Word the event here. If this column is no tag, head it 'notes'.")
        if text and not is_placeholder(text):
            wordings[tag] = text
    episode = as_episode(row["episode"])
    episode = f"event {event}" if is_placeholder(episode) else episode
    found = Event(row.line, name, event, episode, wordings, row["draft"])
    if not found.is_filler and (lacking := [headers[it] for it in headers if it not in wordings]):
        fix = "Word the event under every tag. If this column is no tag, head it 'notes'."
        raise refuse(f"The '{lacking[0]}' cell is blank.", fix if wordings else "Word the event.")
    return found


def _versions(name: str, events: Sequence[Event], tags: Sequence[str]) -> list[Story]:
    """Over its versions, each episode is told once under each tag: a Latin square."""
    episodes = list(dict.fromkeys(it.episode for it in events if not it.is_filler))
    if len(episodes) < len(tags):
        raise refuse(
            f"The story '{name}' needs at least {len(tags)} events with a different wording under "
            f"each tag, and has {len(episodes)}. Events of one episode count as one.",
            "Check the story's name, and fill in the blanks. `retold draft` can draft them.",
        )
    starts = dict(zip(episodes, _dealt(name, len(episodes), len(tags)), strict=True))
    versions = []
    for turn in range(len(tags)):
        propositions = []
        for it in events:
            own = () if it.is_filler else (tags[(starts[it.episode] + turn) % len(tags)],)
            wording = it.wordings[own[0] if own else min(it.wordings)]
            propositions.append(Proposition(it.id, _told(wording), own, it.episode))
        text = " ".join(it.text for it in propositions)
        if len(text) > MAX_STORY_CHARACTERS:
            cause = f"'{name}' is longer than the limit of {MAX_STORY_CHARACTERS:,} characters."
            raise refuse(cause, "Divide it into several stories.")
        versions.append(Story(f"{name}-{ascii_lowercase[turn]}", text, tuple(propositions)))
    return versions


def _dealt(story: str, episodes: int, tags: int) -> list[int]:
    """The first version's tag for each episode: with two tags, one of each in every pair.

    The order within a pair is by chance, but rests on the story's name and the pair's place alone.
    So an edit to one story, or to a wording, never changes another text that was paid for.
    """
    blocks = range(0, episodes, tags)
    dealt = (sorted(range(tags), key=lambda tag: digest([story, it, tag])) for it in blocks)
    return [tag for block in dealt for tag in block][:episodes]


def _rows(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - 10} more" if lines[10:] else ""
    return f"row{'s' if lines[1:] else ''} {', '.join(map(str, lines[:10]))}{more}"


def _told(wording: str) -> str:
    return wording if SENTENCE_END.search(wording) else f"{wording}."
