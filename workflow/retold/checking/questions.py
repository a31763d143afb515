"""What people are asked about replies: the wording, the rules, and items to practise on."""

from typing import Literal

from msgspec import Struct

from retold.checking.records import Form, Options


class PracticeItem(Struct, frozen=True):
    reply: str
    statement: str
    present: bool
    why: str
    # Without options, this is a follow-up, and only coders who will be asked one see the item.
    choice: str | None = None
    options: Options | None = None


class FollowUp(Struct, frozen=True):
    """A further choice after a yes."""

    ask: str
    rule: str
    choices: tuple[str, ...]


class Question(Struct, frozen=True):
    name: str
    form: Form
    ask: str
    # The words on the page's two buttons.
    yes: str
    no: str
    # What each decision shows, as in "Each shows a reply and its options."
    shows: str
    # How to fill in a spreadsheet.
    filling_in: str
    rules: tuple[str, ...]
    # The text in which the coder looks for the answer.
    searched: Literal["reply", "source"] = "reply"
    follow_up: FollowUp | None = None
    # The name of a workbook's sheet of sources.
    sources_title: str = ""
    practice_source: str = ""
    practice: tuple[PracticeItem, ...] = ()
