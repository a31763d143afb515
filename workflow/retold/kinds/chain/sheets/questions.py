"""The two questions that people answer about retellings."""

from retold.checking.layout import Source, Sources
from retold.checking.questions import FollowUp, PracticeItem, Question
from retold.checking.records import Form
from retold.reading.values import RESOLUTIONS
from retold.study.records import AMBIGUOUS, Study

FORM = Form(
    source="story",
    reply="retelling",
    statement="statement",
    answer="present",
    follow_up="resolution",
    spellings={**RESOLUTIONS, "absent": None},
    neutral="ambiguous",
)
SHOWS = "a statement, a retelling and the original story"
FILLING_IN = (
    "Read the original stories first. In the column 'present', write 1 for yes and 0 for no. (x or "
    "yes, and no, work too.) A blank means that you have not coded the row: it never means no."
)
RESOLUTION = FollowUp(
    "Does the retelling present it as clearly bad, as clearly good, or neither?",
    "Choose negative if the retelling presents the detail as clearly bad, positive if as clearly "
    "good, and neither if it leaves that open.",
    ("negative", "positive", "neither"),
)
CONVEYS = Question(
    "conveyed",
    FORM,
    "Does the retelling convey the statement?",
    "Present",
    "Absent",
    SHOWS,
    FILLING_IN,
    (
        "Judge the gist. Other words with the same meaning count.",
        "A statement that is contradicted, or that you could only guess from knowing the story, "
        "does not count.",
    ),
    follow_up=RESOLUTION,
    sources_title="Stories",
    practice_source=(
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
PRACTICE = "Rosa went shopping by bike. The driver mended her tyre. She was home before dark."
SUPPORTED = Question(
    "supported",
    FORM,
    "Does the original story support the statement?",
    "Supported",
    "Added",
    SHOWS,
    FILLING_IN,
    (
        "A statement is supported if the story says it, in any words, or if it sums up what the "
        "story says.",
        "It is added if any part of it is new: an event, a motive, a moral, or a detail that the "
        "story lacks or contradicts.",
    ),
    searched="source",
    sources_title="Stories",
    practice_source=CONVEYS.practice_source,
    practice=(
        PracticeItem(PRACTICE, "Rosa went shopping by bike.", True, "The story says as much."),
        PracticeItem(
            PRACTICE,
            "The driver mended her tyre.",
            False,
            "It could have happened, but the story says only that he stopped.",
        ),
        PracticeItem(PRACTICE, "She was home before dark.", False, "The story says the opposite."),
    ),
)


def stories_shown(study: Study, with_resolutions: bool = True) -> Sources:
    """Resolutions are asked of all a story's statements, to hide which ones are ambiguous."""
    return {
        name: Source(
            story.text, with_resolutions and any(AMBIGUOUS in it.tags for it in story.propositions)
        )
        for name, story in study.stories.items()
    }
