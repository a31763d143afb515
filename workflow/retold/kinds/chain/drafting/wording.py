"""What a model is asked about each episode, and how much of its reply can be trusted."""

import re
from collections.abc import Iterator

from retold.kinds.chain.drafting.clauses import clauses
from retold.kinds.chain.drafting.passages import DraftRow
from retold.text.words import stems

INSTRUCTION = (
    "List the facts that the passage states, in its order and its language, one to a numbered "
    "line. Each line is one short, whole sentence about one event or state, with names in place of "
    "pronouns. Keep the passage's own words. Leave nothing out, add nothing, and write nothing "
    "but the list."
)
CONTEXT_CHARACTERS = 1500
LIST_MARK = re.compile(r"^\s*(?:\(?\d+[.):]|[-*•])\s+")
LABEL = re.compile(r"\s*\[[^\[\]]{1,40}\]")
# Of a line's content words, the share that its sentence must have, or else it is not kept.
FROM_SENTENCE = 0.5
# Of a sentence's content words, the share that its lines must have, or else they get a note.
COVERED = 0.6
NOT_BY_MODEL = "Cut by clauses: the model gave nothing usable for this sentence."
INCOMPLETE = "The model may have left out part of this sentence."
ADDED = "Check against the story: the model's words differ."


def prompts(episodes: list[list[str]]) -> Iterator[str]:
    told = ""
    for episode in episodes:
        passage = " ".join(episode)
        context = f"The story so far, only to show who is who:\n{told}\n\n" if told else ""
        yield f"{context}Passage:\n{passage}\n\n{INSTRUCTION}"
        told = f"{told} {passage}".strip()[-CONTEXT_CHARACTERS:]


def rows_from_reply(lines: list[str], sentences: list[str], episode: int) -> list[DraftRow]:
    """In the story's order. A sentence that the model passed over is cut by clauses."""
    contents = [set(stems(sentence)) for sentence in sentences]
    given: list[list[str]] = [[] for _ in sentences]
    for statement in _statements(lines, " ".join(sentences)):
        own = set(stems(statement))
        # Of two sentences that fit equally, the one with nothing yet is meant.
        best = max(range(len(sentences)), key=lambda n: (len(own & contents[n]), not given[n]))
        if own and len(own & contents[best]) >= FROM_SENTENCE * len(own):
            given[best].append(statement)
    rows, passage = [], set().union(*contents)
    for sentence, content, statements in zip(sentences, contents, given, strict=True):
        if not statements:
            rows += [DraftRow(text, episode, sentence, NOT_BY_MODEL) for text in clauses(sentence)]
        whole = len(content.intersection(stems(" ".join(statements)))) >= COVERED * len(content)
        for text in statements:
            # One new word is allowed for, since a pronoun becomes a name.
            new = len(set(stems(text)) - passage) > 1 or _denies(text) > _denies(sentence)
            rows.append(
                DraftRow(text, episode, sentence, ADDED if new else "" if whole else INCOMPLETE)
            )
    return rows


def _statements(lines: list[str], passage: str) -> list[str]:
    """Where there is a list, what stands around it is talk. A model's own labels are dropped."""
    listed = [LIST_MARK.sub("", line) for line in lines if LIST_MARK.match(line)] or lines
    bare = (
        LABEL.sub(lambda label: label[0] * (label[0].strip() in passage), line) for line in listed
    )
    texts = (
        " ".join(re.sub(r"\*\*|[\x00-\x1f]", "", line.replace("\t", " ")).split()) for line in bare
    )
    return list(dict.fromkeys(text for text in texts if text and not text.endswith(":")))


def _denies(text: str) -> bool:
    return bool(re.search(r"\b(?:not|no|never)\b|n['’]t\b", text, re.IGNORECASE))
