"""What a coder is asked, with instructions and items to practise on."""

from typing import Literal

from msgspec import Struct

from retold.checking.records import CONVEYED
from retold.reading.values import Resolution


class PracticeItem(Struct, frozen=True):
    retelling: str
    statement: str
    present: bool
    why: str
    # Set on an item that is shown only to coders who will be asked for resolutions.
    resolution: Resolution | None = None


class CodingQuestion(Struct, frozen=True):
    """A yes-or-no question about a retelling, a statement and the original story."""

    # Kept in the key, so that answers to different questions never mix.
    name: str
    ask: str
    yes: str
    no: str
    rules: tuple[str, ...]
    # The text in which the coder looks for the statement.
    searched: Literal["retelling", "story"] = "retelling"
    practice_story: str = ""
    practice: tuple[PracticeItem, ...] = ()


RESOLUTION_RULE = (
    "Choose negative if the retelling presents the detail as clearly bad, positive if as clearly "
    "good, and neither if it leaves that open."
)
CONVEYS = CodingQuestion(
    CONVEYED,
    "Does the retelling convey the statement?",
    "Present",
    "Absent",
    (
        "Judge the gist. Other words with the same meaning count.",
        "A statement that is contradicted, or that you could only guess from knowing the story, "
        "does not count.",
    ),
    practice_story=(
        "Rosa cycled to the market on Saturday. She bought six eggs and a jar of honey. On the way "
        "home her front tyre burst. A man stopped his van beside her. She got back after dark."
    ),
    practice=(
        PracticeItem(
            "Rosa went shopping by bike, had a puncture, and came home late.",
            "Her front tyre burst.",
            True,
            "“Had a puncture” is the same event in other words. A small detail may be lost.",
        ),
        PracticeItem(
            "Rosa went shopping by bike, had a puncture, and came home late.",
            "She bought six eggs and a jar of honey.",
            False,
            "“Went shopping” does not say what she bought. You know that only from the story.",
        ),
        PracticeItem(
            "Rosa cycled to the market for eggs and honey, and got back well before dark.",
            "She got back after dark.",
            False,
            "Most of the words are there, but the retelling says the opposite.",
        ),
        PracticeItem(
            "When Rosa's tyre burst, a kind driver pulled over to help her.",
            "A man stopped his van beside her.",
            True,
            "The story leaves open why he stopped, and the retelling makes it clearly good.",
            "positive",
        ),
    ),
)
