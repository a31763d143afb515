"""From a story's file to a draft of its propositions."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem, RetoldError
from retold.kinds.chain.drafting.passages import DraftRow, by_clauses, outline
from retold.kinds.chain.drafting.workbook import check_new_workbook, propositions_workbook, save_new
from retold.kinds.chain.stories import read_story_text
from retold.reading.notation import is_notation

# The limits of a story's schema.
MAX_PROPOSITIONS = MAX_CHARACTERS = 5000
FEW_EPISODES = 6


class Drafter(NamedTuple):
    # Completes "This is a draft, made ...".
    origin: str
    rows: Callable[[list[list[str]]], list[DraftRow]]


class Draft(NamedTuple):
    workbook: bytes
    summary: str


OFFLINE = Drafter("by cutting the story into clauses", by_clauses)


def draft_story(story: Path, drafter: Drafter = OFFLINE) -> Draft:
    text = read_story_text(story)
    if is_notation(text):
        cause = "The story is already cut by slashes and tagged, so it needs no draft."
        raise RetoldError(Problem(cause, "Use it as it is, or remove the marks.", story))
    episodes, headings = outline(text)
    _check_size([sentence for episode in episodes for sentence in episode], story)
    rows = drafter.rows(episodes)
    _check_size([row.text for row in rows], story)
    said = [
        f"This is a draft, made {drafter.origin}. Propositions: {len(rows)}; episodes: "
        f"{len(episodes)}; no tags."
    ]
    if headings:
        said.append(f"Left out as headings: {'; '.join(headings[:5])}.")
    if noted := sum(bool(row.note) for row in rows):
        said.append(f"Rows with a note for you to read: {noted}.")
    if len(episodes) < FEW_EPISODES:
        said.append(
            "The test counts each episode once, and so few give it little or no power. Divide "
            "them, or clear the episode column if each event stands alone."
        )
    return Draft(propositions_workbook(rows, drafter.origin), "\n".join(said))


def write_draft(story: Path, out: Path, drafter: Drafter = OFFLINE) -> str:
    """Returns what to tell the user."""
    check_new_workbook(out)
    draft = draft_story(story, drafter)
    save_new(out, draft.workbook)
    return draft.summary


def _check_size(texts: list[str], story: Path) -> None:
    if not texts:
        raise RetoldError(Problem("The story has no words.", "Write or paste it here.", story))
    if len(texts) > MAX_PROPOSITIONS:
        cause = f"The story would pass the limit of {MAX_PROPOSITIONS:,} propositions."
        raise RetoldError(Problem(cause, "Use a part of it.", story))
    if len(longest := max(texts, key=len)) > MAX_CHARACTERS:
        cause = f"The sentence {longest[:40]!r}... is over {MAX_CHARACTERS:,} characters long."
        raise RetoldError(Problem(cause, "Break it up with full stops.", story))
