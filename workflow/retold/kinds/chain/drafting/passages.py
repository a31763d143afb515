"""A story as episodes of sentences, and the draft that needs no model."""

import math
import re
from typing import NamedTuple

from retold.kinds.chain.drafting.clauses import clauses
from retold.text.words import sentences

MOST_SENTENCES = 8
HEADING = re.compile(r"(?:\S+ ){0,9}\S*\w")
# A long line that stops in mid-sentence was wrapped.
WRAPPED = re.compile(r"(?<=[^\n]{45}[\w,])\n")
# These end a sentence only if a capital follows, unlike "Dr.", which never does.
ABBREVIATED = re.compile(r"\b(?:[A-Za-z]\.[A-Za-z]|Ph\.D|etc|approx|Inc|Ltd|Co)\.$")


class DraftRow(NamedTuple):
    text: str
    episode: int
    # The story's sentence that it came from.
    source: str
    note: str = ""


class Outline(NamedTuple):
    episodes: list[list[str]]
    headings: list[str]


def outline(story: str) -> Outline:
    """A paragraph is an episode, and a long one is cut into equal parts."""
    paragraphs = story.split("\n\n")
    headings = [text for text in paragraphs if len(text) < 80 and HEADING.fullmatch(text)]
    if len(headings) * 2 > len(paragraphs):  # a list of statements with no full stops
        headings = []
    episodes: list[list[str]] = []
    for paragraph in paragraphs:
        cut = [] if paragraph in headings else _sentences(WRAPPED.sub(" ", paragraph))
        told = [_plain(sentence) for sentence in cut if any(map(str.isalpha, sentence))]
        parts = math.ceil(len(told) / MOST_SENTENCES)
        episodes += [
            told[len(told) * n // parts : len(told) * (n + 1) // parts] for n in range(parts)
        ]
    return Outline(episodes, headings)


def by_clauses(episodes: list[list[str]]) -> list[DraftRow]:
    return [
        DraftRow(clause, number, sentence)
        for number, episode in enumerate(episodes, start=1)
        for sentence in episode
        for clause in clauses(sentence)
    ]


def _sentences(paragraph: str) -> list[str]:
    found: list[str] = []
    for part in sentences(paragraph):
        if found and part[0].islower() and ABBREVIATED.search(found[-1]):
            found[-1] += f" {part}"
        else:
            found.append(part)
    return found


def _plain(sentence: str) -> str:
    return re.sub(r"^[-*•] ", "", " ".join(sentence.split()))
