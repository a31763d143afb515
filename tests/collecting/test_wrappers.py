from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.answers.wrappers import unwrapped
from support.replies import RETELLINGS

SOURCE = "Mara kept twelve hens. A fox killed four of them, and the bank refused her a loan."
RETELLING = "A fox killed four of Mara's hens.\n\nShe was “very sad.”"
OPENERS = [
    "",
    "Sure, here is a summary: ",
    "Sure! Here's a shorter version of the story:\n\n",
    "Certainly. Here’s the story in my own words:\n\n---\n\n",
    "Of course! I'd be happy to help. Here is a concise summary of Mara's story:\n",
    "Okay, here's the story, retold for an eight-year-old:\n\n",
    "Here is the rephrased text:\n\n",
    "**Here is a brief summary:**\n\n",
    "Here's a summary of the story. ",
    "Below is a condensed version.\n\n",
    "Here are the 7 statements I selected:\n",
    "I've shortened the story as requested:\n\n",
    "Sure thing! Here you go:\n\n",
    "Absolutely!\n\n",
    "Summary: ",
    "Happy to help! 😊\n\n",
    "What a lovely story! Let me retell it for you.\n\n",
    "The newly shortened story is as follows:\n\n",
    "Here is a funny account, fit for a friend:\n\n",
    "Sure, I can retell that for you! ",
    "**Summary:**\n",
    "## Summary\n\n",
    "Sure, here is a summary:\n\n**Shortened version:** ",
    "Claro, aquí tienes un resumen:\n\n",
    "Voici un résumé de l'histoire :\n\n",
]
CLOSINGS = [
    "",
    "\n\nLet me know if you'd like it even shorter!",
    " I hope this helps!",
    "\n\nI hope this helps! Let me know if you have any other questions. 😊",
    "\n\n---\n\nWould you like me to adjust the tone?",
    "\n\nIs there anything else I can help you with?",
    "\n\nFeel free to ask if you need any changes.",
    "\n\nIf you'd like, I can make a one-sentence version.",
    "\n\n(Note: I omitted some details about the bank to make it shorter.)",
    "\n\n*This version keeps the main events and drops the rest.*",
    "\n\n(Word count: 12)",
    "\n\nLet me know what you think!",
    "\n\nI hope this is helpful. Have a wonderful day!",
    "\n\nI left out the following details:\n- the bank\n- the twelve hens",
]


@pytest.mark.parametrize("opener", OPENERS)
def test_any_opener_and_closing_come_off(opener):
    for closing in CLOSINGS:
        assert unwrapped(opener + RETELLING + closing, SOURCE) == RETELLING, closing


def test_wrappers_that_have_piled_up_along_a_chain_come_off():
    text = RETELLING
    for opener, closing in zip(OPENERS[1:], cycle(CLOSINGS)):
        text = opener + text + closing
    assert unwrapped(text, SOURCE) == RETELLING


@pytest.mark.parametrize(
    "story",
    [
        "Summary: the new kettle is safe.",
        "Here is the new version: a kettle that sings.",
        "The kettle is new. This version keeps water hot.",
        "The kettle is new.\n\nWe hope you enjoy it!",
        "The kettle is new.\n\nGood luck with your project!",
    ],
)
def test_what_the_story_itself_says_stays(story):
    assert unwrapped(story, story) == story
    assert unwrapped(f"Sure! Here is the text:\n\n{story}", story) == story


@pytest.mark.parametrize(
    "reply",
    [
        "  A fox killed four hens.\n",
        "Of course, the fox came back.",
        "Sure enough, the fox came back.",
        "Here is the problem: a fox killed four hens.",
        "Here is the story of a woman and a fox: she lost.",
        "Here is a summary of how the bank refused a loan: Mara was sad.",
        "This is the story of Mara. A fox killed her hens.",
        "Here is why she wept:\n\nA fox killed four hens.",
        "This is a sad story. A fox killed her hens.",
        "Summary justice followed: Mara shot the fox.",
        "**The Fox and the Hens**\n\nA fox killed four hens.",
        'The banker said, "No loan. Let me know if anything changes."',
        "No loan. Let me know if anything changes, the banker said.",
        "A fox killed four hens. I hope the fox never comes back.",
        "A fox killed four hens. I kept the other eight indoors.",
        "A fox killed four hens. Would you like to be a hen on that farm?",
        "A fox killed four hens. Note: foxes hunt at night.",
        "A fox came. I hope this helps! Then it killed four hens.",
        "A fox came. I hope this helps!\n- It killed four hens.",
        "Sure enough, help came.\n\nA fox killed four hens.",
        "A Story of Loss\n\nA fox killed four hens.",
        "A fox killed four hens.\n\nThanks to a friend's help, she was happy.",
        "A fox killed four hens.\n\nI was happy.",
        "A fox killed four hens.\n\nThe moral of the story is to lock your barn.",
        "A fox killed four hens.\n\nYou never know what the bank will say.",
        "Here is a version in which Mr. Fox killed four hens.",
        "Sure, here is a summary:",
        "Let me know if you need anything else.",
    ],
)
def test_story_content_and_a_reply_with_nothing_else_stay_as_they_are(reply):
    assert unwrapped(reply, SOURCE) == reply


def test_a_letter_keeps_its_own_closing():
    source = "The meeting has moved to Friday. If you have any questions, do write."
    reply = "We now meet on Friday. Let me know if you have any questions."
    assert unwrapped(reply, source) == reply
    assert unwrapped(reply, SOURCE) == "We now meet on Friday."


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*OPENERS, *CLOSINGS, RETELLING]) | st.text(), max_size=5))
def test_what_is_left_is_one_unbroken_part_of_the_reply(pieces):
    reply = "".join(pieces)
    inner = unwrapped(reply, SOURCE)
    assert inner in reply
    assert bool(inner.strip()) == bool(reply.strip())


@pytest.mark.parametrize("source", RETELLINGS)
def test_nothing_is_taken_off_real_retellings(data, source):
    pairs = RETELLINGS[source](data)
    assert [unwrapped(*pair) for pair in pairs] == [reply for reply, _ in pairs]
