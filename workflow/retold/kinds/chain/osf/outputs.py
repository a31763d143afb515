"""ChatGPT's outputs, which the archive holds as unlabelled paragraphs in Word documents."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from retold.errors import Problem, RetoldError
from retold.kinds.chain.osf.catalogue import CHAINS, SELECTION_STEPS, STATEMENT_TAGS, STEPS, letters
from retold.reading.word import read_paragraphs
from retold.study.records import Proposition, RecordedCode, RecordedOutput, Story

UNCHANGED = "Use the authors' file unchanged."


def read_summaries(path: Path, story: str) -> list[RecordedOutput]:
    """The paragraphs go by step: the first five are step 1 of chains 1 to 5."""
    texts = _paragraphs(path)
    if len(texts) != CHAINS * STEPS:
        cause = f"The document has {len(texts)} paragraphs, not {CHAINS * STEPS} summaries."
        raise RetoldError(Problem(cause, UNCHANGED, path))
    return [
        RecordedOutput(story, chain + 1, step + 1, texts[step * CHAINS + chain])
        for chain in range(CHAINS)
        for step in range(STEPS)
    ]


def read_selections(path: Path, story: str) -> list[RecordedOutput]:
    """The paragraphs go by chain, a statement each: seven for step 1, six for step 2..."""
    chains: dict[int, list[str]] = {}
    statements: list[str] = []
    for text in _paragraphs(path):
        if heading := re.fullmatch(r"chain(\d+)", letters(text)):
            statements = chains.setdefault(int(heading[1]), [])
        elif not letters(text).startswith("randomsequence"):
            statements.append(text)
    sizes = [len(STATEMENT_TAGS) - step for step in range(1, SELECTION_STEPS + 1)]
    expected = dict.fromkeys(range(1, CHAINS + 1), sum(sizes))
    if {chain: len(chosen) for chain, chosen in chains.items()} != expected:
        cause = f"The document does not have {CHAINS} chains of {sum(sizes)} statements each."
        raise RetoldError(Problem(cause, UNCHANGED, path))
    return [
        RecordedOutput(story, chain, step + 1, "\n".join(chosen[sum(sizes[:step]) :][:size]))
        for chain, chosen in chains.items()
        for step, size in enumerate(sizes)
    ]


def statements_chosen(
    outputs: Sequence[RecordedOutput], cues: Sequence[str], path: Path
) -> list[str]:
    """The statements as far as the outputs show them, threats first and neutral ones last."""
    distinct: dict[str, str] = {}
    for line in (line for output in outputs for line in output.text.split("\n")):
        if not _nearest(line, list(distinct)):
            distinct[letters(line)] = line
    cued = [text for cue in cues for text in distinct.values() if cue in text.lower()]
    if len(cued) != len(cues) or len(distinct) != len(STATEMENT_TAGS):
        cause = "The statements cannot be told from these outputs alone."
        raise RetoldError(Problem(cause, "Add the story's text to the archive.", path))
    return cued + [text for text in distinct.values() if text not in cued]


def selection_codes(
    outputs: Sequence[RecordedOutput], story: Story, path: Path
) -> list[RecordedCode]:
    known: dict[str, Proposition] = {letters(each.text): each for each in story.propositions}
    codes = []
    for output in outputs:
        chosen = {line: _nearest(line, list(known)) for line in output.text.split("\n")}
        if strays := [line for line, words in chosen.items() if not words]:
            cause = f"{strays[0][:60]!r} is not one of the story's statements."
            raise RetoldError(Problem(cause, UNCHANGED, path))
        codes += [
            RecordedCode(story.name, output.chain, output.step, each.id, words in chosen.values())
            for words, each in known.items()
        ]
    return codes


def _nearest(line: str, known: list[str]) -> str:
    """A statement's spelling varies by a letter or so between chains."""
    return "".join(get_close_matches(letters(line), known, n=1, cutoff=0.95))


def _paragraphs(path: Path) -> list[str]:
    return [text for paragraph in read_paragraphs(path) if (text := paragraph.strip())]
